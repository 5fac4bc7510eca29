"""The label of an item, for training and scoring, and which label is the positive one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from dissensus.core.annotations import Annotations
from dissensus.core.errors import DataError, UsageError, listing
from dissensus.core.question import Question, fold, number


@dataclass(frozen=True)
class Labels:
    frame: pl.DataFrame  # item, label, source (votes, reviewer, gold or assumed)
    ties: int  # items left out because their votes tie
    positive: str | None


def labels_of(
    data: Annotations, question: Question, rule: str | None = None, positive: str | None = None
) -> Labels:
    """Each item's verdict, or else its majority. Under `votes:T` votes alone decide: a share of
    T or more for the positive label makes the item positive."""
    threshold = _threshold(rule)
    votes = data.counted.filter(question=question.name).group_by("item", "value").len()
    leaders = votes.filter(pl.col("len") == pl.col("len").max().over("item"))
    verdicts = data.verdicts.filter(question=question.name).select("item", label="value", source="source")
    if threshold is not None:
        verdicts = verdicts.filter(source="assumed")  # nobody voted on these, so they stand
    verdicts = verdicts.filter(
        (pl.col("source") != "assumed") | ~pl.col("item").is_in(votes["item"].implode())
    )
    open_items = leaders.join(verdicts, on="item", how="anti")
    majority = open_items.filter(pl.col("item").is_unique()).select(
        "item", label="value", source=pl.lit("votes")
    )
    ties = open_items["item"].n_unique() - majority.height
    positive = positive_label(question, pl.concat([verdicts, majority])["label"], positive)
    if threshold is not None:
        if positive is None:
            raise DataError(
                f'--labels votes:T needs a question with two options, and "{question.name}" has '
                f"{listing(question.options)}. Leave it out to use the majority."
            )
        (negative,) = set(question.options) - {positive}
        share = pl.col("len").filter(pl.col("value") == positive).sum() / pl.col("len").sum()
        label = pl.when(share >= threshold - 1e-9).then(pl.lit(positive)).otherwise(pl.lit(negative))
        majority, ties = votes.group_by("item").agg(label=label).with_columns(source=pl.lit("votes")), 0
    return Labels(pl.concat([verdicts, majority]).sort("item"), ties, positive)


def positive_label(question: Question, labels: Iterable[str], given: str | None = None) -> str | None:
    """For a question with two options: the given one, or else yes, true or 1, or else the rarer."""
    if len(question.options) != 2:
        if given is not None:
            raise UsageError(
                f'--positive needs a question with two options, and "{question.name}" has '
                f"{listing(question.options)}."
            )
        return None
    if given is not None:
        return question.option(given, "--positive")
    counts = Counter(labels)
    return min(question.options, key=lambda o: (fold(o) not in ("yes", "true", "1"), counts[o], o))


def _threshold(rule: str | None) -> float | None:
    if rule in (None, "verdicts"):
        return None
    name, _, share = str(rule).partition(":")
    threshold = number(share)
    if name != "votes" or threshold is None or not 0 < threshold <= 1:
        raise UsageError(
            f'--labels is "{rule}". Give verdicts, or votes:T with a share above 0 and up to 1, such as votes:0.5.'
        )
    return threshold
