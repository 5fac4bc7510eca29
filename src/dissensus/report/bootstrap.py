"""What a bootstrap records of its versions and steps, and says of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from dissensus.core.errors import DataError, listing, plural
from dissensus.core.results import Figure, Result, Table, plain
from dissensus.files.text import read_bytes

RECORD = "record.json"
METRICS = {"accuracy": "accuracy", "macro_f1": "macro-F1"}


@dataclass(frozen=True)
class Version:
    number: int
    size: int
    labels: dict[str, int]
    sources: dict[str, int]
    withheld: int  # labelled items that repeat a frozen one
    accepted: bool  # whether its step's unchecked candidates count
    encoder: str  # of the embeddings behind the diversity
    diversity: float
    validation: dict[str, Figure]
    test: dict[str, Figure]


@dataclass(frozen=True)
class Step:
    number: int
    pool: int
    left_out: dict[str, int]
    confidence: float  # the mean over the pool
    thresholds: dict[str, float | None]  # None where the model gave no item the label
    asked: dict[str, int]
    short: dict[str, int]
    reject: list[str]
    checks: str  # the name of the sheet or round


@dataclass(frozen=True)
class Precision:
    label: str
    band: str
    lowest: float | None
    highest: float | None
    checked: int
    right: int
    precision: Figure


@dataclass(frozen=True)
class Analysis:
    step: int
    outcomes: dict[str, dict[str, int]]
    precision: list[Precision]
    shares: dict[str, float]  # of each label's predictions, from the surest down, that the next step draws on
    rejections: dict[str, int]
    categories: dict[str, int]

    def view(self) -> list[str | Table]:
        kinds = ("confirmed", "corrected", "rejected", "tied", "unchecked")
        outcomes = [
            (purpose, *(said.get(kind, 0) for kind in kinds)) for purpose, said in self.outcomes.items()
        ]
        precision = [
            (c.label, c.band, f"{c.lowest:.3f} to {c.highest:.3f}", f"{c.right} of {c.checked}", c.precision)
            for c in self.precision
            if c.checked
        ]
        columns = ["Predicted", "Band", "Confidence", "Right", "Precision (95% interval)"]
        tables = [
            Table(f"The checks of step {self.step}", ["Asked as", *map(str.capitalize, kinds)], outcomes),
            Table("Precision in the blind sample", columns, precision),
            Table("Rejections", ["Reason", "Items"], list(self.rejections.items())),
            Table("Errors by category", ["Category", "Errors"], list(self.categories.items())),
        ]
        return [table for table in tables if table.rows]


@dataclass(frozen=True)
class Bootstrap(Result):
    folder: Path
    study: Path | None
    question: str
    metric: str
    stopped: str | None
    waiting: int
    versions: list[Version]
    steps: list[Step]
    analyses: list[Analysis]
    warnings: list[str]

    @property
    def data(self) -> Path:
        return self.folder / f"version-{self.versions[-1].number}" / "data.csv"

    @property
    def model(self) -> Path:
        return self.data.with_name("model")

    @property
    def sheet(self) -> Path | None:
        return (
            None
            if self.study or self.stopped
            else self.folder / f"step-{len(self.steps)}" / self.steps[-1].checks
        )

    @property
    def page(self) -> Path:
        return self.folder / "index.html"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            name: plain(getattr(self, name)) for name in ("data", "model", "sheet", "page")
        }

    def view(self) -> list[str | Table]:
        parts: list[str | Table] = [self.table()]
        if withheld := self.versions[-1].withheld:
            parts.append(
                f"Kept out of training: {plural(withheld, 'labelled item')} in the frozen sets or like them."
            )
        parts += self.analyses[-1].view() if self.analyses else []
        if self.analyses and "untagged" in self.analyses[-1].categories:
            parts.append(
                f"Tag the errors in the errors sheet of {self.folder / f'step-{len(self.analyses)}'}."
            )
        parts += [f"Warning. {warning}" for warning in self.warnings]
        parts.append(
            f"The latest data set and model are in {self.data.parent}, and the chart in {self.page}."
        )
        if self.stopped:
            return [*parts, f"Stopped: {self.stopped}."]
        step, checks = self.steps[-1], plural(self.waiting, "item")
        todo = (
            f'Round "{step.checks}" waits for answers to {checks}: dissensus serve {self.study}'
            if self.study
            else f'{self.sheet} waits for answers to {checks}. Under "answer" write ok, a label, or one of: '
            f"{listing(['reject', *step.reject], last='or')}."
        )
        again = "Then run this again. To go on without some, add --unchecked skip or --unchecked accept."
        return [*parts, *proposed(step), todo, again]

    def table(self) -> Table:
        name = METRICS[self.metric]
        rows = [
            (
                v.number,
                v.size,
                counts(v.sources),
                v.diversity,
                v.validation.get(self.metric),
                v.test.get(self.metric),
            )
            for v in self.versions
        ]
        columns = ["Version", "Items", "Labels from", "Diversity", f"Validation {name}", f"Test {name}"]
        return Table(f'Versions for "{self.question}"', columns, rows)


def proposed(step: Step) -> list[str]:
    thresholds = listing(
        f"{value:.3f} for {label}" for label, value in step.thresholds.items() if value is not None
    )
    parts = [
        f"Step {step.number} predicted {plural(step.pool, 'item')}, and left out {counts(step.left_out)}.",
        f"It asks about {counts(step.asked)}. The thresholds are {thresholds}.",
    ]
    return parts + [f"Too few candidates passed, so it is short of {counts(step.short)}."] * bool(step.short)


def counts(some: Mapping[str, int]) -> str:
    return listing(f"{number:,} {name}" for name, number in some.items() if number)


Record = TypeVar("Record", Version, Step)


def write_record(record: Record, folder: Path) -> None:
    (folder / RECORD).write_bytes(TypeAdapter(type(record)).dump_json(record, indent=1))


def read_records(kind: type[Record], home: Path) -> list[Record]:
    folders = (home / f"{kind.__name__.lower()}-{number}" for number in count(1 if kind is Step else 0))
    try:
        return [
            TypeAdapter(kind).validate_json(read_bytes(f / RECORD)) for f in takewhile(Path.exists, folders)
        ]
    except ValidationError:
        raise DataError(f"A {RECORD} in {home} was changed. Restore it.") from None
