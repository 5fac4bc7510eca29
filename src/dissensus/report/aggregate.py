"""The result of `aggregate`."""

from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from dissensus.core.errors import plural
from dissensus.core.results import Result, Table
from dissensus.report.wording import rounds_used, shares


@dataclass(frozen=True)
class Settled:
    """What became of one question."""

    method: str
    items: int  # with a label
    ties: int
    below_threshold: int
    unanswered: int
    positive: str | None  # the label that a threshold applies to
    class_priors: dict[str, float]  # each label's estimated share of the items


@dataclass(frozen=True)
class Aggregation(Result):
    questions: dict[str, Settled]
    rounds: list[str]
    threshold: float | None
    out: Path | None
    frame: pl.DataFrame = field(repr=False)  # item, question, label, confidence, tie

    def view(self) -> list[str | Table]:
        rows = [
            [name, s.method, s.items, s.ties, shares(s.class_priors)] for name, s in self.questions.items()
        ]
        parts: list[str | Table] = [Table("", ["question", "method", "items", "ties", "shares"], rows)]
        for name, settled in self.questions.items():
            if settled.positive:
                parts.append(
                    f'{name}: "{settled.positive}" where it has {self.threshold:.0%} of the votes or more.'
                )
            if settled.below_threshold:
                parts.append(
                    f"{name}: no label reached the threshold on {plural(settled.below_threshold, 'item')}."
                )
            if settled.unanswered:
                parts.append(f"{name}: no answers, and so no row, for {plural(settled.unanswered, 'item')}.")
        if any(settled.ties for settled in self.questions.values()):
            parts.append('A row whose "tie" is true could as well have had another label.')
        parts += rounds_used(self.rounds)
        if self.out:
            return [*parts, f"Wrote {plural(self.frame.height, 'row')} to {self.out}."]
        return [*parts, Table("The first rows", self.frame.columns, self.frame.head(10).rows())]
