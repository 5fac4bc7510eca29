"""The plain checks on an annotator: one answer to everything, speed, and gold items."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import bdtr

from dissensus.core.annotations import Annotations
from dissensus.core.errors import clip
from dissensus.stats.likeness import Answers, ratio

FEWEST_ITEMS = 10
_CONSTANT = 0.98
_FAST = 1 / 3  # of the usual annotator's time
_PASS_MARK = 0.7


def constant(questions: Sequence[Answers]) -> dict[str, str]:
    """Those who gave one answer to nearly everything, on items where the others did not."""
    rows = []
    for answers in (answers for answers in questions if answers.people):
        counts, totals = answers.counts, answers.totals
        given = sparse.csr_array((np.ones(len(counts)), (counts.annotator, counts.label)))
        favourite, times = given.argmax(axis=1), given.max(axis=1).toarray().ravel()
        own = favourite[counts.annotator]
        peers = counts.sizes[counts.item] - 1
        others = ratio(counts.table[counts.item, own] - (counts.label == own), peers)
        shared = np.bincount(counts.annotator, peers > 0)
        elsewhere = ratio(np.bincount(counts.annotator, (1 - others) * (peers > 0)), shared)
        p = bdtr(np.minimum(totals - times, shared), shared.astype(int), elsewhere.clip(0, 1))
        label = pl.Series(counts.labels).gather(favourite)
        rows.append(
            pl.DataFrame(
                {"annotator": counts.annotators, "n": totals, "times": times, "p": p, "label": label}
            )
        )
    if not rows:
        return {}
    people = (
        pl.concat(rows)
        .group_by("annotator")
        .agg(pl.sum("n", "times"), pl.min("p"), pl.first("label"), pl.len())
    )
    found = people.filter(pl.col("times") >= _CONSTANT * pl.col("n"), pl.col("p") < 0.01)
    return {
        name: f"{times:,.0f} of {n:,} answers are "
        + (f'"{clip(label)}"' if asked == 1 else "the same for each question")
        for name, n, times, _, label, asked in found.iter_rows()
    }


def speeds(answers: pl.DataFrame) -> pl.DataFrame:
    """Each annotator's median `seconds` for an item, the `usual_seconds`, and whether they are `too fast`."""
    times = answers.drop_nulls(["annotator", "seconds"]).group_by("annotator", "item").agg(pl.max("seconds"))
    people = times.group_by("annotator").agg(pl.median("seconds"), pl.len())
    usual = pl.median("seconds")
    fast = (pl.col("seconds") < _FAST * usual) & (pl.col("len") >= FEWEST_ITEMS)
    return people.select("annotator", "seconds", usual_seconds=usual, too_fast=fast)


def gold_scores(data: Annotations) -> pl.DataFrame:
    """Each annotator's `gold` answers, how many were right, and whether that is `failed_gold`: under the pass
    mark, and by more than chance below the rest. A table's own verdicts serve where there is no gold."""
    gold = data.verdicts.filter(source="gold")
    key = gold if gold.height else data.verdicts.filter(source="reviewer")
    same = ("item", "annotator", "question", "round")
    hidden = data.answers.filter(status="gold").filter(pl.col("revision") == pl.max("revision").over(same))
    checked = (
        pl.concat([hidden, data.counted])
        .join(key, on=["item", "question"])
        .drop_nulls(["annotator", "value"])
    )
    people = checked.group_by("annotator").agg(
        gold=pl.len(), gold_right=(pl.col("value") == pl.col("value_right")).sum()
    )
    tried, right = people["gold"].to_numpy().astype(int), people["gold_right"].to_numpy().astype(int)
    rest = (right.sum() - right + 0.9) / (tried.sum() - tried + 1)
    return people.with_columns(failed_gold=(right < _PASS_MARK * tried) & (bdtr(right, tried, rest) < 0.01))
