"""Why a model said what it said, and where it errs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

import polars as pl

from dissensus.core.errors import plural
from dissensus.core.results import Figure, Result, Table
from dissensus.report import charts
from dissensus.report.page import Folded, Html, Part, Section, page

_STRONGEST = 8
_MOST_LISTED = 200
_STYLE = "".join(
    f".{side}{level}{{background:{colour}{alpha}}}"
    for side, colour in (("for", charts.COLOURS[0]), ("against", charts.COLOURS[1]))
    for level, alpha in enumerate(("22", "55", "99"), 1)
)


@dataclass(frozen=True)
class Word:
    word: str
    weight: float
    field: int
    start: int


@dataclass(frozen=True)
class Explained:
    item: str
    texts: Sequence[str]
    label: str  # the option that the weights are for
    probability: float
    truth: str | None
    words: list[Word]

    def strongest(self) -> list[Word]:
        return sorted(self.words, key=lambda word: -abs(word.weight))[:_STRONGEST]


@dataclass(frozen=True)
class Errors:
    items: int
    false_positives: int
    false_negatives: int
    error_rate: Figure


@dataclass(frozen=True)
class Explanation(Result):
    question: str
    positive: str | None
    explained: list[Explained]
    slices: Mapping[str, Mapping[str, Errors]]  # empty where the data has no labels
    out: Path | None
    errors: pl.DataFrame = field(repr=False)  # item, text, truth, said and confidence, the surest first

    def tables(self) -> list[str | Table]:
        if not self.slices:
            return ["The data has no labels, so there is no report of errors."]
        rows = [
            (name, value, own.items, own.false_positives, own.false_negatives, own.error_rate)
            for name, slices in self.slices.items()
            for value, own in slices.items()
        ]
        columns = [
            "Slice",
            "Value",
            "Items",
            "False positives",
            "False negatives",
            "Error rate (95% interval)",
        ]
        meaning = (
            f'False positives and negatives are those of "{self.positive}".'
            if self.positive
            else "A false positive is a label given wrongly, and a false negative is a label missed."
        )
        return [Table(f'Errors on "{self.question}"', columns, rows), meaning]

    def view(self) -> list[str | Table]:
        rows = [
            (one.item, one.label, one.truth, ", ".join(f"{w.word} {w.weight:+.2f}" for w in one.strongest()))
            for one in self.explained
        ]
        words = Table("The words that weigh most", ["Item", "For the label", "True label", "Words"], rows)
        return [*self.tables(), words, f"Wrote {self.out}." if self.out else "--out FILE.html draws them."]


def explanation_page(result: Explanation) -> str:
    listed = Table(
        "", ["Item", "Text", "True label", "Model", "Confidence"], result.errors.head(_MOST_LISTED).rows()
    )
    title = f"{plural(len(listed.rows), 'error')}, the surest first"
    key = "Blue words speak for the label, and orange ones against. A weight is what a word adds to the probability."
    sections = [
        Section("Errors", [*result.tables(), *[Folded(title, [listed])] * bool(listed.rows)]),
        Section("Word weights", [key, *(part for one in result.explained for part in _drawn(one))]),
    ]
    return page(f'The model\'s answers to "{result.question}"', sections, style=_STYLE)


def _drawn(one: Explained) -> Iterator[Part]:
    truth = f" The true label is {one.truth}." if one.truth else ""
    yield Html(f"<h3>Item {escape(one.item)}</h3>")
    yield f'The model gives "{one.label}" a probability of {one.probability:.2f}.{truth}'
    largest = max((abs(word.weight) for word in one.words), default=0) or 1
    for place, text in enumerate(one.texts):
        parts, end = [], 0
        for word in (word for word in one.words if word.field == place):
            shade = f"{'for' if word.weight > 0 else 'against'}{round(3 * abs(word.weight) / largest)}"
            parts.append(f'{escape(text[end : word.start])}<span class="{shade}">{escape(word.word)}</span>')
            end = word.start + len(word.word)
        yield Html(f'<p dir="auto">{"".join(parts)}{escape(text[end:])}</p>')
    bars: dict[str, float] = {}
    for word in one.strongest():  # a word that stands twice has two bars
        bars[word.word + " " * sum(name.strip() == word.word for name in bars)] = word.weight
    yield from charts.weights(f'Weights for "{one.label}"', bars)
