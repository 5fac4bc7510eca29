"""Raw agreement of each pair of annotators on each question, as in the tables of Elfardy and Diab."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from dissensus.stats.counts import Counts

MOST = 30  # annotators; 2,000 of them would make two million pairs


@dataclass(frozen=True)
class Pair:
    annotators: tuple[str, str]
    items: int
    agreement: dict[str, float]  # by question
    cohen_kappa: dict[str, float | None]
    average: float
    row: float  # the share of items on which the two agree on every question that both answered


def busiest(answers: pl.DataFrame, most: int = MOST) -> list[str]:
    sizes = answers.drop_nulls("annotator").group_by("annotator").len()
    return sorted(sizes.sort("len", "annotator", descending=[True, False])["annotator"].head(most))


def pairs(answers: pl.DataFrame, questions: Sequence[str]) -> list[Pair]:
    """The pairs that share an item, among the annotators with the most answers."""
    own = answers.filter(pl.col("question").is_in(questions)).select("item", "question", "annotator", "value")
    own = own.filter(pl.col("annotator").is_in(busiest(own))).with_columns(
        pl.col("item", "value").rank("dense")
    )
    parts = own.partition_by("annotator", as_dict=True)
    return [
        pair
        for (name,), part in sorted(parts.items())
        for pair in _with(
            name,
            part.drop("annotator").join(own.filter(pl.col("annotator") > name), ["item", "question"]),
            questions,
        )
    ]


def _with(name: str, both: pl.DataFrame, questions: Sequence[str]) -> list[Pair]:
    """One annotator's pairs, from their answers beside each other person's."""
    same, key = pl.col("value") == pl.col("value_right"), ["annotator", "question"]
    mine, theirs = (
        both.group_by(*key, label=side).len().cast({"len": pl.Float64}) for side in ("value", "value_right")
    )
    alike = (
        mine.join(theirs, [*key, "label"])
        .group_by(key)
        .agg(alike=(pl.col("len") * pl.col("len_right")).sum())
    )
    chance = pl.col("alike").fill_null(0) / pl.col("len").cast(pl.Float64) ** 2
    figures = (
        both.group_by(key)
        .agg(pl.len(), raw=same.mean())
        .join(alike, key, how="left")
        .select(*key, "raw", kappa=pl.when(chance < 1).then((pl.col("raw") - chance) / (1 - chance)))
        .rows_by_key(key, unique=True)
    )
    rows = (
        both.group_by("annotator", "item")
        .agg(same.all())
        .group_by("annotator")
        .agg(pl.len(), pl.mean("value"))
    )
    found = []
    for other, items, row in rows.sort("annotator").iter_rows():
        shared = {
            question: figures[other, question] for question in questions if (other, question) in figures
        }
        raw, kappa = ({question: both[side] for question, both in shared.items()} for side in (0, 1))
        found.append(Pair((name, other), items, raw, kappa, sum(raw.values()) / len(raw), row))
    return found


def coincidences(counts: Counts, most: int) -> dict[tuple[str, str], float]:
    """Where one answer is the first label, the chance that another on that item is the second. For the
    `most` used labels."""
    table, others = counts.table, counts.sizes - 1
    totals = (others > 0) @ table
    used = np.sort(np.argsort(-totals, kind="stable")[: min(most, np.count_nonzero(totals))])
    table, weights = table[:, used], (others > 0) / np.maximum(others, 1)
    met = (table.T @ table.multiply(weights[:, None])).toarray() - np.diag(weights @ table)
    shares = np.maximum(met, 0) / totals[used, None]
    return {
        (counts.labels[used[a]], counts.labels[used[b]]): float(share)
        for (a, b), share in np.ndenumerate(shares)
    }
