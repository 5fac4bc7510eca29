"""Coefficients of agreement. Each is 1 - observed disagreement / disagreement by chance, and they differ
in their idea of chance. docs/agreement.md has the formulas and their sources."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.polynomial import Polynomial
from scipy import sparse

from dissensus.core.results import Figure
from dissensus.stats.counts import ANONYMOUS, Counts, Floats, Mask
from dissensus.stats.distances import Distance, row_sums
from dissensus.stats.intervals import NO_PAIRS, Estimate, Z, farthest, share

GU, LAM = 0.9, 0.6
ONE_LABEL = "the items with two answers show only one label"


@dataclass(frozen=True)
class Observed:
    """What the coefficients need to know of each item."""

    items: pl.Series
    distance: Distance
    table: sparse.csr_array  # items x labels
    answers: Floats
    disagreement: Floats  # the mean distance between two of the item's answers

    @property
    def paired(self) -> Floats:
        return (self.answers > 1) * 1.0

    def shares(self, weights: Floats) -> Floats:
        """Each label's share of the answers, with each item's answers together given its weight."""
        totals = (weights / np.maximum(self.table.sum(axis=1), 1)) @ self.table
        return np.asarray(totals / totals.sum())

    def means(self, scores: Floats) -> Floats:
        """Each item's mean score, given a score for each label."""
        return np.asarray(self.table @ scores / np.maximum(self.table.sum(axis=1), 1))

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
    if reason := seen.obstacle():
        return Estimate.undefined(reason)
    weights = seen.table.sum(axis=1) * seen.paired
    shares = seen.shares(weights)
    scores = seen.distance.from_all(shares) * weights.sum() / (weights.sum() - 1)
    return _against_scores(seen, weights, weights, shares, scores)


def fleiss_kappa(seen: Observed, *, singles: bool = True) -> Estimate:
    """Fleiss' kappa in Gwet's general form, where single answers count towards chance. Without them, and
    with two annotators, it is Scott's pi."""
    if reason := seen.obstacle():
        return Estimate.undefined(reason)
    weights = (seen.answers > 0) * 1.0 if singles else seen.paired
    shares = seen.shares(weights)
    return _against_scores(seen, seen.paired, weights, shares, seen.distance.from_all(shares))


def gwet_ac(seen: Observed) -> Estimate:
    """Gwet's AC1 or, with a graded distance, AC2: chance agreement is highest when labels are even."""
    q = seen.table.shape[1]
    if not seen.paired.any() or not seen.distance.between(np.arange(1), np.arange(q)).any():
        return Estimate.undefined(ONE_LABEL if seen.paired.any() else NO_PAIRS)
    weights = (seen.answers > 0) * 1.0
    shares = seen.shares(weights)
    likeness = (q**2 - seen.distance.from_all(np.ones(q)).sum()) / (q * (q - 1))
    return _against_scores(seen, seen.paired, weights, shares, 1 - likeness * (1 - shares))


def cohen_kappa(seen: Observed, counts: Counts) -> Estimate:
    """Cohen's kappa and, with more annotators, Conger's: chance is two answers by different people, so
    that each keeps their own leaning."""
    if reason := seen.obstacle():
        return Estimate.undefined(reason)
    weight = (seen.paired / np.maximum(seen.answers, 1) / seen.paired.sum())[counts.item]
    if not weight.all():
        counts, weight = counts.only(weight > 0), weight[weight > 0]
    if (counts.annotator == ANONYMOUS).any() or not np.ptp(counts.annotator):
        return Estimate.undefined("it needs to know which of two or more annotators gave each answer")
    own = sparse.csr_array(
        (weight, (counts.annotator, counts.label)), (len(counts.annotators), len(counts.labels))
    )
    shares, others = own.sum(axis=0), 1 - own.sum(axis=1)
    scores = seen.distance.from_all(shares)
    # For each annotator and label: the distance to everyone else's answers.
    own.data = scores[own.indices] - seen.distance.apart(own)
    apart, others = weight * own[counts.annotator, counts.label], weight * others[counts.annotator]
    expected = apart.sum() / others.sum()
    pulls = 2 * np.bincount(counts.item, apart - expected * others, len(seen.items)) / others.sum()
    return _corrected(seen, seen.paired, _Chance(expected, pulls, seen.paired, shares, scores))


@dataclass(frozen=True)
class _Chance:
    disagreement: float
    pulls: Floats  # on it, by each item
    weights: Floats  # of the items in it
    shares: Floats  # of the labels
    scores: Floats  # what an answer with each label adds to it


