"""A quick look at the intervals' coverage. benchmarks/coverage.py has the whole grid."""

import numpy as np
import polars as pl
import pytest

from dissensus.stats import coefficients as of
from dissensus.stats.counts import Counts
from dissensus.stats.distances import NOMINAL
from dissensus.stats.intervals import change

RUNS, LEVEL = 500, 0.6


def simulated(rng, truth, rare, level=LEVEL, people=3):
    """Annotators who know the truth with probability sqrt(level), and else guess from its shares."""
    shape = (len(truth), people)
    labels = np.where(rng.random(shape) < level**0.5, truth[:, None], rng.random(shape) < rare)
    codes = (codes.ravel().astype(np.int32) for codes in (*np.indices(shape), labels))
    return Counts(pl.Series(np.arange(shape[0])), pl.Series(np.arange(people)), ("no", "yes"), *codes)


def coverage(figures, truth):
    return np.mean([figure.low <= truth <= figure.high for figure in figures if figure.value is not None])


@pytest.mark.parametrize("items", [30, 1000])
@pytest.mark.parametrize("rare", [0.5, 0.1])
def test_intervals_cover_the_truth(items, rare):
    rng, found = np.random.default_rng(0), []
    for _ in range(RUNS):
        counts = simulated(rng, rng.random(items) < rare, rare)
        seen = of.observe(counts, NOMINAL)
        found.append(
            [
                e.figure
                for e in (of.alpha(seen), of.cohen_kappa(seen, counts), of.gwet_ac(seen), of.pairwise(seen))
            ]
        )
    chance = 2 * rare * (1 - rare)
    truths = LEVEL, LEVEL, 1 - (1 - LEVEL) * chance / (1 - chance), 1 - (1 - LEVEL) * chance
    for figures, truth in zip(zip(*found, strict=True), truths, strict=True):
        assert 0.92 <= coverage(figures, truth) <= 0.98


def test_the_interval_of_a_paired_change_covers_the_truth():
    rng, changes = np.random.default_rng(0), []
    for _ in range(RUNS):
        truth = rng.random(100) < 0.2
        before, after = (
            of.alpha(of.observe(simulated(rng, truth, 0.2, level), NOMINAL)) for level in (0.4, 0.6)
        )
        changes.append(change(before, after))
    assert 0.92 <= coverage([found.change for found in changes], 0.2) <= 0.98
    assert all((found.p < 0.05) == (not found.change.low <= 0 <= found.change.high) for found in changes)
