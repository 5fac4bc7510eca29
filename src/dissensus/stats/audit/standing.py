"""How each annotator agrees with their peers, beside how those peers agree with each other."""

import numpy as np
import polars as pl

from dissensus.stats.counts import Codes
from dissensus.stats.diagnosis.camps import NO_CAMP
from dissensus.stats.likeness import Answers, means, ratio, squares, sums


def compared(answers: Answers, camp: Codes) -> pl.DataFrame:
    """A row for each answer that has peers: the annotator's camp or, for someone in none, everyone.
    So a view that others share never counts against a person."""
    counts = answers.counts
    columns = _within(answers, np.zeros(answers.people, np.int32))
    if (camp != NO_CAMP).any():
        placed, in_camp = camp[counts.annotator] != NO_CAMP, _within(answers, camp + 1)
        columns = {name: np.where(placed, in_camp[name], column) for name, column in columns.items()}
    frame = pl.DataFrame({"annotator": counts.annotator, "item": counts.item, **columns}).filter(
        pl.col("peers") > 0
    )
    return frame.with_columns(
        counts.annotators.gather(frame["annotator"]), counts.items.gather(frame["item"])
    )


def standings(comparisons: pl.DataFrame) -> pl.DataFrame:
    """For each annotator, over all questions: `agreement` and `usual`; `care`, their agreement beyond
    chance as a share of their peers' or of a good annotator's, whichever is kinder; and `z`, their
    shortfall in standard errors, with items as the sample."""
    figures = pl.col("agreement", "usual", "chance", "usual_chance")
    short = pl.col("usual") - pl.col("agreement")
    items = comparisons.group_by("annotator", "item").agg(
        figures.sum(), pl.max("peers", "partner"), n=pl.len()
    )
    people = items.group_by("annotator").agg(
        figures.sum() / pl.sum("n"),
        short=short.mean(),
        variance=short.var().fill_null(0),
        items=pl.len(),
        # Of two people who only ever meet each other, nobody can say which is wrong.
        judged=(pl.max("peers") > 1) | (pl.col("partner").n_unique() > 1),
    )
    # Someone's own variance is too small if they happen never to differ, and the crowd's if they often do.
    variance = (pl.col("variance") + (pl.col("variance") * pl.col("items")).sum() / pl.sum("items")) / 2
    room = pl.col("usual") - pl.col("usual_chance")
    beyond = pl.col("agreement") - pl.col("chance")
    kappa = beyond / (1 - pl.col("chance") + 1e-9)
    care = pl.max_horizontal(beyond / room, kappa / kappa.quantile(0.75, "linear").clip(1e-9))
    return people.select(
        "annotator",
        "agreement",
        "usual",
        care=pl.when(room > 1e-9, "judged").then(care),
        z=pl.col("short") / ((variance + 1e-9) / pl.col("items")).sqrt(),
    )


def _within(answers: Answers, group: Codes) -> dict[str, np.ndarray]:
    """For each answer: its `agreement` with the peers on its item, and the `usual` agreement of two of
    them; and the same two by chance, that is, on different items."""
    counts, rows, groups = answers.counts, answers.rows, int(group.max(initial=0)) + 1
    own = group[counts.annotator]
    stratum, strata = counts.item * groups + own, len(counts.items) * groups
    totals = sums(stratum, strata) @ rows
    peers = np.bincount(stratum)[stratum] - 1
    together = rows.multiply(totals[stratum]).sum(axis=1) - 1
    among_peers = squares(totals)[stratum] - 2 * together - 1 - peers
    agreement, lone = ratio(together, peers), peers == 1
    # With one peer on an item, the standard is that of the group's other such items.
    pairs = ratio(np.bincount(own, agreement * lone, groups), np.bincount(own, lone, groups))
    habits = means(own, groups) @ rows
    names = counts.annotators.hash().to_numpy().astype(np.uint32).astype(float)[counts.annotator]
    return {
        "peers": peers,
        "partner": np.bincount(stratum, names)[stratum] - names,
        "agreement": agreement,
        "usual": np.where(lone, pairs[own], ratio(among_peers, peers * (peers - 1.0))),
        "chance": answers.habits.multiply(habits[group]).sum(axis=1)[counts.annotator],
        "usual_chance": squares(habits)[own],
    }
