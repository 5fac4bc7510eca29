"""Several models' scores in one table."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from dissensus.core.errors import listing, plural
from dissensus.core.results import Figure, Result, Table
from dissensus.report.evaluation import NAMES, Scores, score_name


@dataclass(frozen=True)
class Difference:
    difference: Figure
    p: float | None


@dataclass(frozen=True)
class Contest(Result):
    questions: list[str]
    positive: str | None
    items: int
    resamples: int
    models: Mapping[str, Scores]
    differences: Mapping[str, Mapping[str, Difference]]  # of each other model from the first
    out: Path | None

    def table(self) -> Table:
        rows = []
        for score in NAMES:
            for name, scores in self.models.items():
                if score in scores:
                    gap = self.differences.get(name, {}).get(score)
                    tested = (
                        (gap.difference, None if gap.p is None else f"{gap.p:.4f}") if gap else (None, None)
                    )
                    rows.append((score_name(score, self.positive), name, scores[score], *tested))
        title = f"Scores for {listing(self.questions)} on {plural(self.items, 'item')}"
        return Table(title, ["Score", "Model", "Value", "Difference", "p"], rows)

    def view(self) -> list[str | Table]:
        method = (
            f"Each difference is from {next(iter(self.models))}, by a paired bootstrap of {self.resamples:,} "
            "resamples. p is two-sided, and is not corrected for the number of tests."
        )
        return [self.table(), method, *([f"Wrote {self.out}."] * bool(self.out))]
