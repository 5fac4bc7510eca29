"""Signs that someone who often departs from the others is not guessing: an ally, or a pattern."""

import numpy as np
from scipy.special import chdtrc, ndtri

from dissensus.stats.counts import Floats
from dissensus.stats.diagnosis.panel import Panel
from dissensus.stats.likeness import Answers, ratio

_LEVEL = 0.01
_MOST_VALUES = 12  # rarer values are taken as one
_LEAST_MISFIT = 0.03  # in nats an answer
_LEAST_ALLIANCE = 0.05  # in agreement


def allies(panel: Panel, doubted: set[str], departing: set[str]) -> dict[str, str]:
    """For each doubted annotator who has one, another of the `departing` who departs in the same way.
    People who guess agree less with each other than with the rest, and allies agree more."""
    names = panel.answers.counts.annotators
    inside = names.is_in(departing).to_numpy()
    if not doubted or inside.sum() < 2 or inside.all():
        return {}
    habits = panel.answers.habits
    chance = (habits[inside] @ habits.T).toarray()
    shared, beyond = panel.shared[inside], panel.agreeing[inside] - chance * panel.shared[inside]
    with_rest = ratio(beyond[:, ~inside].sum(axis=1), shared[:, ~inside].sum(axis=1)).clip(0)
    shared, beyond, chance = shared[:, inside], beyond[:, inside], chance[:, inside]
    guessing = np.minimum(with_rest, with_rest[:, None])
    excess = ratio(beyond, shared) - guessing
    expected = (chance + guessing).clip(0.1, 0.9)
    z = np.where(excess > _LEAST_ALLIANCE, excess * np.sqrt(shared / (expected * (1 - expected))), 0)
    bar = -ndtri(2 * _LEVEL / np.maximum(np.count_nonzero(shared, axis=1), 1))
    people = names.filter(inside)
    pairs = [(people[i], people[int(z[i].argmax())]) for i in range(len(z)) if z[i].max() > bar[i]]
    return {one: other for pair in pairs if pair[0] in doubted for one, other in (pair, pair[::-1])}


def patterns(answers: Answers, doubted: set[str]) -> dict[str, tuple[str, str]]:
    """For each doubted annotator whose departures guessing cannot explain: what the others say, and what
    this person says instead. Such are a stricter bar, a shifted scale and an opposite reading."""
    counts = answers.counts
    inside = counts.annotators.is_in(doubted).to_numpy()
    if not inside.any():
        return {}
    usual = np.argsort(-np.bincount(counts.label, minlength=len(counts.labels)), kind="stable")
    size = min(len(np.unique(counts.label)), _MOST_VALUES)
    label, trusted = np.minimum(np.argsort(usual), size - 1)[counts.label], ~inside[counts.annotator]
    votes = np.bincount(counts.item * size + label, trusted, len(counts.items) * size).reshape(-1, size)
    # Annotators x the others' most common answer x their own. A tie says nothing.
    others = votes.astype(np.float32)[counts.item]
    others[np.arange(len(label)), label] -= trusted
    clear = (others == others.max(axis=1, keepdims=True)).sum(axis=1) == 1
    cell = (counts.annotator.astype(np.int64) * size + others.argmax(axis=1)) * size + label
    tables = np.bincount(cell, clear, answers.people * size**2).reshape(-1, size, size)
    typical = tables[~inside].sum(axis=0) + 0.5
    found = {}
    for name, table in zip(counts.annotators.filter(inside), tables[inside], strict=True):
        expected = _by_guessing(table, typical)
        misfits = table * np.log(ratio(table, expected) + (table == 0))
        misfit = float(misfits.sum())
        if misfit > _LEAST_MISFIT * table.sum() and chdtrc((size - 1) ** 2, 2 * misfit) < _LEVEL:
            departures = table - ratio(typical, typical.sum(axis=1)[:, None]) * table.sum(axis=1)[:, None]
            np.fill_diagonal(departures, -np.inf)
            theirs, own = np.unravel_index(departures.argmax(), table.shape)
            found[name] = (counts.labels[usual[theirs]], counts.labels[usual[own]])
    return found


def _by_guessing(table: Floats, typical: Floats) -> Floats:
    """The nearest table for someone who answers as others do on some items and guesses on the rest.
    A guesser may favour a label, but gives each at least half as often as an even or a typical guess."""
    size = len(table)
    floor = np.minimum(typical.sum(axis=0) / typical.sum(), 1 / size) / 2
    guesses = np.broadcast_to((floor + (1 - floor.sum()) * np.eye(size))[:, None, :], (size, size, size))
    ways = np.concatenate([[typical / typical.sum(axis=1, keepdims=True)], guesses]).reshape(size + 1, -1)
    weights = np.full(size + 1, 1 / (size + 1))
    for _ in range(100):
        weights *= ways @ ratio(table.ravel(), weights @ ways) / max(table.sum(), 1)
    return np.asarray((weights @ ways).reshape(size, size) * table.sum(axis=1, keepdims=True))
