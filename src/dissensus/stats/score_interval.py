"""The interval of a chance-corrected coefficient, worked out for its ratio of observed to chance disagreement.

A candidate ratio x fits when the mean over items of `disagreement - x * part in chance` lies within
1.96 standard errors of zero. The variance is that of the sample, with as many items mixed in as would
make x true: items answered with one voice for a smaller x, and items answered at random for a larger.
Both kinds have the sample's label shares, and their variances have closed forms. For a plain share
this construction gives Wilson's interval. benchmarks/coverage.py measures how well it does.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dissensus.stats.counts import Floats, Mask
from dissensus.stats.distances import Distance
from dissensus.stats.intervals import Z

_UNANIMOUS_MIX = 0.95  # at 1, a single disagreement rules out too much, as in Wilson's interval


@dataclass(frozen=True)
class Chance:
    """A coefficient's disagreement by chance, and what it was made from."""

    disagreement: float
    pulls: Floats  # on it, by each item
    weights: Floats  # of the items in it
    shares: Floats  # of the labels
    scores: Floats  # what an answer with each label adds to it


def ratio_interval(
    ratio: float, pulls: Floats, weights: Floats, answers: Floats, distance: Distance, chance: Chance
) -> tuple[float, float]:
    """`pulls` are the items' pulls on observed disagreement, in units of chance. `weights` sum to 1."""
    size, below = 1 / (weights @ weights), chance.pulls / chance.disagreement
    own = _quadratic(size * pulls @ pulls, size * pulls @ below, size * below @ below)
    by_size = np.bincount(answers.astype(int), weights).astype(float)
    random_ratio, unanimous, random = _made_up_items(distance, chance, by_size)

    def fits_under(x: Floats) -> Mask:
        gap, mix = (x - ratio) ** 2, _UNANIMOUS_MIX * (1 - x / max(ratio, 1e-12))
        return size * gap <= Z**2 * ((1 - mix) * (own(x) + gap) + mix * unanimous(x))

    def fits_over(x: Floats) -> Mask:
        # Either random items are added, or they replace unanimous ones; the larger variance counts.
        # Adding is taken on a log scale and from halfway, or one item with a rare label would rule it.
        gap, mix = (x - ratio) ** 2, np.minimum((x - ratio) / max(random_ratio - ratio, 1e-12), 1)
        added = (own((x + ratio) / 2) + gap) ** (1 - mix) * random(x) ** mix
        replaced = own(x) + gap + (x - ratio) / random_ratio * (random(x) - unanimous(x))
        return np.asarray(size * gap <= Z**2 * np.maximum(added, replaced))

    return _farthest(fits_under, ratio, 0), _farthest(fits_over, ratio, max(2, ratio))


Curve = Callable[[Floats], Floats]


def _quadratic(aa: float | Floats, ab: float | Floats, bb: float | Floats) -> Curve:
    """The mean square of a - x * b, from the mean products of a and b."""
    return lambda x: np.maximum(aa - 2 * ab * x + bb * x**2, 0)


def _made_up_items(distance: Distance, chance: Chance, weights: Floats) -> tuple[float, Curve, Curve]:
    """The ratio of random items, and the mean squares of unanimous and of random ones (Hoeffding's
    decomposition of a mean over pairs). `weights` are those of the items with 0, 1, 2... answers."""
    shares, r = chance.shares, np.maximum(np.arange(len(weights)), 2)
    if np.count_nonzero(shares) == 1:  # the limit as the other labels grow rare
        shares = (shares + 1e-9) / (shares + 1e-9).sum()
    apart = distance.from_all(shares)
    mean, unit = shares @ apart, shares @ chance.scores
    a, b = (apart - mean) / unit, (chance.scores - unit) / unit
    some = np.flatnonzero(shares)[:: np.count_nonzero(shares) // 500 + 1]  # of very many labels, 500 will do
    joint = (distance.between(some[:, None], some) - apart[some, None] - apart[some] + mean) / unit
    by_pairs = (
        weights @ (2 / (r * (r - 1))) * (shares[some] @ joint**2 @ shares[some]) / shares[some].sum() ** 2
    )
    by_answers, level = weights @ (4 / r) * shares, mean / unit
    random = _quadratic(
        level**2 + by_answers @ a**2 + by_pairs, level + by_answers @ (a * b), 1 + by_answers @ b**2
    )
    return float(level), _quadratic(0, 0, 1 + 4 * shares @ b**2), random


def _farthest(fits: Callable[[Floats], Mask], start: float, limit: float) -> float:
    """The candidate that fits and lies farthest from `start` on the way to `limit`, on ever finer grids."""
    steps = np.arange(257) / 256
    for _ in range(5):
        grid = start + steps * (limit - start)
        last = np.flatnonzero(fits(grid)).max(initial=0)
        start, limit = float(grid[last]), float(grid[min(last + 1, 256)])
    return start
