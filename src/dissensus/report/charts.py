"""Charts as inline SVG. Text and rules take the page's colour and fills are translucent or mid-toned, so one
drawing serves light and dark. The markup has no inline style or script."""

import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

import altair as alt
import vl_convert

from dissensus.core.results import Figure
from dissensus.report.page import Html

BLUE, GREY, INK = "#3d85d1", "#8b949e", "currentColor"
COLOURS = [BLUE, "#e08a1e", "#1fa187", "#c9619f", "#8b6fd6", "#d6584c", "#8fa32e", GREY]
_TEXT = {"labelColor": INK, "titleColor": INK, "labelFontSize": 12, "titleFontSize": 12, "labelLimit": 240}
_CONFIG = {
    "aria": False,
    "background": None,
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",
    "view": {"stroke": None},
    "axis": _TEXT
    | {"domain": False, "ticks": False, "labelPadding": 6, "titleFontWeight": "normal"}
    | {"gridColor": INK, "gridOpacity": 0.12},
    "legend": _TEXT | {"title": None, "symbolOpacity": 1},
    "text": {"color": INK, "fontSize": 11},
}
_WIDTH = 440

Grid = Mapping[tuple[str, str], float]  # a share for a row and a column


def intervals(
    title: str, axis: str, figures: Mapping[str, Figure], marks: Sequence[float] = (0,)
) -> list[Html]:
    """Values with their intervals, and dashed lines at some marks."""
    rows = [
        {"name": n, "value": f.value, "low": f.low, "high": f.high}
        for n, f in figures.items()
        if f.value is not None
    ]
    base = _chart(rows).encode(y=_names(alt.Y, "name", rows))
    lines = _chart([{"value": mark} for mark in marks]).mark_rule(color=INK, opacity=0.5, strokeDash=[4, 4])
    layers = alt.layer(
        lines.encode(x=alt.X("value:Q", title=axis, axis=alt.Axis(tickCount=8))),
        base.mark_rule(color=BLUE, strokeWidth=2).encode(x="low:Q", x2="high:Q"),
        base.mark_circle(color=BLUE, size=90, opacity=1).encode(x="value:Q"),
    )
    return _drawn(title, rows, layers.properties(width=_WIDTH, height=alt.Step(28)))


def bars(title: str, shares: Mapping[str, float]) -> list[Html]:
    rows = [{"name": name, "share": share} for name, share in shares.items()]
    base = _chart(rows).encode(
        y=_names(alt.Y, "name", rows), x=alt.X("share:Q", axis=None, scale=alt.Scale(domain=[0, 1]))
    )
    labels = base.mark_text(align="left", dx=5).encode(text=alt.Text("share:Q", format=".1%"))
    return _drawn(
        title, rows, (base.mark_bar(color=BLUE) + labels).properties(width=_WIDTH, height=alt.Step(22))
    )


def stacked(title: str, shares: Grid) -> list[Html]:
    """A bar for each row, split among its columns."""
    rows = [
        {"row": row, "column": column, "share": share, "place": place}
        for place, ((row, column), share) in enumerate(shares.items())
    ]
    chart = (
        _chart(rows)
        .mark_bar()
        .encode(
            y=_names(alt.Y, "row", rows),
            x=alt.X(
                "share:Q", title=None, axis=alt.Axis(format="%", tickCount=5), scale=alt.Scale(domain=[0, 1])
            ),
            color=_colours("column", rows),
            order="place:Q",
        )
    )
    return _drawn(title, rows, chart.properties(width=_WIDTH, height=alt.Step(26)))


