import numpy as np
import pytest
from scipy.special import expit

from dissensus.stats.ppi import corrected_share


def cases(n, others):
    i = np.arange(n + others)
    y = (i * 7 % 10 < 3) * 1.0
    f = np.clip(0.45 * y + (i * 37 % 101) / 101 * 0.7 - 0.05, 0, 1)
    return y[:n], f[:n], f[n:]


# From ppi_mean_pointestimate and ppi_mean_ci of the authors' ppi-python 0.2.3.
@pytest.mark.parametrize(
    ("sizes", "value", "width"),
    [((300, 5000), 0.3007305941, 0.0755113), ((2000, 3000), 0.3000461974, 0.0334415)],
)
def test_agrees_with_the_authors_code(sizes, value, width):
    share = corrected_share(*cases(*sizes), whole=False).share
    assert share.value == pytest.approx(value, abs=1e-9)
    assert share.high - share.low == pytest.approx(width, rel=0.01)


@pytest.mark.parametrize(
    ("rate", "n", "whole"),
    [(0.3, 200, True), (0.3, 200, False), (0.3, 30, True), (0.05, 100, True), (0.3, 700, True)],
)
def test_covers_the_truth_with_a_biased_model_and_is_narrower(rate, n, whole):
    rng, runs = np.random.default_rng(0), []
    for _ in range(600):
        y = (rng.random(1000) < rate) * 1.0
        f = expit(4.5 * (y - 0.5) + 1.5 * rng.normal(size=1000) + 1.5)
        share, alone, _ = corrected_share(y[:n], f[:n], f[n:], whole)
        truth = y.mean() if whole else rate
        runs.append(
            (
                share.low <= truth <= share.high,
                share.high - share.low,
                alone.high - alone.low,
                f.mean() - truth,
            )
        )
    covers, width, alone, bias = np.mean(runs, axis=0)
    assert bias > 0.15
    assert 0.92 <= covers <= 0.98
    assert width < 0.95 * alone


def test_a_useless_model_gets_no_weight_and_a_timid_one_loses_none():
    y, f, others = cases(300, 5000)
    for predicted, rest in ((1 - f, 1 - others), (0 * f + 0.9, 0 * others + 0.9)):
        found = corrected_share(y, predicted, rest, whole=True)
        assert (found.share, found.weight) == (found.labels_alone, 0)
    timid = corrected_share(y, 0.5 + f / 100, 0.5 + others / 100, whole=True).share
    assert timid.low == pytest.approx(corrected_share(y, f, others, whole=True).share.low)


def test_a_perfect_model_or_a_label_never_seen_still_leaves_doubt():
    y = np.tile([0.0, 1.0], 500)
    share = corrected_share(y[:50], y[:50], y[50:], whole=True).share
    assert share.low < 0.49 < 0.51 < share.high
    assert corrected_share(0 * y[:50], y[:50], y[50:], whole=True).share.high > 0.05


def test_few_labels_give_a_reason_unless_they_are_all_there_is():
    y = np.array([1.0, 0, 0, 0])
    assert "has 4" in corrected_share(y, y, y, whole=True).share.reason
    assert corrected_share(y, y, y[:0], whole=True).share.high == 0.25
