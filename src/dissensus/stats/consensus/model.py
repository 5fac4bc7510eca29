"""What the models of annotators share: the answers as a sparse matrix, and the loop that fits them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import sparse

from dissensus.stats.counts import Counts, Floats

MOST_STEPS = 100


@dataclass(frozen=True)
class Crowd:
    """One question's answers, over the labels in use. Anonymous votes count as those of one annotator."""

    said: sparse.csr_array  # items x (annotator, label), with one entry for each answer
    shares: Floats  # items x labels
    people: int

    @property
    def labels(self) -> int:
        return int(self.shares.shape[1])

    def tally(self, beliefs: Floats) -> Floats:
        """Annotators x labels given x classes: answers, each weighted by the belief in its item's class."""
        return np.asarray(self.said.T @ beliefs).reshape(self.people, self.labels, -1)

    def evidence(self, weights: Floats) -> Floats:
        """Items x classes: the sum of each answer's weights, which are shaped like a tally."""
        return np.asarray(self.said @ weights.reshape(self.people * self.labels, -1))


@dataclass(frozen=True)
class Fit:
    beliefs: Floats  # items x labels
    held_out: Floats  # the probability of each answer, had it been left out


def crowd_of(counts: Counts) -> Crowd:
    used = np.bincount(counts.label) > 0
    people, labels = len(counts.annotators) + 1, int(used.sum())
    label = (np.cumsum(used, dtype=np.int32) - 1)[counts.label]
    ones, items, starts = np.ones(len(counts)), len(counts.items), counts.starts.copy()
    said = sparse.csr_array((ones, (counts.annotator + 1) * labels + label, starts), (items, people * labels))
    shares = sparse.csr_array((ones, label, starts), (items, labels)).toarray()
    shares /= counts.sizes[:, None]
    return Crowd(said, shares, people)


def settle(crowd: Crowd, step: Callable[[Floats], Floats], beliefs: Floats) -> Floats:
    """Repeat a step of expectation maximisation until an item's probabilities move, on average, by less
    than a tolerance: a millionth on small data, where steps are cheap, and at most 0.002."""
    tolerance = np.clip(crowd.said.nnz * 2e-9, 1e-6, 2e-3)
    for _ in range(MOST_STEPS):
        before, beliefs = beliefs, step(beliefs)
        moved = 0.0
        for change in map(np.subtract, _blocks(beliefs), _blocks(before)):
            if (kinds := change.shape[1] // crowd.labels) > 1:  # a move between a class's subtypes is none
                change = change.reshape(-1, kinds) @ np.ones(kinds)
            moved += np.abs(change).sum()
        if moved < tolerance * len(beliefs):
            break
    return beliefs


def normalised(logs: Floats) -> Floats:
    """Rows of logarithms as probabilities, in place. NumPy is slow along short rows, so this goes by column."""
    for block in _blocks(logs):
        block -= reduce(np.maximum, block.T)[:, None]
        np.exp(block, out=block)
        block /= reduce(np.add, block.T)[:, None]
    return logs


def totals(beliefs: Floats) -> Floats:
    return np.asarray(np.einsum("ij->j", beliefs))


def _blocks(table: Floats) -> Iterator[Floats]:
    """A table's rows, as many at a time as stay in the processor's cache."""
    return (table[first : first + 8192] for first in range(0, len(table), 8192))