def heat_map(
    title: str, shares: Grid, order: Sequence[str] = (), axes: tuple[str, str] = ("", "")
) -> list[Html]:
    """Shares in percent. `order` is that of both rows and columns, for a square map."""
    rows = [{"row": row, "column": column, "share": 100 * share} for (row, column), share in shares.items()]
    columns = list(order or dict.fromkeys(column for _, column in shares))
    step = 42 if len(columns) <= 12 else 26
    slant = -45 if max(map(len, columns), default=0) * 7 > step else 0
    base = _chart(rows).encode(
        y=_names(alt.Y, "row", rows, order).title(axes[0] or None),
        x=_names(alt.X, "column", rows, order).title(axes[1] or None).axis(orient="top", labelAngle=slant),
    )
    top = 100 * max(shares.values(), default=0)
    span = [min(100 * min(shares.values(), default=0), max(top - 25, 0)), top]  # small gaps stay faint
    shade = alt.Opacity("share:Q", legend=None, scale=alt.Scale(domain=span, range=[0.06, 0.7]))
    cells = base.mark_rect(color=BLUE).encode(opacity=shade) + base.mark_text().encode(
        text=alt.Text("share:Q", format=".0f")
    )
    return _drawn(title, rows, cells.properties(width=alt.Step(step), height=alt.Step(min(step, 32))))


def scatter(title: str, points: Mapping[str, tuple[float, float]], kinds: Mapping[str, str]) -> list[Html]:
    """Named points with the same scale on both axes. Each has a kind."""
    rows = [{"name": name, "x": x, "y": y, "kind": kinds[name]} for name, (x, y) in points.items()]
    rows.sort(key=lambda row: str(row["kind"]))
    xs, ys = ([point[axis] for point in points.values()] or [0] for axis in (0, 1))
    unit = max(max(xs) - min(xs), max(ys) - min(ys), 1e-9) / 360
    x, y = ([min(values) - 36 * unit, max(values) + 36 * unit] for values in (xs, ys))
    base = _chart(rows).encode(
        x=alt.X("x:Q", axis=None, scale=alt.Scale(domain=x, nice=False, zero=False)),
        y=alt.Y("y:Q", axis=None, scale=alt.Scale(domain=y, nice=False, zero=False)),
    )
    several = {
        "color": _colours("kind", rows),
        "shape": alt.Shape("kind:N", scale={"domain": _domain("kind", rows)}),
    }
    chart = base.mark_point(filled=True, size=110 if len(rows) <= 40 else 36, color=BLUE, opacity=0.85)
    chart = chart.encode(**several) if len(set(kinds.values())) > 1 else chart
    if len(rows) <= 40:
        spots: dict[tuple[float, float], list[str]] = {}  # names that would overlap share a label
        for name, (a, b) in points.items():
            near = (at for at in spots if abs(at[0] - a) < 40 * unit and abs(at[1] - b) < 13 * unit)
            spots.setdefault(next(near, (a, b)), []).append(name)
        labels = [{"x": a, "y": b, "name": ", ".join(names)} for (a, b), names in spots.items()]
        chart += base.properties(data={"values": labels}).mark_text(dy=-14, limit=160).encode(text="name:N")
    frame = {"view": {"stroke": INK, "strokeOpacity": 0.2}}
    return _drawn(
        title,
        rows,
        chart.properties(width=round((x[1] - x[0]) / unit), height=round((y[1] - y[0]) / unit)),
        frame,
    )


def lines(title: str, shares: Grid) -> list[Html]:
    """A line for each row, across the columns."""
    rows = [{"row": row, "column": column, "share": share} for (row, column), share in shares.items()]
    chart = (
        _chart(rows)
        .mark_line(point={"size": 70})
        .encode(
            x=_names(alt.X, "column", rows).axis(labelAngle=0),
            y=alt.Y(
                "share:Q", title=None, axis=alt.Axis(format="%", tickCount=5), scale=alt.Scale(domain=[0, 1])
            ),
            color=_colours("row", rows),
        )
    )
    return _drawn(title, rows, chart.properties(width=_WIDTH, height=220))


