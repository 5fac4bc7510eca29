"""How much of the disagreement is stable between people: an analysis of variance of the answers' vectors.

Two answers' disagreement is half their squared distance, so a mean square is a mean disagreement.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components

from dissensus.stats.counts import Codes
from dissensus.stats.diagnosis.camps import NO_CAMP
from dissensus.stats.diagnosis.panel import Panel
from dissensus.stats.likeness import means, squares, sums


@dataclass(frozen=True)
class Stability:
    """Shares of the disagreement, which add up to 1."""

    camps: float  # camps answer certain items differently
    leanings: float  # some people give certain labels more than others do
    unstable: float  # slips, guesses, and views that nobody shares


def stability(panel: Panel, camp: Codes) -> Stability | None:
    """None where nobody disagrees, or too little is shared to tell. `camp` is each annotator's."""
    counts = panel.answers.counts
    if not len(counts):
        return None
    total, after_leanings = _mean_squares(panel, counts.item)
    if total < 1e-9 or after_leanings is None:
        return None
    in_camps, left = total, after_leanings
    if (camp != NO_CAMP).any():
        # Those in no camp are held against the largest, so that their noise still counts.
        strata = counts.item.astype(np.int64) * (camp.max() + 1) + np.maximum(camp, 0)[counts.annotator]
        in_camps, rest = _mean_squares(panel, np.unique(strata, return_inverse=True)[1])
        in_camps = min(in_camps, total)
        left = in_camps if rest is None else rest
    left = min(left, in_camps)
    return Stability(1 - in_camps / total, (in_camps - left) / total, left / total)


def _mean_squares(panel: Panel, stratum: Codes) -> tuple[float, float | None]:
    """The mean square within strata, before and after a leaning is fitted for each annotator."""
    answers, strata = panel.answers, int(stratum.max()) + 1
    sizes, centres = np.bincount(stratum), means(stratum, strata) @ answers.rows
    total, freedom = len(stratum) - sizes @ squares(centres), len(stratum) - strata
    present = sparse.csr_array((np.ones(len(stratum)), (answers.counts.annotator, stratum)))
    links = (present @ sparse.diags_array(1 / sizes) @ present.T).tocsr()
    left = freedom - answers.people + connected_components(links, return_labels=False)
    if left < 1:
        return float(total / max(freedom, 1)), None
    residuals = sums(answers.counts.annotator, answers.people) @ answers.rows - present @ centres
    # The ridge fixes the level that all leanings share, which the data cannot.
    factor = linalg.cho_factor(np.diag(answers.totals + 1e-6) - links.toarray())
    blocks = (residuals[:, first : first + 1000].toarray() for first in range(0, residuals.shape[1], 1000))
    fitted = sum((block * linalg.cho_solve(factor, block)).sum() for block in blocks)
    return float(total / freedom), max(0.0, float((total - fitted) / left))
