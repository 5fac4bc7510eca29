"""How each pair of annotators agrees, beyond what is usual on the items that they share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh

from dissensus.stats.counts import Codes, Floats
from dissensus.stats.likeness import Answers, means, ratio, squares, sums

MOST_PEOPLE = 2_500  # the matrices are annotators x annotators


@dataclass(frozen=True, eq=False)
class Panel:
    """The answers that have another to be compared with."""

    answers: Answers

    @cached_property
    def cells(self) -> sparse.csr_array:
        """A column for each answer, which holds its vector in rows of its item's own."""
        rows, item = self.answers.rows, self.answers.counts.item
        keys = np.repeat(item.astype(np.int64), np.diff(rows.indptr)) * rows.shape[1] + rows.indices
        used, column = np.unique(keys, return_inverse=True)
        return sparse.csc_array(
            (rows.data, column.astype(np.int32), rows.indptr), (len(used), len(item))
        ).tocsr()

    @cached_property
    def cell_items(self) -> Codes:
        return np.asarray(self.answers.counts.item[self.cells.indices[self.cells.indptr[:-1]]], np.intp)

    @cached_property
    def shared(self) -> Floats:
        """The number of items that each pair shares."""
        return self._over_items(np.ones(len(self.answers.counts.items)))

    @cached_property
    def usual(self) -> Floats:
        """The agreement that each pair would have on those items if they were like any other pair."""
        counts = self.answers.counts
        n = counts.sizes
        agreement = (squares(sums(counts.item, len(n)) @ self.answers.rows) - n) / (n * (n - 1.0))
        if (n == 2).any():  # such an item has no other pair to set the standard
            agreement[n == 2] = agreement[n == 2].mean()
        return self._over_items(np.maximum(agreement, 0))

    @cached_property
    def agreeing(self) -> Floats:
        """Each pair's summed agreement."""
        return self.agreeing_if(self.answers.counts.annotator)

    def agreeing_if(self, annotator: Codes) -> Floats:
        cells = self.cells
        entries = (cells.data, annotator[cells.indices], cells.indptr)
        return products(sparse.csc_array(entries, (self.answers.people, cells.shape[0])))

    def affinity(self, agreeing: Floats) -> Floats:
        """Agreement beyond the usual, less what comes of each one's agreeing more or less with everyone."""
        excess, pairs = agreeing - self.usual, self.shared.sum(axis=1)
        total, own = excess.sum(axis=1), np.zeros(len(pairs))
        for _ in range(10):
            own += ratio(total - own * pairs - self.shared @ own, 2 * pairs)
        excess -= self.shared * (own[:, None] + own)
        weight = 1 / np.sqrt(pairs + pairs.mean() / 10)
        excess *= weight
        excess *= weight[:, None]
        return excess

    @cached_property
    def leanings(self) -> sparse.csr_array:
        """How each annotator's answers differ, on average, from the others' on the same items."""
        counts, rows = self.answers.counts, self.answers.rows
        n = counts.sizes[counts.item]
        residuals = rows - (means(counts.item, len(counts.items)) @ rows)[counts.item]
        return means(counts.annotator, self.answers.people) @ (sparse.diags_array(n / (n - 1)) @ residuals)

    def coordinates(self) -> dict[str, tuple[float, float]]:
        """A map on which people who disagree lie far apart: classical scaling of their disagreement."""
        if not self.answers.people:
            return {}
        apart = 1 - self.agreeing.sum() / self.shared.sum() - (self.agreeing - self.usual) / (self.shared + 1)
        np.fill_diagonal(apart, 0)
        middle = apart.mean(axis=1)
        values, axes = leading(middle + middle[:, None] - middle.mean() - apart, 2)
        axes *= np.sqrt(np.maximum(values, 0) / 2) * np.sign(
            axes[np.abs(axes).round(9).argmax(axis=0), [0, 1]]
        )
        return dict(
            sorted(zip(self.answers.counts.annotators, map(tuple, axes.round(6).tolist()), strict=True))
        )

    def _over_items(self, weights: Floats) -> Floats:
        counts = self.answers.counts
        entries = (np.sqrt(weights)[counts.item], (counts.annotator, counts.item))
        return products(sparse.csr_array(entries, (self.answers.people, len(weights))))


def panel_of(answers: Answers) -> Panel:
    """The panel of all annotators or, past `MOST_PEOPLE`, of those with the most answers."""
    if answers.people > MOST_PEOPLE:
        busiest = np.argsort(-answers.totals, kind="stable")[:MOST_PEOPLE]
        answers = answers.only(np.isin(answers.counts.annotator, busiest))
    return Panel(answers.only(answers.counts.sizes[answers.counts.item] > 1))


def products(rows: sparse.sparray) -> Floats:
    """The dot product of each two different rows."""
    if rows.nnz * 20 > rows.shape[0] * rows.shape[1]:
        dense = rows.toarray()
        matrix = dense @ dense.T
    else:
        matrix = (rows @ rows.T).toarray()
    np.fill_diagonal(matrix, 0)
    return np.asarray(matrix)


def leading(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """A symmetric matrix's largest eigenvalues and their vectors, the largest first."""
    if len(matrix) > 100 and matrix.any():
        start = np.random.default_rng(0).random(len(matrix))
        values, vectors = eigsh(matrix, count, which="LA", v0=start, tol=0.01)
    else:
        values, vectors = np.linalg.eigh(matrix)
    return values[: -count - 1 : -1], vectors[:, : -count - 1 : -1]
