"""How far apart two labels are, from 0 to 1, at each level of measurement.

No distance builds a labels x labels matrix: real values can number in the hundreds of thousands.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from dissensus.stats.counts import Codes, Floats

Between = Callable[[Codes, Codes], Floats]
_BLOCK = 2**18  # pairs of labels held in memory at once


@dataclass(frozen=True)
class Distance:
    between: Between  # of label codes, element by element
    apart: Callable[[sparse.csr_array], Floats]  # for each stored count, the summed distance to its row

    def from_all(self, weights: Floats) -> Floats:
        """Each weighted label's summed distance to the labels, by their weights."""
        used, sums = np.flatnonzero(weights), np.zeros(len(weights))
        sums[used] = self.apart(sparse.csr_array((weights[used], used, [0, len(used)]), (1, len(weights))))
        return sums


def rows_of(table: sparse.csr_array) -> Codes:
    """The row of each stored count."""
    return np.repeat(np.arange(table.shape[0], dtype=np.int32), np.diff(table.indptr))


def row_sums(table: sparse.csr_array, values: Floats) -> Floats:
    """The sum in each row of values that stand where the stored counts do."""
    placed = sparse.csr_array((values, table.indices, table.indptr), table.shape)
    return np.asarray(placed @ np.ones(table.shape[1]))


def _spread(table: sparse.csr_array, values: Floats) -> Floats:
    return np.repeat(row_sums(table, values), np.diff(table.indptr))


NOMINAL = Distance(lambda a, b: (a != b) * 1.0, lambda table: _spread(table, table.data) - table.data)


def quadratic(places: Floats) -> Distance:
    x = _scaled(places)
    return Distance(
        lambda a, b: (x[a] - x[b]) ** 2, lambda table: _squares(table, table.data, x[table.indices])
    )


def linear(places: Floats) -> Distance:
    x = _scaled(places)

    def apart(table: sparse.csr_array) -> Floats:
        order = np.lexsort((x[table.indices], rows_of(table)))
        own, counts = x[table.indices[order]], table.data[order]

        def below_less_above(values: Floats) -> Floats:
            running = np.concatenate([[0], np.cumsum(values)])
            ends = running[table.indptr[:-1]] + running[table.indptr[1:]]
            return np.asarray(running[:-1] + running[1:] - np.repeat(ends, np.diff(table.indptr)))

        sums = np.empty(table.nnz)
        sums[order] = own * below_less_above(counts) - below_less_above(counts * own)
        return sums

    return Distance(lambda a, b: np.abs(x[a] - x[b]), apart)


def ordinal(places: Floats, frequencies: Floats) -> Distance:
    """Krippendorff's ordinal distance is the squared difference of mid-ranks."""
    point = np.unique(places, return_inverse=True)[1]
    totals = np.bincount(point, frequencies)
    return quadratic((np.cumsum(totals) - totals / 2)[point])


def ratio(x: Floats) -> Distance:
    """((x - y) / (x + y))², for values of zero or more."""

    def between(a: Codes, b: Codes) -> Floats:
        return np.asarray(((x[a] - x[b]) / np.maximum(x[a] + x[b], 1e-300)) ** 2)

    def apart(table: sparse.csr_array) -> Floats:
        if np.diff(table.indptr).max(initial=0) < 500:
            return _pair_by_pair(between, table)
        # 1 / (x + y)² is the integral of t exp(-tx) exp(-ty), which turns a sum over all pairs into
        # about a hundred sums over values. This trapezoid rule in log t is exact to ten digits.
        own, step = x[table.indices], 0.3
        sums = np.zeros(len(own))
        for t in np.exp(np.arange(np.log(1e-6 / own.max()), np.log(40 / own[own > 0].min()), step)):
            decay = np.exp(-t * own)
            sums += step * decay * _squares(table, table.data * decay, t * own)
        return sums

    return Distance(between, apart)


def of_sets(sets: Sequence[Sequence[str]], *, masi: bool) -> Distance:
    """One less the Jaccard index or, with `masi`, one less Passonneau's MASI."""
    places = {label: place for place, label in enumerate({label for labels in sets for label in labels})}
    bits = np.zeros((len(places) // 64 + 1, len(sets)), np.uint64)
    for code, labels in enumerate(sets):
        for label in labels:
            bits[places[label] // 64, code] |= np.uint64(1 << places[label] % 64)
    sizes = np.array([len(labels) for labels in sets], np.int32)

    def between(a: Codes, b: Codes) -> Floats:
        shared = sum(np.bitwise_count(word[a] & word[b]).astype(np.int32) for word in bits)
        likeness = shared / np.maximum(sizes[a] + sizes[b] - shared, 1)
        if masi:
            likeness *= np.where(shared == np.minimum(sizes[a], sizes[b]), 2 / 3, 1 / 3)
        return np.where(a == b, 0, 1 - likeness)

    return Distance(between, partial(_pair_by_pair, between))


def _scaled(places: Floats) -> Floats:
    return np.asarray((places - places.min()) / (np.ptp(places) or 1)) if len(places) else places


def _squares(table: sparse.csr_array, weights: Floats, own: Floats) -> Floats:
    total = _spread(table, weights)
    off = (own - _spread(table, weights * own) / np.maximum(total, 1e-300)) ** 2
    return total * off + _spread(table, weights * off)


def _pair_by_pair(between: Between, table: sparse.csr_array) -> Floats:
    sums, widths = np.zeros(table.nnz), np.diff(table.indptr)
    for width in np.unique(widths[widths > 1]):
        starts = np.repeat(table.indptr[:-1][widths == width], width)
        cells = starts + np.arange(len(starts)) % width
        for first in range(0, len(cells), step := _BLOCK // width + 1):
            own, row = cells[first : first + step], starts[first : first + step, None] + np.arange(width)
            sums[own] = (between(table.indices[own, None], table.indices[row]) * table.data[row]).sum(axis=1)
    return sums