def trends(title: str, axis: str, panels: Mapping[str, Mapping[str, Sequence[float]]]) -> list[Html]:
    """Panels side by side, each with a scale of its own and a line for each series, counted from 0."""
    rows = [
        {"panel": panel, "series": name, "x": x, "y": y}
        for panel, series in panels.items()
        for name, values in series.items()
        for x, y in enumerate(values)
    ]
    charts = [
        _chart([row for row in rows if row["panel"] == panel])
        .mark_line(point={"size": 70})
        .encode(
            x=alt.X("x:O", title=axis, axis=alt.Axis(labelAngle=0)),
            y=alt.Y("y:Q", title=panel, axis=alt.Axis(tickCount=5), scale=alt.Scale(zero=False, padding=16)),
            color=_colours("series", rows).legend(orient="bottom"),
        )
        .properties(width=220, height=180)
        for panel in dict.fromkeys(row["panel"] for row in rows)
    ]
    return _drawn(title, rows, alt.hconcat(*charts))


def curve(title: str, across: str, axis: str, figures: Mapping[int, Figure]) -> list[Html]:
    """Values in a band of their intervals, over sizes that double."""
    rows = [
        {"x": x, "y": f.value, "low": f.low, "high": f.high}
        for x, f in figures.items()
        if f.value is not None
    ]
    sizes = alt.Scale(type="log", nice=False, padding=12)
    base = _chart(rows).encode(x=alt.X("x:Q", title=across, scale=sizes, axis=alt.Axis(values=[*figures])))
    heights = alt.Y("y:Q", title=axis, scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=6))
    line = base.mark_line(color=BLUE, point={"size": 70, "color": BLUE}).encode(y=heights)
    band = base.mark_area(color=BLUE, opacity=0.18).encode(y=alt.Y("low:Q", title=axis), y2="high:Q")
    return _drawn(title, rows, (line + band).properties(width=_WIDTH, height=240))


def weights(title: str, values: Mapping[str, float]) -> list[Html]:
    """Bars to either side of zero."""
    rows = [{"name": name, "value": value, "colour": COLOURS[value < 0]} for name, value in values.items()]
    chart = _chart(rows).mark_bar()
    across = alt.X("value:Q", title=None, axis=alt.Axis(tickCount=6))
    chart = chart.encode(x=across, y=_names(alt.Y, "name", rows), color=alt.Color("colour:N", scale=None))
    return _drawn(title, rows, chart.properties(width=_WIDTH, height=alt.Step(20)))


Rows = Sequence[Mapping[str, object]]


def _chart(rows: Rows) -> Any:
    return alt.Chart({"values": [{key: _guarded(value) for key, value in row.items()} for row in rows]})


def _guarded(value: object) -> object:
    """Vega keeps groups in JavaScript objects, where a name such as `constructor` is taken. It trims what it draws."""
    return value + " " if isinstance(value, str) else value


def _domain(key: str, rows: Rows, order: Iterable[str] = ()) -> list[object]:
    """Names in the order given. A domain, unlike a sort, keeps users' text out of Vega's expressions."""
    return [_guarded(name) for name in list(order) or dict.fromkeys(row[key] for row in rows)]


def _names(channel: Any, key: str, rows: Rows, order: Iterable[str] = ()) -> Any:
    return channel(f"{key}:N", title=None, scale={"domain": _domain(key, rows, order)})


def _colours(key: str, rows: Rows) -> Any:
    return alt.Color(f"{key}:N", scale={"domain": _domain(key, rows), "range": COLOURS})


def _drawn(title: str, rows: Rows, chart: Any, config: Mapping[str, object] | None = None) -> list[Html]:
    """The chart, or nothing where it has no rows."""
    if not rows:
        return []
    spec = chart.to_dict(validate=False) | {"config": _CONFIG | dict(config or {})}
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    # The drawing is one image: it needs no namespaces, and its parts need no roles or classes.
    svg = re.sub(r"<[^>]*>", lambda tag: re.sub(r' (class|role|aria-\w+)="[^"]*"', "", tag[0]), svg)
    svg = re.sub(r"^<svg [^>]*?(?= width=)", lambda _: f'<svg role="img" aria-label="{escape(title)}"', svg)
    caption = f'<figcaption dir="auto">{escape(title)}</figcaption>'
    return [Html(f'<figure>{caption}<div class="scroll" tabindex="0">{svg}</div></figure>')]
