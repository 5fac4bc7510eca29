"""What commands return: figures, and results that show themselves as JSON, text and HTML."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from html import escape
from pathlib import PurePath
from typing import Any


@dataclass(frozen=True)
class Figure:
    """A value with its 95% interval, or the reason why there is none."""

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: str | None = None

    @classmethod
    def undefined(cls, reason: str) -> "Figure":
        return cls(None, reason=reason)

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        if self.value is None:
            return f"undefined: {self.reason}"
        interval = "" if self.low is None else f" ({self.low:{spec}} to {self.high:{spec}})"
        return f"{self.value:{spec}}{interval}"

    def __str__(self) -> str:
        return format(self)


@dataclass(frozen=True)
class Table:
    """A table for people to read. Its cells are text, numbers, figures or None."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]

    def cells(self) -> list[list[str]]:
        return [[cell_text(cell) for cell in row] for row in self.rows]

    def _repr_html_(self) -> str:
        head = "".join(f'<th scope="col">{escape(name)}</th>' for name in self.columns)
        rows = ("".join(f'<td dir="auto">{escape(cell)}</td>' for cell in row) for row in self.cells())
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        caption = f"<caption>{escape(self.title)}</caption>" if self.title else ""
        return f"<table>{caption}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


class Result:
    """Base of the dataclasses that commands return. A field with `repr=False` stays out of the JSON."""

    def view(self) -> Sequence[str | Table]:
        """The result in plain words and tables."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return dict(plain(self))

    def _repr_html_(self) -> str:
        parts = self.view()
        return "\n".join(f"<p>{escape(p)}</p>" if isinstance(p, str) else p._repr_html_() for p in parts)


def cell_text(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return format(cell, ".3f" if isinstance(cell, float) else "," if isinstance(cell, int) else "")


def plain(value: Any) -> Any:
    """A value as JSON types."""
    if isinstance(value, Figure):
        reason = {"reason": value.reason} if value.reason else {}
        ends = {} if value.value is None else {"low": plain(value.low), "high": plain(value.high)}
        return {"value": plain(value.value), **ends, **reason}
    if dataclasses.is_dataclass(value):
        return {f.name: plain(getattr(value, f.name)) for f in dataclasses.fields(value) if f.repr}
    if isinstance(value, Mapping):
        return {str(key): plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain(inner) for inner in value]
    if isinstance(value, float):
        # Sums differ in their last bits with row order, and the output must not.
        return round(float(value), 10) + 0.0 if math.isfinite(value) else None
    if isinstance(value, PurePath | date):
        return value.isoformat() if isinstance(value, date) else str(value)
    return plain(value.tolist()) if hasattr(value, "tolist") else value
