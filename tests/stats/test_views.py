import numpy as np
import pytest
from scipy.optimize import check_grad
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from dissensus.stats import views
from dissensus.stats.lime import samples_of, weights_of
from dissensus.stats.regression import chances_of, log_loss, logistic


def simulated(spread, people=40, items=400, seed=0):
    """Five simulated annotators an item, each with a bias of their own."""
    rng = np.random.default_rng(seed)
    item, who = np.repeat(np.arange(items), 5), rng.integers(people, size=5 * items)
    base, bias = rng.normal(size=items)[item], rng.normal(0, spread, people)
    given = np.eye(2)[(rng.random(len(item)) < expit(base + bias[who])) * 1]
    themes = rng.normal(0, 0.5, (items, 4))[item]
    return views.Asked(np.c_[0 * base, base], themes, who, csr_array(np.eye(people)), True), given, item, bias


@pytest.mark.parametrize("spread", [0, 1.5])
def test_real_biases_are_found_and_noise_is_shrunk_away(spread):
    asked, given, items, bias = simulated(spread)
    effects = views.fit_effects(asked, given, items, np.ones(40, bool), False, 0)
    found = effects[:, 1, 1] - effects[:, 1, 0]
    assert np.sqrt(np.mean((found - bias) ** 2)) < (0.5 if spread else 0.1)


def test_the_tilt_gives_each_label_as_often_as_people_did_and_leaves_a_sure_model_alone():
    rng = np.random.default_rng(0)
    logits = rng.normal([0.8, 0, 0], 1, (3000, 3))
    given = np.eye(3)[(logits + rng.gumbel(size=logits.shape)).argmax(1)]
    tilted, bare = (np.bincount((logits + tilt).argmax(1)) for tilt in (views.tilt_for(logits, given), 0))
    assert np.abs(tilted - given.sum(0)).max() < 10 < 150 < np.abs(bare - given.sum(0)).max()
    assert not views.tilt_for(5 * given, given).any()


def test_the_gradient_is_that_of_the_loss():
    asked, given, *_ = simulated(1, people=3, items=10)
    design, shape = views._Design(asked), (3, 6, 2)

    def loss(flat):
        return log_loss(design.logits(flat.reshape(shape)), given, True)

    start = np.random.default_rng(0).normal(size=36)
    assert check_grad(lambda w: loss(w)[0], lambda w: design.gradient(loss(w)[1]).ravel(), start) < 1e-4


def test_the_light_head_is_scikit_learns_logistic_regression():
    rng = np.random.default_rng(0)
    features, labels = rng.normal(2, 1, (90, 5)), rng.integers(3, size=90)
    weights, bias = logistic(features, np.eye(3)[labels], True)
    theirs = LogisticRegression(tol=1e-8).fit(features, labels).predict_proba(features)
    assert chances_of(features @ weights.T + bias, True) == pytest.approx(theirs, abs=0.005)


def test_lime_recovers_the_weights_of_an_additive_model():
    kept, true = samples_of(6, 2000, 0), np.array([0.4, 0, -0.2, 0, 0.1, 0])
    assert kept[0].all() and not kept[1:].all(1).any()
    assert weights_of(kept, 0.3 + kept @ true) == pytest.approx(true, abs=0.005)