def _against_scores(
    seen: Observed, weights: Floats, chance: Floats, shares: Floats, scores: Floats
) -> Estimate:
    """Where disagreement by chance is the mean of a score for each label, over items weighted by `chance`."""
    expected = float(shares @ scores)
    pulls = 2 * chance / chance.sum() * (seen.means(scores) - expected)
    return _corrected(seen, weights, _Chance(expected, pulls, chance, shares, scores))


def _corrected(seen: Observed, weights: Floats, chance: _Chance) -> Estimate:
    weights = weights / weights.sum()
    ratio = float(weights @ seen.disagreement / chance.disagreement)
    above = weights * (seen.disagreement / chance.disagreement - ratio)
    below = chance.pulls / chance.disagreement
    pulls = ratio * below - above
    least, most = _ratio_interval(
        ratio, above, below, 1 / float(weights @ weights), _spreads(seen, weights, chance)
    )
    # Gwet's standard error, which for two answers on every item is that of the contingency table.
    n, terms = (
        np.count_nonzero(chance.weights),
        pulls + (1 - ratio) * (weights - chance.weights / chance.weights.sum()),
    )
    square = np.isin(seen.answers, (0, 2)).all()
    error = math.sqrt(terms @ terms * (1 if square else n / (n - 1))) if n > 1 else None
    return Estimate(
        Figure(1 - ratio, 1 - most, 1 - least), seen.items, pulls, int(np.count_nonzero(weights)), error
    )


@dataclass(frozen=True)
class _Spreads:
    """Mean squares of an item's `disagreement - ratio x its part in chance`, for two kinds of item that have
    the sample's label shares: those answered with one voice, and those answered at random."""

    unanimous: Polynomial
    random: Polynomial
    random_ratio: float


def _spreads(seen: Observed, weights: Floats, chance: _Chance) -> _Spreads:
    shares = chance.shares
    if np.count_nonzero(shares) == 1:  # the limit as the other labels grow rare
        shares = (shares + 1e-9) / (shares + 1e-9).sum()
    apart = seen.distance.from_all(shares)
    mean, unit = shares @ apart, shares @ chance.scores
    own, score = (apart - mean) / unit, (chance.scores - unit) / unit
    # What a pair of labels adds beyond its two members. Of very many labels, a spaced choice will do.
    some = np.flatnonzero(shares)[:: np.count_nonzero(shares) // 500 + 1]
    left = (seen.distance.between(some[:, None], some) - apart[some, None] - apart[some] + mean) / unit
    joint = shares[some] @ left**2 @ shares[some] / shares[some].sum() ** 2
    r = np.maximum(seen.answers, 2)
    members = Polynomial([shares @ own**2, -2 * shares @ (own * score), shares @ score**2])
    random = (
        Polynomial([mean / unit, -1]) ** 2
        + weights @ (4 / r) * members
        + weights @ (2 / (r * (r - 1))) * joint
    )
    return _Spreads(Polynomial([0, 0, 1 + 4 * shares @ score**2]), random, mean / unit)


def _ratio_interval(
    ratio: float, above: Floats, below: Floats, size: float, spreads: _Spreads
) -> tuple[float, float]:
    """A score interval for observed / chance disagreement. The variance at a candidate is that of the sample
    with as many unanimous or random items mixed in as would make the candidate true."""
    sample = (
        size * Polynomial([above @ above, -2 * above @ below, below @ below]) + Polynomial([ratio, -1]) ** 2
    )

    def fits_under(x: Floats) -> Mask:
        mix = GU * (1 - x / max(ratio, 1e-12))
        return np.asarray(
            size * (x - ratio) ** 2 <= Z**2 * ((1 - mix) * sample(x) + mix * spreads.unanimous(x))
        )

    def fits_over(x: Floats) -> Mask:
        mix = np.minimum((x - ratio) / max(spreads.random_ratio - ratio, 1e-12), 1)
        added = mix * (spreads.random(x) - sample(x))
        traded = (x - ratio) / spreads.random_ratio * (spreads.random(x) - spreads.unanimous(x))
        return np.asarray(
            size * (x - ratio) ** 2
            <= Z**2 * (sample(x) + np.maximum(traded, LAM * added + (1 - LAM) * traded))
        )

    return farthest(fits_under, ratio, 0), farthest(fits_over, ratio, max(2, ratio))
