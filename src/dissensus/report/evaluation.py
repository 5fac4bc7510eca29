"""A model's scores, in words and tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dissensus.core.errors import plural
from dissensus.core.results import Figure, Result, Table, plain

NAMES = {
    "f1": "F1 of {}",
    "precision": "Precision of {}",
    "recall": "Recall of {}",
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "micro_f1": "Micro-F1",
    "set_f1": "F1 over every label that someone gave",
    "matthews": "Matthews correlation",
    "pearson": "Pearson correlation",
    "spearman": "Spearman correlation",
    "cross_entropy": "Cross-entropy, in nats",
    "manhattan": "Manhattan distance",
    "jensen_shannon": "Jensen-Shannon divergence, in nats",
    "wasserstein": "Wasserstein distance",
    "calibration_error": "Calibration error",
    "annotator_accuracy": "Accuracy over single answers",
    "annotator_macro_f1": "Macro-F1 over single answers",
    "annotator_micro_f1": "Micro-F1 over single answers",
    "annotator_cross_entropy": "Cross-entropy over single answers",
    "annotator_distance": "Distance from single answers, as a share of the scale",
    "annotator_error": "Options wrong in single answers",
}
_MOST_ROWS = 20
Scores = Mapping[str, Figure]


def score_name(score: str, positive: str | None = None) -> str:
    return NAMES[score].format(f'"{positive}"' if positive else "the positive label")


@dataclass(frozen=True)
class Class:
    support: int
    precision: Figure
    recall: Figure
    f1: Figure


@dataclass(frozen=True)
class Slice:
    """Scores over the single answers of some people, or on some items."""

    count: int  # of answers, or of items
    accuracy: Figure
    macro_f1: Figure
    cross_entropy: Figure


@dataclass(frozen=True)
class Bin:
    count: int
    confidence: float
    share: float  # of people who gave that label


@dataclass(frozen=True)
class Spread:
    mean: float
    sd: float
    folds: list[float]

    def __format__(self, spec: str) -> str:
        return f"{self.mean:.3f} ± {self.sd:.3f}"


@dataclass(frozen=True)
class QuestionScores:
    positive: str | None
    items: int
    ties: int
    scores: Scores = field(repr=False)
    baseline: Scores
    ceiling: Scores
    classes: Mapping[str, Class]
    annotators: Mapping[str, Slice]
    groups: Mapping[str, Mapping[str, Slice]]  # by profile column
    by: Mapping[str, Mapping[str, Slice]]  # by item column
    calibration: list[Bin]
    spread: Mapping[str, Spread]

    def table(self, name: str) -> Table:
        columns: dict[str, Mapping[str, object]] = {
            "Value (95% interval)": self.scores,
            "Mean ± SD of folds": self.spread,
            "Majority baseline": {key: figure.value for key, figure in self.baseline.items()},
            "Human ceiling": {key: figure.value for key, figure in self.ceiling.items()},
        }
        columns = {title: column for title, column in columns.items() if column}
        rows = [
            (score_name(key, self.positive), *(column.get(key) for column in columns.values()))
            for key in NAMES
            if key in self.scores
        ]
        return Table(f'Scores for "{name}" on {plural(self.items, "item")}', ["Score", *columns], rows)

    def details(self) -> list[Table]:
        classes = [(name, c.support, c.precision, c.recall, c.f1) for name, c in self.classes.items()]
        busiest = dict(sorted(self.annotators.items(), key=lambda pair: -pair[1].count)[:_MOST_ROWS])
        some = f": the {_MOST_ROWS} busiest of {len(self.annotators):,}" * (
            len(busiest) < len(self.annotators)
        )
        tables = [
            Table("Each class", ["Label", "Support", "Precision", "Recall", "F1"], classes),
            *(_slices(f"Items by {name}", name, "Items", slices) for name, slices in self.by.items()),
            *(_slices(f"Answers by {name}", name, "Answers", slices) for name, slices in self.groups.items()),
            _slices(f"Each annotator{some}", "Annotator", "Answers", busiest),
            Table(
                "Calibration",
                ["Mean confidence", "Share of people who agree", "Cases"],
                [(one.confidence, one.share, one.count) for one in self.calibration],
            ),
        ]
        return [table for table in tables if table.rows]


@dataclass(frozen=True)
class Evaluation(Result):
    """`question`, `positive`, `items` and `ties` are the first question's. Scores are means over the questions."""

    question: str
    positive: str | None
    items: int
    ties: int
    seen_in_training: int
    rounds: list[str]
    scores: Scores = field(repr=False)
    baseline: Scores
    ceiling: Scores
    questions: Mapping[str, QuestionScores]
    folds: int | None = None
    spread: Mapping[str, Spread] = field(default_factory=dict)
    out: Path | None = None

    def to_dict(self) -> dict[str, Any]:
        questions = {name: plain(own.scores) | plain(own) for name, own in self.questions.items()}
        return {**plain(self.scores), **super().to_dict(), "questions": questions}

    def headline(self) -> list[str | Table]:
        """With no word of any annotator."""
        return [*(own.table(name) for name, own in self.questions.items()), *self.cautions()]

    def view(self) -> list[str | Table]:
        tables = (
            table for name, own in self.questions.items() for table in (own.table(name), *own.details())
        )
        return [*tables, *self.cautions(), *([f"Wrote {self.out}, which compare reads."] * bool(self.out))]

    def cautions(self) -> list[str]:
        tied = sum(own.ties for own in self.questions.values())
        ties = (
            f"Left out {plural(tied, 'item')} whose votes tie, except from cross-entropy and single answers."
        )
        seen = f"{self.seen_in_training:,} of these items were in the training data, so the scores lean high."
        folds = f"Each item was scored by the one of {self.folds} models that did not learn from it."
        said = (folds, self.folds), (ties, tied), (seen, self.seen_in_training)
        return [text for text, count in said if count]


def _slices(title: str, name: str, counted: str, slices: Mapping[str, Slice]) -> Table:
    rows = [(key, s.count, s.accuracy, s.macro_f1, s.cross_entropy) for key, s in slices.items()]
    return Table(title, [name, counted, "Accuracy", "Macro-F1", "Cross-entropy"], rows)
