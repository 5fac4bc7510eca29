"""The order of a table's rounds, which decides the answers that count."""

import re
from collections.abc import Sequence

import polars as pl

from dissensus.core.annotations import ONLY_ROUND
from dissensus.core.errors import DataError, listing, note
from dissensus.core.question import Question


def rounds_of(
    questions: Sequence[Question], answers: pl.DataFrame | None, source: str
) -> dict[str, tuple[Question, ...]]:
    """The questions of each round, oldest round first."""
    if answers is None or "round" not in answers.columns:
        return {ONLY_ROUND: tuple(questions)}
    asked = set(answers.select("round", "question").unique().iter_rows())
    return {
        name: tuple(q for q in questions if (name, q.name) in asked) for name in _in_order(answers, source)
    }


def _in_order(answers: pl.DataFrame, source: str) -> list[str]:
    """By `round_order`, or else by time, or else by name: a pilot first, and then by the numbers in the names."""
    pilots = re.compile("(?i)pilot")
    names = sorted(
        answers["round"].unique(),
        key=lambda name: (
            not pilots.match(name),
            [int(digits) for digits in re.findall(r"\d{1,18}", name)],
            name,
        ),
    )
    for column in ("round_order", "time"):
        if column in answers.columns:
            starts = dict(answers.group_by("round").agg(pl.min(column)).iter_rows())
            if None not in starts.values():
                return sorted(names, key=starts.__getitem__)
    stems = {re.sub(r"\d+", "", name.casefold()) for name in names if not pilots.match(name)}
    if len(stems) > 1 and answers.n_unique(["item", "round"]) > answers["item"].n_unique():
        raise DataError(
            f"{source} does not say in which order rounds {listing(names)} came, and an item's latest round counts.\n"
            "Add a column round_order with 1 for the first round, 2 for the next, and so on."
        )
    if len(names) > 1:
        note(f"Took the rounds in the order {listing(names)}. A column round_order can give another.")
    return names
