import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from dissensus.stats.selection import bands, diversity, farthest_first, threshold_at, trusted_share


def units(rows):
    return np.array(rows, float) / np.linalg.norm(rows, axis=1, keepdims=True)


@given(st.lists(st.floats(0, 1), min_size=3, max_size=40, unique=True))
def test_bands_are_thirds_and_a_third_of_the_predictions_is_the_high_one(values):
    confidence = np.array(values)
    named = np.array(bands(confidence))
    high, medium, low = (confidence[named == band] for band in ("high", "medium", "low"))
    assert high.min() > medium.max() and medium.min() > low.max()
    assert np.ptp([len(high), len(medium), len(low)]) <= 1
    assert [threshold_at(confidence, n / 3) for n in (1, 2, 3)] == [high.min(), medium.min(), low.min()]


@pytest.mark.parametrize(
    ("precisions", "share"),
    [
        ([1, 1, 0.7], 1),
        ([1, 0.8, 0.5], 2 / 3),
        ([1, 0.7, 1], 1 / 3),
        ([1, None, 1], 1 / 3),
        ([0.8, 1, 1], 0.1),
        ([None, 1, 1], None),
    ],
)
def test_the_trusted_share_ends_where_precision_first_falls_below_the_goal(precisions, share):
    assert trusted_share(precisions, 0.9) == share


def test_farthest_first_passes_over_what_is_known_and_what_it_has_taken():
    vectors = units([[1, 0.1, 0], [0, 1, 0], [0.1, 1, 0], [0.2, 0, 1]])
    assert farthest_first(vectors, units([[1, 0, 0]]), 2) == [1, 3]
    assert sorted(farthest_first(units([[1, 0]] * 3), np.zeros((0, 2)), 5)) == [0, 1, 2]


def test_diversity_is_the_mean_cosine_distance():
    vectors = units(np.random.default_rng(0).normal(1, 1, (30, 5)))
    assert diversity(vectors) == pytest.approx(pdist(vectors, "cosine").mean())
