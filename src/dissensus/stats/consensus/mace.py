"""An annotator either knows an item's label, or guesses by a habit of their own.

Hovy et al. (2013), Learning whom to trust with MACE. Here the labels' shares are learned and not taken
to be even, and each competence is drawn towards the crowd's.
"""

import numpy as np

from dissensus.stats.consensus.model import Crowd, Fit, normalised, settle, totals
from dissensus.stats.counts import Floats

_HABIT = 10  # guesses of each label that everyone is credited with beforehand
_LIKE_CROWD = 2  # answers of the crowd's competence, likewise


def mace(crowd: Crowd) -> Fit:
    said, labels = crowd.said, crowd.labels
    cell, items = said.indices, said.shape[0]
    # Each answer's place in a flat items x labels table.
    place = np.repeat(np.arange(items) * labels, np.diff(said.indptr)) + cell % labels
    given = np.bincount(cell, minlength=said.shape[1]).reshape(-1, labels)
    answers = given.sum(axis=1, keepdims=True) + _LIKE_CROWD + 1
    knows, guesses = np.full((crowd.people, 1), 0.5), np.full(given.shape, float(_HABIT))

    def odds() -> Floats:
        """How much likelier each annotator's label is when it is true than when it is not."""
        return np.asarray(1 + knows / (1 - knows) * guesses.sum(axis=1, keepdims=True) / guesses).ravel()

    def step(beliefs: Floats) -> Floats:
        nonlocal knows, guesses
        right = np.bincount(cell, beliefs.ravel()[place], given.size)
        known = (right * (1 - 1 / odds())).reshape(given.shape)
        knows = (known.sum(axis=1, keepdims=True) + _LIKE_CROWD * known.sum() / len(cell) + 0.5) / answers
        guesses = given - known + _HABIT
        logs = np.asarray(np.bincount(place, np.log(odds())[cell], items * labels), float).reshape(
            items, labels
        )
        logs += np.log(totals(beliefs) + 1)
        return normalised(logs)

    beliefs = settle(crowd, step, crowd.shares)
    right, weight, who = beliefs.ravel()[place], odds()[cell], cell // labels
    known = right * (1 - 1 / weight)
    competence = ((knows * answers).ravel()[who] - known) / (answers.ravel()[who] - 1)
    habit = (guesses.ravel()[cell] - 1 + known) / (guesses.sum(axis=1)[who] - 1 + known)
    return Fit(beliefs, competence * right / (right + (1 - right) * weight) + (1 - competence) * habit)
