"""What a model says of items."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dissensus.core.annotations import Annotations
from dissensus.core.errors import DataError, listing, note, plural
from dissensus.core.focus import Passage, passages_of
from dissensus.core.results import Result, Table
from dissensus.corpus.triggers import Triggers
from dissensus.files.tables import check_table, write_table
from dissensus.formats.columns import Columns
from dissensus.models.model import Model, open_model
from dissensus.workflows.load import Data, Options, load


@dataclass(frozen=True)
class Predictions(Result):
    question: str
    items: int
    labels: dict[str, int]
    out: Path | None
    frame: pl.DataFrame = field(repr=False)

    def view(self) -> list[str | Table]:
        title = f'Predictions of "{self.question}" for {plural(self.items, "item")}'
        return [
            Table(title, ["Label", "Items"], list(self.labels.items())),
            *([f"Wrote {self.out}."] * bool(self.out)),
        ]


def predict(
    model: str | Path, data: Data, out: str | Path | None = None, **options: Unpack[Options]
) -> Predictions:
    """Each item's likeliest label, with the probability of every option."""
    if out:
        check_table(Path(out))
    net = open_model(model)
    question = net.about.question
    annotations = load(data, items_only=True, likely=Columns(text=net.about.fields), **options)
    passages = passages_for(net, annotations)
    probabilities = probabilities_of(net, passages)
    frame = pl.DataFrame(
        {
            "item": annotations.items["item"],
            "question": question.name,
            "label": pl.Series(question.options).gather(probabilities.argmax(1)),
            "confidence": probabilities.max(1).round(6),
            **{
                f"p({option})": column.round(6)
                for option, column in zip(question.options, probabilities.T, strict=True)
            },
        }
    )
    # An item that nobody could read gets no label, rather than the model's guess at nothing.
    has_text = pl.Series([bool("".join(passage.texts).strip()) for passage in passages], dtype=pl.Boolean)
    if not has_text.all():
        note(f"No label was given to {plural(int((~has_text).sum()), 'item')} with no text.")
        frame = frame.with_columns(pl.when(has_text).then(name) for name in frame.columns[2:])
    frame = frame.hstack(
        annotations.items[[name for name in annotations.fields if name not in frame.columns]]
    )
    if out:
        write_table(frame, Path(out))
    counts = {option: int((frame["label"] == option).sum()) for option in question.options}
    return Predictions(question.name, frame.height, counts, Path(out) if out else None, frame)


def passages_for(model: Model, data: Annotations) -> list[Passage]:
    """The items' texts, by the names of the model's fields or else in the order given."""
    wanted = model.about.fields
    fields = wanted if set(wanted) <= set(data.fields) else data.fields
    if len(fields) != len(wanted):
        raise DataError(
            f"The model reads {listing(wanted)}, and the data's text columns are {listing(data.fields)}.\n"
            "Name a column for each, in that order, with --text COLUMN."
        )
    if data.items.is_empty():
        raise DataError("The data has no items.")
    return passages_of(data.items, fields)


def probabilities_of(model: Model, passages: Sequence[Passage]) -> NDArray[np.float64]:
    """A model that learned to read at a focus would answer blindly without one. So where the data marks
    none, it reads at the words that were in focus when it was trained."""
    if not model.about.focus_words or any(passage.focus for passage in passages):
        return model.probabilities(passages)
    note(
        "The data marks no focus, so the model reads at the words that it saw in focus. --focus names a column."
    )
    return read_at_triggers(model, passages, Triggers(model.about.focus_words))[1]


def read_at_triggers(
    model: Model, passages: Sequence[Passage], triggers: Triggers
) -> tuple[list[Passage], NDArray[np.float64]]:
    """Read each passage at each of its triggers. Keep the reading that is likeliest to be positive, or the
    surest where no label is the positive one."""
    choices = [
        [
            Passage(p.texts, (place, *span))
            for place, text in enumerate(p.texts)
            for span in triggers.find(text)
        ]
        or [p]
        for p in passages
    ]
    readings = [reading for some in choices for reading in some]
    probabilities = model.probabilities(readings)
    options, positive = model.about.question.options, model.about.positive
    merit = probabilities[:, options.index(positive)] if positive else probabilities.max(1)
    ends = np.cumsum([len(some) for some in choices], dtype=int)
    best = [
        end - len(some) + int(merit[end - len(some) : end].argmax())
        for some, end in zip(choices, ends, strict=True)
    ]
    return [readings[row] for row in best], probabilities[best]
