"""Parts of a data set that share no text."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dissensus.core.units import Rows


def joined(groups: Rows, others: Rows) -> Rows:
    """Groups that hold together whatever either grouping does."""
    size = groups.max() + 1
    links = coo_array((np.ones(len(groups)), (groups, size + others)), (size + others.max() + 1,) * 2)
    return np.asarray(connected_components(links, directed=False)[1][groups], np.intp)


def folds_of(groups: Rows, labels: Sequence[Hashable], count: int, seed: int) -> Rows:
    """A fold for each item. A group stays whole, and goes to the fold that is shortest of its labels, the
    largest groups first."""
    names, owners = np.unique(groups, return_inverse=True)
    members: list[Counter[Hashable]] = [Counter() for _ in names]
    for owner, label in zip(owners, labels, strict=True):
        members[owner][label] += 1
    totals = Counter(labels)
    held = {label: np.zeros(count) for label in totals}
    folds, sizes = np.zeros(len(names), np.intp), np.zeros(count)
    for group in sorted(
        np.random.default_rng(seed).permutation(len(names)), key=lambda g: -members[g].total()
    ):
        crowding = sum(held[label] * n / totals[label] for label, n in members[group].items())
        folds[group] = np.lexsort((sizes, np.round(crowding, 9)))[0]
        sizes[folds[group]] += members[group].total()
        for label, n in members[group].items():
            held[label][folds[group]] += n
    return folds[owners]
