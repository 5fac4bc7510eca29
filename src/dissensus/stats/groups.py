"""Answer distributions and agreement within groups of items or of annotators."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from dissensus.core.annotations import Annotations, pick
from dissensus.core.errors import UsageError, listing
from dissensus.core.question import in_order
from dissensus.core.results import Figure
from dissensus.stats.agreement import agreement

MOST = 500


@dataclass(frozen=True)
class Group:
    """The answers to one question that share their values in some columns."""

    group: Mapping[str, str | None]
    question: str
    items: int
    annotators: int
    answers: int
    shares: Mapping[str, float]
    pairwise: Figure
    alpha: Figure

    @property
    def values(self) -> list[str]:
        return [value or "(empty)" for value in self.group.values()]


def columns_of(data: Annotations, by: Sequence[str]) -> list[str]:
    """The columns that names mean. A name that is no column may be several, joined by commas."""
    known = [*data.hidden, *data.fields, *data.annotators.columns]
    names = (part for name in by for part in ([name] if name in known else name.split(",")))
    try:
        return list(dict.fromkeys(pick(name, known, "column") for name in names))
    except UsageError as error:
        raise UsageError(
            f"{error}\nA table's column that describes the annotators needs --profile as well."
        ) from None


def groups(data: Annotations, levels: Mapping[str, str], columns: Sequence[str]) -> list[Group]:
    """A group for each combination of values in hidden or profile columns."""
    # Numbered, since a user's column may be called `value` or `round`.
    keys = [str(place) for place in range(len(columns))]
    answers = data.counted
    for key, column in zip(keys, columns, strict=True):
        frame, owner = (
            (data.items, "item") if column in data.items.columns else (data.annotators, "annotator")
        )
        answers = answers.join(
            frame.select(owner, pl.col(column).cast(pl.String).alias(key)), owner, how="left"
        )
    if (count := answers.select(keys).n_unique()) > MOST:
        raise UsageError(
            f"--by {listing(columns)} makes {count:,} groups, and {MOST} is the most. Take a coarser column."
        )
    order = [
        {value: place for place, value in enumerate(in_order(answers[key].drop_nulls().unique()))}
        for key in keys
    ]
    parts = sorted(
        answers.partition_by(keys, as_dict=True, include_key=False).items(),
        key=lambda part: [
            places.get(value, len(places)) for places, value in zip(order, part[0], strict=True)
        ],
    )
    return [
        Group(
            dict(zip(columns, values, strict=True)),
            name,
            q.items,
            q.annotators,
            q.answers,
            q.shares,
            q.pairwise,
            q.alpha,
        )
        for values, part in parts
        for name, q in agreement(replace(data, answers=part), levels).questions.items()
        if q.answers
    ]
