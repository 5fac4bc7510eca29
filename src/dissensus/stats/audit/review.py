"""How often the majority was wrong, going by reviewers' verdicts or by a checked random sample."""

from dataclasses import dataclass

import polars as pl

from dissensus.core.results import Figure
from dissensus.stats.counts import Counts
from dissensus.stats.intervals import wilson


@dataclass(frozen=True)
class Overruled:
    votes: int  # for the majority's label
    answers: int
    items: int
    overruled: int
    share: Figure


@dataclass(frozen=True)
class Review:
    items: int  # with a verdict and a majority
    overruled: int
    share: Figure
    ties: int  # items with a verdict whose votes tie, which nothing can overrule
    by_votes: list[Overruled]


def majorities(counts: Counts) -> pl.DataFrame:
    """`item, label, votes, answers, tie`, with the first of the labels that tie."""
    table = counts.table.tocoo()
    votes = pl.DataFrame({"item": table.row, "label": table.col, "votes": table.data.astype(int)})
    leads = pl.col("votes") == pl.max("votes")
    top = votes.group_by("item").agg(
        pl.col("label").filter(leads).min(), pl.max("votes"), answers=pl.sum("votes"), tie=leads.sum() > 1
    )
    return top.with_columns(
        item=counts.items.gather(top["item"]), label=pl.Series(counts.labels).gather(top["label"])
    ).sort("item")


def review(counts: Counts, verdicts: pl.DataFrame) -> Review | None:
    """The majorities against verdicts, which are `item, value`. None where they share no item."""
    if verdicts.is_empty():
        return None
    judged = majorities(counts).join(verdicts.select("item", "value").drop_nulls(), on="item")
    if judged.is_empty():
        return None
    groups = (
        judged.filter(tie=False)
        .group_by("votes", "answers")
        .agg(pl.len(), (pl.col("label") != pl.col("value")).sum())
        .sort("answers", "votes")
    )
    rows = [
        Overruled(votes, of, n, wrong, wilson(wrong / n, n)) for votes, of, n, wrong in groups.iter_rows()
    ]
    items, overruled = sum(row.items for row in rows), sum(row.overruled for row in rows)
    share = (
        wilson(overruled / items, items) if items else Figure.undefined("the votes tie on every judged item")
    )
    return Review(items, overruled, share, judged.height - items, rows)
