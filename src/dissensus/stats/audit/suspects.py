"""The labels most worth a second look: those with the least support from reliable people and from a model."""

import numpy as np
import polars as pl

from dissensus.core.question import Question
from dissensus.stats.counts import Counts, Floats
from dissensus.stats.diagnosis.camps import answer_camps
from dissensus.stats.likeness import members, ratio

_LIKE_OTHERS = 10  # answers of the label's usual reliability that each annotator starts with
_MODEL_VOTES = 2  # the people that a model's prediction is worth


def suspects(
    counts: Counts, question: Question, camps: list[list[str]], predictions: pl.DataFrame | None = None
) -> pl.DataFrame:
    """`item, label, votes, answers, annotators, doubt` for each label that somebody gave, and whether
    another person or the model `disputed` it. Predictions are `item, label, confidence`, a row for each label."""
    holds, labels = members(counts, question)
    given = holds[counts.label].tocoo()
    answer, label, item = given.row, given.col, counts.item[given.row]
    cells, cell = np.unique(item.astype(np.int64) * len(labels) + label, return_inverse=True)
    items, votes, peers = cells // max(len(labels), 1), np.bincount(cell), counts.sizes[item] - 1
    # An annotator is reliable on a label as far as the others give it when they do.
    backed = ratio(votes[cell] - 1.0, peers)
    usual = (np.bincount(label, backed) + 0.5) / (np.bincount(label, peers > 0) + 1)
    own = np.unique(
        (counts.annotator[answer] + 1).astype(np.int64) * len(labels) + label, return_inverse=True
    )[1]
    reliability = (np.bincount(own, backed)[own] + _LIKE_OTHERS * usual[label]) / (
        np.bincount(own, peers > 0)[own] + _LIKE_OTHERS
    )
    weight = reliability / np.bincount(answer)[answer]  # whoever gives two labels is less sure of each

    def support(kept: Floats) -> Floats:
        """Each label's weighted share of its item's kept answers, an empty answer having the mean weight."""
        weights = np.bincount(answer, weight, len(counts))
        weights[weights == 0] = weight.mean() if len(weight) else 0
        total = np.bincount(counts.item, weights * kept, len(counts.items))
        return ratio(np.bincount(cell, weight * kept[answer]), total[items])

    share = support(np.ones(len(counts)))
    camp = answer_camps(counts, camps)
    for place in range(len(camps)):  # a label that a camp stands behind is a view, and no slip
        kept = (camp == place) * 1.0
        share = np.maximum(share, support(kept) * (np.bincount(cell, kept[answer]) > 1))
    names = pl.concat([counts.annotators, pl.Series([None], dtype=pl.String)]).gather(
        counts.annotator[answer]
    )
    people = (
        pl.DataFrame({"cell": cell, "name": names})
        .group_by("cell")
        .agg(pl.col("name").drop_nulls())
        .sort("cell")
    )
    frame = pl.DataFrame(
        {
            "item": counts.items.gather(items),
            "label": pl.Series(labels, dtype=pl.String).gather(cells % max(len(labels), 1)),
            "votes": votes,
            "answers": counts.sizes[items],
            "annotators": people["name"],
            "doubt": 1 - share,
        }
    )
    disputed = pl.col("votes") < pl.col("answers")
    if predictions is None:
        return frame.with_columns(pl.col("doubt").round(9), disputed=disputed)
    frame = frame.join(_chances(frame, predictions, question, len(labels)), on=["item", "label"], how="left")
    n, model = pl.col("answers"), pl.col("model")
    doubt = (pl.col("doubt") * n + (1 - model) * _MODEL_VOTES) / (n + _MODEL_VOTES)
    return frame.with_columns(
        doubt=pl.coalesce(doubt, "doubt").round(9), disputed=disputed | (model < 0.5)
    ).drop("model")


def _chances(frame: pl.DataFrame, predictions: pl.DataFrame, question: Question, labels: int) -> pl.DataFrame:
    """The `model`'s probability of each given label. What it leaves over is spread over those it does not name."""
    left = (1 - pl.sum("confidence")).clip(0) / (labels - pl.len().cast(pl.Int64)).clip(1)
    rest = predictions.group_by("item").agg(
        rest=1 - pl.mean("confidence") if question.kind == "multi" else left
    )
    return (
        frame.join(rest, on="item")
        .join(predictions, on=["item", "label"], how="left")
        .select("item", "label", model=pl.coalesce("confidence", "rest"))
    )


def average_precision(doubt: Floats, wrong: Floats) -> float:
    """The mean precision at each wrong label down the queue. Labels of equal doubt are reached together."""
    level = np.unique(-doubt, return_inverse=True)[1]
    found = np.bincount(level, wrong)
    return float(found @ (found.cumsum() / np.bincount(level).cumsum()) / found.sum())
