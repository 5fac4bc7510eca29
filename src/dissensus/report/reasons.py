"""The result of `reasons`."""

from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from dissensus.core.errors import clip, plural
from dissensus.core.results import Result, Table
from dissensus.report.wording import rounds_used

_WEAK = 0.25  # a silhouette below this shows little structure


@dataclass(frozen=True)
class SubLabel:
    name: str
    reasons: int
    examples: list[str]  # the most typical first


@dataclass(frozen=True)
class Grouped:
    separation: float | None  # the mean silhouette, up to 1; None for one group
    groups: list[SubLabel]


@dataclass(frozen=True)
class Divergence:
    """The two least alike reasons for the same label on one item."""

    item: str
    label: str
    similarity: float
    annotators: list[str | None]
    reasons: list[str]


@dataclass(frozen=True)
class Reasons(Result):
    question: str
    labels: dict[str, Grouped]
    agreed: int  # labels of an item for which two or more people gave a reason
    divergent: list[Divergence]  # those of them given for different reasons, the most different first
    rounds: list[str]
    out: Path | None
    frame: pl.DataFrame = field(repr=False)  # item, annotator, text, label, reason

    def view(self) -> list[str | Table]:
        groups = [
            [g.name, g.reasons, clip(g.examples[0], 120)]
            for found in self.labels.values()
            for g in found.groups
        ]
        parts: list[str | Table] = [
            *rounds_used(self.rounds),
            Table(
                f'Groups of reasons for "{self.question}"', ["sub-label", "reasons", "most typical"], groups
            ),
        ]
        for label, found in self.labels.items():
            if found.separation is not None and found.separation < _WEAK:
                parts.append(
                    f'The groups of "{label}" shade into each other (silhouette {found.separation:.2f}). '
                    "Read them before you train on them."
                )
        parts.append(
            f"People gave the same label for different reasons in {len(self.divergent):,} of "
            f"{plural(self.agreed, 'case')} where they agreed."
        )
        if self.divergent:
            rows = [
                [d.item, d.label, d.similarity, *(clip(r, 80) for r in d.reasons)]
                for d in self.divergent[:10]
            ]
            parts.append(Table("", ["item", "label", "similarity", "one reason", "another"], rows))
        return [*parts, *[f"Wrote {plural(self.frame.height, 'sub-label')} to {self.out}."] * bool(self.out)]
