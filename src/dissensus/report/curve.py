"""A learning curve, and whether more labels would help."""

from dataclasses import dataclass
from pathlib import Path

from dissensus.core.results import Figure, Result, Table
from dissensus.report import charts
from dissensus.report.evaluation import score_name
from dissensus.report.page import Section, page

RISING, FLAT, UNCLEAR = "rising", "flat", "unclear"
_MEANING = {
    RISING: "More labels would probably help",
    FLAT: "More labels of this kind would probably help little",
    UNCLEAR: "The held-out items are too few to tell whether more labels would help",
}


@dataclass(frozen=True)
class Point:
    items: int
    score: Figure


@dataclass(frozen=True)
class Curve(Result):
    metric: str
    held_out: int
    points: list[Point]
    gain: Figure  # from the last doubling; above zero is better, whatever the metric
    finding: str
    out: Path | None

    def summary(self) -> str:
        before, after = (point.items for point in self.points[-2:])
        return f"{_MEANING[self.finding]}: going from {before:,} items to {after:,} gained {self.gain}."

    def table(self) -> Table:
        columns = ["Items learned from", f"{score_name(self.metric)} (95% interval)"]
        return Table(
            f"On {self.held_out:,} held-out items", columns, [(p.items, p.score) for p in self.points]
        )

    def view(self) -> list[str | Table]:
        return [
            self.table(),
            self.summary(),
            f"Wrote {self.out}." if self.out else "--out FILE.html draws it.",
        ]


def curve_page(curve: Curve) -> str:
    scores = {point.items: point.score for point in curve.points}
    chart = charts.curve("With 95% intervals", "Items learned from", score_name(curve.metric), scores)
    return page(
        "Learning curve", [Section(score_name(curve.metric), [*chart, curve.table()])], [curve.summary()]
    )
