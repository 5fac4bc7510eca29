"""Train a model on annotations."""

from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Unpack

from dissensus.core.annotations import Annotations
from dissensus.core.errors import DataError, UsageError, listing, note, plural
from dissensus.core.focus import passages_of
from dissensus.core.labels import Labels, labels_of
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
    views: str = Recipe.views,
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
    recipe = Recipe(
        str(encoder or DEFAULT_ENCODER), views, mark, epochs, rate, batch, layers, frozen, assumed, seed
    )
    if views == "soft" and labels:
        raise UsageError("--views soft learns the shares of the votes, so it takes no --labels.")
    check_folder(Path(out))
    annotations = load(data, **options)
    question = _only_question(annotations)
    if not annotations.fields:
        raise DataError("The data has no text to learn from. Name its column with --text COLUMN.")
    known = labels_of(annotations, question, labels, positive)
    targets = _targets(annotations, question, known, views == "soft")
    passages = zip(annotations.items["item"], passages_of(annotations.items, annotations.fields), strict=True)
    usable = [(p, *targets[item]) for item, p in passages if item in targets and "".join(p.texts).strip()]
    examples = [Example(passage, shares, source == "assumed") for passage, shares, source in usable]
    counts = Counter(
        o for example in examples for o, share in zip(question.options, example.shares, strict=True) if share
    )
    ties = 0 if views == "soft" else known.ties
    if ties:
        note(f"Left out {plural(ties, 'item')} whose votes tie. --views soft learns from them too.")
    if len(examples) < len(targets):
        note(f"Left out {plural(len(targets) - len(examples), 'item')} with no text.")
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
        ties=ties,
        labels={option: counts[option] for option in question.options},
        sources=dict(sorted(Counter(source for *_, source in usable).items())),
        recipe=asdict(model.about.recipe),
    )
    with new_folder(Path(out)) as draft:
        model.save(draft)
        text = card(model.about, result.labels, result.sources, labels, ties)
        (draft / "README.md").write_text(text, encoding="utf-8")
    return result


def _targets(
    data: Annotations, question: Question, known: Labels, soft: bool
) -> dict[str, tuple[tuple[float, ...], str]]:
    """For each item, the probabilities to learn and where they come from."""
    said = {item: ([label], source) for item, label, source in known.frame.iter_rows()}
    if soft:
        votes = data.counted.filter(question=question.name).group_by("item").agg("value")
        said |= {item: (values, "votes") for item, values in votes.iter_rows()}
    return {
        item: (tuple(values.count(option) / len(values) for option in question.options), source)
        for item, (values, source) in said.items()
    }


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
