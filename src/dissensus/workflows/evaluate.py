"""Score a model on labelled items."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from dissensus.core.annotations import Annotations
from dissensus.core.errors import DataError, UsageError, listing, note, plural
from dissensus.core.labels import labels_of, positive_label
from dissensus.core.question import Question, fold
from dissensus.core.results import Figure, Result, Table, plain
from dissensus.formats.columns import Columns
from dissensus.models.model import fingerprint, open_model
from dissensus.stats.scoring import Floats, cross_entropy, label_scores
from dissensus.workflows.load import Data, Options, load
from dissensus.workflows.predict import passages_for, probabilities_of

_NAMES = {
    "f1": 'F1 of "{}"',
    "precision": 'Precision of "{}"',
    "recall": 'Recall of "{}"',
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "cross_entropy": "Cross-entropy, in nats",
    "annotator_macro_f1": "Macro-F1 over single answers",
    "annotator_cross_entropy": "Cross-entropy over single answers",
}


@dataclass(frozen=True)
class Evaluation(Result):
    question: str
    positive: str | None
    items: int
    ties: int
    seen_in_training: int
    rounds: list[str]
    scores: dict[str, Figure] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), **plain(self.scores)}

    def view(self) -> list[str | Table]:
        rows = [
            (name.format(self.positive), self.scores[key])
            for key, name in _NAMES.items()
            if key in self.scores
        ]
        title = f'Scores for "{self.question}" on {plural(self.items, "item")}'
        return [Table(title, ["Score", "Value (95% interval)"], rows), *self.cautions()]

    def cautions(self) -> list[str]:
        ties = f"Left out {plural(self.ties, 'item')} whose votes tie, except from cross-entropy and single answers."
        seen = f"{self.seen_in_training:,} of these items were in the training data, so the scores lean high."
        return [text for text, count in ((ties, self.ties), (seen, self.seen_in_training)) if count]


def evaluate(
    model: str | Path,
    data: Data,
    *,
    labels: str | None = None,
    positive: str | None = None,
    seed: int = 0,
    **options: Unpack[Options],
) -> Evaluation:
    """Score a model against each item's label, its vote shares, and single answers."""
    net = open_model(model)
    taught = net.about.question
    annotations = load(data, likely=Columns(text=net.about.fields, label=[taught.name]), **options)
    question = _matching_question(annotations, taught)
    columns, names = _columns(question, taught)
    positive = positive_label(taught, (), positive) if positive else net.about.positive
    ours = {names[column]: option for option, column in columns.items()}
    known = labels_of(annotations, question, labels, ours.get(positive or "") if len(ours) == 2 else None)
    answers = annotations.counted.filter(question=question.name)
    annotations = annotations.only_items(
        pl.col("item").is_in(pl.concat([known.frame["item"], answers["item"]]).implode())
    )
    if known.frame.is_empty():
        raise DataError(f'No item has a label for "{question.name}": none has a verdict or a majority.')
    passages = passages_for(net, annotations)
    probabilities = np.pad(probabilities_of(net, passages), ((0, 0), (0, len(names) - len(taught.options))))

    def counts(frame: pl.DataFrame, column: str) -> Floats:
        rows = frame["item"].replace_strict(
            annotations.items["item"], range(len(passages)), return_dtype=pl.Int64
        )
        table = np.zeros_like(probabilities)
        np.add.at(
            table,
            (rows.to_numpy(), frame[column].replace_strict(columns, return_dtype=pl.Int64).to_numpy()),
            1,
        )
        return table

    truth, votes = counts(known.frame, "label"), counts(answers, "value")
    voters = votes.sum(1, keepdims=True)
    prints = np.array([fingerprint(passage) for passage in passages])
    groups = np.unique(prints, return_inverse=True)[1]  # the rows of one text are not independent
    predicted = probabilities.argmax(1)
    scores = label_scores(truth, predicted, groups, names.index(positive) if positive else None, seed)
    shares = np.where(voters > 0, votes / voters.clip(min=1), truth)
    scores["cross_entropy"] = cross_entropy(shares, probabilities, groups, seed)
    if answers.height:
        scores["annotator_macro_f1"] = label_scores(votes, predicted, groups, None, seed)["macro_f1"]
        scores["annotator_cross_entropy"] = cross_entropy(votes, probabilities, groups, seed)
    seen = int(np.isin(prints[truth.any(1)], net.about.trained_on).sum())
    return Evaluation(
        taught.name, positive, known.frame.height, known.ties, seen, annotations.counted_rounds, scores
    )


def _matching_question(data: Annotations, taught: Question) -> Question:
    questions = {
        name: question for name, question in data.questions.items() if question.kind in ("choice", "scale")
    }
    if not questions:
        raise DataError("The data has no labels to score against. Name their column with --label COLUMN.")
    if taught.name not in questions and len(questions) > 1:
        raise UsageError(
            f'The model answers "{taught.name}". Choose its match with --question: {listing(questions)}.'
        )
    return questions.get(taught.name) or next(iter(questions.values()))


def _columns(question: Question, taught: Question) -> tuple[dict[str, int], list[str]]:
    """The column for each of the data's options, and the columns' names: the model's options, then the rest."""
    spelled = {fold(option): option for option in taught.options}
    ours = {o: o if o in taught.options else spelled.get(fold(o), o) for o in question.options}
    strange = [option for option in ours.values() if option not in taught.options]
    if len(strange) == len(ours):
        raise DataError(
            f"The data's labels are {listing(ours)}, and the model's are {listing(taught.options)}."
        )
    if strange:
        note(f"The model never learned {listing(strange)}, so it gets those items wrong.")
    names = [*taught.options, *strange]
    return {option: names.index(name) for option, name in ours.items()}, names
