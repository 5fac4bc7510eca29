"""Train a model on annotations."""

from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Unpack

from dissensus.core.annotations import Annotations
from dissensus.core.errors import DataError, UsageError, listing, note, plural
from dissensus.core.focus import passages_of
from dissensus.core.labels import labels_of
from dissensus.core.question import Question
from dissensus.core.results import Result, Table
from dissensus.files.output import check_folder, new_folder
from dissensus.models.card import card
from dissensus.models.fit import Example, fit
from dissensus.models.recipe import DEFAULT_ENCODER, Recipe
from dissensus.workflows.load import Data, Options, load


@dataclass(frozen=True)
class Training(Result):
    model: Path
    question: str
    positive: str | None
    items: int
    ties: int
    labels: dict[str, int]
    sources: dict[str, int]
    recipe: dict[str, Any]

    def summary(self) -> str:
        positive = f' The positive label is "{self.positive}".' if self.positive else ""
        items = plural(self.items, "item")
        return f'Trained {self.recipe["encoder"]} to answer "{self.question}", on {items}.{positive}'

    def view(self) -> list[str | Table]:
        labels = Table("", ["Label", "Items"], list(self.labels.items()))
        return [self.summary(), labels, f"The model and its card are in {self.model}."]


def train(
    data: Data,
    out: str | Path,
    *,
    encoder: str | Path | None = None,
    labels: str | None = None,
    positive: str | None = None,
    mark: bool = Recipe.mark,
    epochs: int | None = None,
    rate: float | None = None,
    batch: int = Recipe.batch,
    layers: int | None = None,
    frozen: int | None = None,
    assumed: float = Recipe.assumed,
    seed: int = 0,
    **options: Unpack[Options],
) -> Training:
    """Fine-tune an encoder to give each item's label, and write the model to the folder `out`."""
    recipe = Recipe(str(encoder or DEFAULT_ENCODER), mark, epochs, rate, batch, layers, frozen, assumed, seed)
    check_folder(Path(out))
    annotations = load(data, **options)
    question = _only_question(annotations)
    if not annotations.fields:
        raise DataError("The data has no text to learn from. Name its column with --text COLUMN.")
    known = labels_of(annotations, question, labels, positive)
    rows = annotations.items.select("item", "focus", *annotations.fields)
    labelled = known.frame.join(rows.select("item"), on="item", how="semi")
    passages = dict(zip(rows["item"], passages_of(rows, annotations.fields), strict=True))
    examples = [
        Example(passages[item], question.options.index(label), source == "assumed")
        for item, label, source in labelled.iter_rows()
        if "".join(passages[item].texts).strip()
    ]
    counts = Counter(question.options[example.label] for example in examples)
    if known.ties:
        note(f"Left out {plural(known.ties, 'item')} whose votes tie.")
    if len(examples) < labelled.height:
        note(f"Left out {plural(labelled.height - len(examples), 'item')} with no text.")
    if len(counts) < 2:
        raise DataError(
            f'Training needs items of two labels or more, and those of "{question.name}" have {listing(counts)}.'
        )
    model = fit(examples, question, annotations.fields, known.positive, recipe)
    result = Training(
        Path(out),
        question.name,
        known.positive,
        items=len(examples),
        ties=known.ties,
        labels={option: counts[option] for option in question.options},
        sources=dict(sorted(Counter(labelled["source"]).items())),
        recipe=asdict(model.about.recipe),
    )
    with new_folder(Path(out)) as draft:
        model.save(draft)
        text = card(model.about, result.labels, result.sources, labels, known.ties)
        (draft / "README.md").write_text(text, encoding="utf-8")
    return result


def _only_question(data: Annotations) -> Question:
    learnable = [question for question in data.questions.values() if question.kind in ("choice", "scale")]
    if not learnable:
        found = listing(f"{question.name} ({question.kind})" for question in data.questions.values())
        raise DataError(
            f"A model learns a question of kind choice or scale, and the data's questions are: {found}.\n"
            "In a table, name the column of labels with --label COLUMN."
        )
    if len(learnable) > 1:
        raise UsageError(
            f"A model learns one question. Choose with --question: {listing(q.name for q in learnable)}."
        )
    return learnable[0]
