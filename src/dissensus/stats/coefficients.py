"""Coefficients of agreement. Each is 1 - observed disagreement / disagreement by chance, and they differ
in their idea of chance. docs/agreement.md has the formulas and their sources."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from dissensus.core.results import Figure
from dissensus.stats.counts import ANONYMOUS, Counts, Floats
from dissensus.stats.distances import Distance, row_sums
from dissensus.stats.intervals import NO_PAIRS, Estimate, share
from dissensus.stats.score_interval import Chance, ratio_interval

ONE_LABEL = "the items with two answers show only one label"


@dataclass(frozen=True)
class Observed:
    """What the coefficients need to know of each item."""

    items: pl.Series
    distance: Distance
    table: sparse.csr_array  # items x labels
    answers: Floats
    disagreement: Floats  # the mean distance between two of the item's answers

    @cached_property
    def paired(self) -> Floats:
        return (self.answers > 1).astype(float)

    @cached_property
    def units(self) -> Floats:
        """Each item's row sum: its answers or, for spans, its answers times its characters."""
        return np.maximum(row_sums(self.table, self.table.data), 1)

    def shares(self, weights: Floats) -> Floats:
        """Each label's share of the answers, with each item's answers together given its weight."""
        totals = (weights / self.units) @ self.table
        return np.asarray(totals / totals.sum())

    def means(self, scores: Floats) -> Floats:
        """Each item's mean score, given a score for each label."""
        return np.asarray(self.table @ scores / self.units)

    @cached_property
    def obstacle(self) -> str | None:
        """Why chance cannot be corrected for, if it cannot."""
        if not self.paired.any():
            return NO_PAIRS
        used = np.flatnonzero(self.paired @ self.table)
        return None if self.distance.between(used[:1], used).any() else ONE_LABEL


def observe(counts: Counts, distance: Distance) -> Observed:
    table, r = counts.table, counts.sizes.astype(float)
    within = row_sums(table, table.data * distance.apart(table)) / np.maximum(r * (r - 1), 1)
    return Observed(counts.items, distance, table, r, np.where(np.diff(table.indptr) > 1, within, 0))


def pairwise(seen: Observed) -> Estimate:
    """The chance that two answers to an item agree."""
    return share(seen.items, seen.paired - seen.disagreement, seen.paired)


def unanimous(seen: Observed) -> Estimate:
    """The share of items on which all answers agree."""
    return share(seen.items, seen.paired * (seen.disagreement == 0), seen.paired)


def alpha(seen: Observed) -> Estimate:
    """Krippendorff's alpha: chance is two answers drawn without replacement from all pairable ones."""
    if reason := seen.obstacle:
        return Estimate.undefined(reason)
    weights = seen.units * seen.paired
    shares = seen.shares(weights)
    scores = seen.distance.from_all(shares) * weights.sum() / (weights.sum() - 1)
    return _against_scores(seen, weights, weights, shares, scores)


def fleiss_kappa(seen: Observed, *, singles: bool = True) -> Estimate:
    """Fleiss' kappa in Gwet's general form, where single answers count towards chance. Without them, and
    with two annotators, it is Scott's pi."""
    if reason := seen.obstacle:
        return Estimate.undefined(reason)
    weights = np.sign(seen.answers) if singles else seen.paired
    shares = seen.shares(weights)
    return _against_scores(seen, seen.paired, weights, shares, seen.distance.from_all(shares))


def gwet_ac(seen: Observed) -> Estimate:
    """Gwet's AC1 or, with a graded distance, AC2: chance agreement is highest when labels are even."""
    q = seen.table.shape[1]
    if not seen.paired.any() or not seen.distance.between(np.arange(1), np.arange(q)).any():
        return Estimate.undefined(ONE_LABEL if seen.paired.any() else NO_PAIRS)
    weights = np.sign(seen.answers)
    shares = seen.shares(weights)
    likeness = (q**2 - seen.distance.from_all(np.ones(q)).sum()) / (q * (q - 1))
    return _against_scores(seen, seen.paired, weights, shares, 1 - likeness * (1 - shares))


def cohen_kappa(seen: Observed, counts: Counts) -> Estimate:
    """Cohen's kappa and, with more annotators, Conger's: chance is two answers by different people, so
    that each keeps their own leaning."""
    if reason := seen.obstacle:
        return Estimate.undefined(reason)
    if not seen.paired.all():
        counts = counts.only((seen.answers > 1)[counts.item])
    if counts.annotator.min() in (ANONYMOUS, counts.annotator.max()):
        return Estimate.undefined("it needs to know which of two or more annotators gave each answer")
    weights = seen.paired / seen.units / seen.paired.sum()  # of each of an item's answers
    # A cell is an annotator and a label. Where cells are many, only those in use are kept.
    people, q = len(counts.annotators), len(counts.labels)
    cell = counts.annotator * np.int64(q)
    cell += counts.label
    cells, cell = (
        (np.arange(people * q), cell) if people * q <= len(cell) else np.unique(cell, return_inverse=True)
    )
    who, label = np.divmod(cells, q)
    own = sparse.csr_array(
        (np.bincount(cell, np.repeat(weights, counts.sizes), len(cells)), (who, label)), (people, q)
    )
    shares = own.sum(axis=0)
    scores = seen.distance.from_all(shares)
    apart, others = scores[label] - seen.distance.apart(own), 1 - own.sum(axis=1)[who]
    pairs = own.data @ others
    expected = own.data @ apart / pairs
    effects = sparse.csr_array(
        ((apart - expected * others).take(cell), counts.label, counts.starts), seen.table.shape
    )
    pulls = 2 * weights * (effects @ np.ones(effects.shape[1])) / pairs
    return _corrected(seen, seen.paired, Chance(expected, pulls, seen.paired, shares, scores))


def _against_scores(
    seen: Observed, weights: Floats, chance: Floats, shares: Floats, scores: Floats
) -> Estimate:
    """Where disagreement by chance is the mean of a score for each label, over items weighted by `chance`."""
    expected = float(shares @ scores)
    pulls = 2 * chance / chance.sum() * (seen.means(scores) - expected)
    return _corrected(seen, weights, Chance(expected, pulls, chance, shares, scores))


def _corrected(seen: Observed, weights: Floats, chance: Chance) -> Estimate:
    weights = weights / weights.sum()
    ratio = float(weights @ seen.disagreement / chance.disagreement)
    observed = weights * (seen.disagreement / chance.disagreement - ratio)
    least, most = ratio_interval(ratio, observed, weights, seen.answers, seen.distance, chance)
    pulls = ratio * chance.pulls / chance.disagreement - observed
    # Gwet's standard error. With two answers on every item it is that of the contingency table.
    terms = pulls + (1 - ratio) * (weights - chance.weights / chance.weights.sum())
    n, square = np.count_nonzero(chance.weights), (seen.answers[chance.weights > 0] == 2).all()
    error = math.sqrt(terms @ terms * (1 if square else n / (n - 1))) if n > 1 else None
    return Estimate(
        Figure(1 - ratio, 1 - most, 1 - least), seen.items, pulls, int(np.count_nonzero(weights)), error
    )
