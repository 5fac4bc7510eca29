"""Each answer against the majority of the others on its item: what a model can hope to reach."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from dissensus.core.results import Figure
from dissensus.stats.counts import Codes, Counts, Floats, Mask
from dissensus.stats.distances import row_sums, rows_of
from dissensus.stats.intervals import NO_PAIRS, share, wilson

NO_MAJORITY = -1


@dataclass(frozen=True)
class Ceiling:
    accuracy: Figure
    macro_f1: float | None
    ties: int  # answers left out because the others tie


@dataclass(frozen=True)
class Standing:
    annotator: str
    answers: int
    compared: int  # the answers on which the others have a majority
    accuracy: Figure
    macro_f1: float | None


def others_majority(table: sparse.csr_array) -> Codes:
    """For each stored count, the label that leads its item once one such answer is taken away."""
    widths, most = np.diff(table.indptr), np.zeros(table.shape[0])
    np.maximum.at(most, rows_of(table), table.data)
    behind = np.repeat(most, widths) - table.data
    leads = behind == 0

    def in_row(values: Codes | Mask) -> Codes:
        return np.repeat(row_sums(table, values.astype(float)).astype(np.int32), widths)

    leaders, close = in_row(leads), in_row(behind == 1)
    # Where one leader remains, the sum of the leaders' codes is its code.
    rest = in_row(leads * table.indices) - leads * table.indices
    keeps_lead = leads & (leaders == 1) & (close == 0) & (table.data > 1)
    return np.asarray(
        np.select([keeps_lead, leaders - leads == 1], [table.indices, rest], NO_MAJORITY), np.int32
    )


def ceiling(counts: Counts) -> Ceiling:
    table = counts.table
    majority = others_majority(table)
    tries = table.data * (majority != NO_MAJORITY)
    hits = tries * (majority == table.indices)
    pairable = int(counts.sizes[counts.sizes > 1].sum())
    reason = "the others never have a majority" if pairable else NO_PAIRS
    accuracy = share(counts.items, row_sums(table, hits), row_sums(table, tries), reason)
    return Ceiling(accuracy.figure, _macro_f1(table.indices, majority, tries), pairable - int(tries.sum()))


def standings(counts: Counts) -> list[Standing]:
    """Each named annotator against the others."""
    table, named = counts.table, counts.named
    if not len(named):
        return []
    lookup = sparse.csr_array((others_majority(table), table.indices, table.indptr), table.shape)
    answers = pl.DataFrame(
        {"who": named.annotator, "own": named.label, "majority": lookup[named.item, named.label]}
    )
    found = []
    for (who,), part in sorted(answers.partition_by("who", as_dict=True).items()):
        own, majority = part["own"].to_numpy(), part["majority"].to_numpy()
        compared = int(np.count_nonzero(majority != NO_MAJORITY))
        accuracy = (
            wilson(np.count_nonzero(own == majority) / compared, compared)
            if compared
            else Figure.undefined("the others never have a majority")
        )
        f1 = _macro_f1(own, majority, (majority != NO_MAJORITY) * 1.0)
        found.append(Standing(counts.annotators[who], len(own), compared, accuracy, f1))
    return found


def _macro_f1(own: Codes, majority: Codes, weights: Floats) -> float | None:
    if not weights.any():
        return None
    size = max(own.max(), majority.max()) + 1
    uses = np.bincount(own, weights, size) + np.bincount(np.maximum(majority, 0), weights, size)
    hits = np.bincount(own, weights * (own == majority), size)
    return float(np.mean(2 * hits[uses > 0] / uses[uses > 0]))
