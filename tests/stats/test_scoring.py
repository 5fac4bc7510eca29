import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from dissensus.stats.scoring import cross_entropy, label_scores


@given(st.integers(0, 1000), st.integers(2, 4))
def test_scores_agree_with_scikit_learn(seed, options):
    rng = np.random.default_rng(seed)
    truth, chances = rng.integers(options, size=30), rng.dirichlet(np.ones(options), 30)
    said, groups = chances.argmax(1), np.zeros(30, int)
    scores = label_scores(np.eye(options)[truth], said, groups, 1, seed)
    assert scores["accuracy"].value == pytest.approx(metrics.accuracy_score(truth, said))
    assert scores["macro_f1"].value == pytest.approx(metrics.f1_score(truth, said, average="macro"))
    for name in ("precision", "recall", "f1"):
        expected = getattr(metrics, f"{name}_score")(truth == 1, said == 1, zero_division=0)
        assert (scores[name].value or 0) == pytest.approx(expected)
    loss = cross_entropy(np.eye(options)[truth], chances, groups, seed)
    assert loss.value == pytest.approx(metrics.log_loss(truth, chances, labels=range(options)))


def test_the_interval_has_the_binomial_width_and_copies_of_a_text_do_not_narrow_it():
    truth, said = np.eye(2)[np.zeros(400, int)], (np.arange(400) < 80).astype(int)
    once = label_scores(truth, said, np.arange(400), None, 0)["accuracy"]
    assert (once.low, once.high) == pytest.approx((0.8 - 1.96 * 0.02, 0.8 + 1.96 * 0.02), abs=0.005)
    copied = label_scores(np.tile(truth, (4, 1)), np.tile(said, 4), np.tile(np.arange(400), 4), None, 0)
    assert copied["accuracy"] == once


def test_undefined_scores_give_their_reason():
    truth, groups = np.eye(2), np.arange(2)
    assert "gave no item" in label_scores(truth, np.zeros(2, int), groups, 1, 0)["precision"].reason
    assert "cannot give" in cross_entropy(truth, np.array([[1.0, 0], [1, 0]]), groups, 0).reason
