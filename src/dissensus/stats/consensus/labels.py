"""From one question's answers to a label for each item, for every kind of question and every method."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

import numpy as np
import polars as pl
from scipy import sparse

from dissensus.core.errors import DataError, note
from dissensus.core.question import TIER, Question, Span, decode_set, decode_spans, encode_set, encode_spans
from dissensus.stats.consensus.dawid_skene import dawid_skene
from dissensus.stats.consensus.ensemble import ensemble
from dissensus.stats.consensus.mace import mace
from dissensus.stats.consensus.model import Crowd, crowd_of, totals
from dissensus.stats.counts import Counts, Floats, Mask

MODELS: dict[str, Callable[[Crowd], Floats]] = {
    "ensemble": ensemble,
    "dawid-skene": dawid_skene,
    "mace": lambda crowd: mace(crowd).beliefs,
}
METHODS = (*MODELS, "vote", "soft")
_CLOSE = 1e-9
_MOST_CELLS = 20_000_000  # in a dense table, unless the answers themselves are of that order


@dataclass(frozen=True)
class Consensus:
    frame: pl.DataFrame  # item, label, confidence, tie; for soft labels, p(LABEL) too
    method: str  # the one that could be used
    priors: dict[str, float] = field(default_factory=dict)


def consensus(
    counts: Counts,
    question: Question,
    method: str,
    threshold: float | None = None,
    positive: str | None = None,
) -> Consensus:
    """Each item's label. With a threshold, a label needs that share of the votes."""
    if question.kind == "spans":
        if method not in ("ensemble", "vote"):
            note(f'Question "{question.name}" asks for spans, which are settled by a vote on each character.')
        return Consensus(_spans(counts, threshold), "vote")
    method = _usable(counts, question, method)
    if question.kind == "multi":
        return _sets(counts, method, threshold)
    beliefs = _beliefs(counts, method)
    top = np.maximum.reduceat(beliefs.data, beliefs.indptr[:-1])
    leaders = np.flatnonzero(beliefs.data >= np.repeat(top - _CLOSE, np.diff(beliefs.indptr)))
    firsts = np.searchsorted(leaders, beliefs.indptr)
    label, tie = beliefs.indices[leaders[firsts[:-1]]], np.diff(firsts) > 1
    if threshold is not None and positive is not None:
        yes = counts.labels.index(positive)
        share = beliefs[:, [yes]].toarray().ravel()
        met = share >= threshold - _CLOSE
        label, top = np.where(met, yes, 1 - yes), np.where(met, share, 1 - share)
    frame = _frame(counts, pl.Series(counts.labels).gather(label), top, tie)
    if threshold is not None and positive is None:
        frame = frame.with_columns(pl.when(pl.col("confidence") >= threshold - _CLOSE).then("label"))
    if method == "soft":
        frame = _with_shares(frame, dict(zip(counts.labels, beliefs.T.toarray(), strict=True)))
    priors = np.bincount(beliefs.indices, beliefs.data, len(counts.labels)) / len(top)
    return Consensus(frame, method, dict(zip(counts.labels, priors.tolist(), strict=True)))


def _usable(counts: Counts, question: Question, method: str) -> str:
    """The default gives way to the vote where no model can be fitted. A method asked for by name does not."""
    labels = 2 if question.kind == "multi" else np.count_nonzero(np.bincount(counts.label))
    cells = labels * max(
        len(counts.items), len(counts.annotators) * (labels if method == "dawid-skene" else 1)
    )
    if method != "vote" and cells > max(_MOST_CELLS, 8 * len(counts)):
        obstacle = f"has {labels:,} different labels, too many for"
    elif method in MODELS and not len(counts.annotators):
        obstacle = "has votes with no annotators' names, and so nothing to learn for"
    else:
        return method
    if method != "ensemble":
        raise DataError(f'Question "{question.name}" {obstacle} --method {method}. Use --method vote.')
    note(f'Question "{question.name}" {obstacle} a model of annotators. Took the vote.')
    return "vote"


def _beliefs(counts: Counts, method: str) -> sparse.csr_array:
    """Items x labels: a model's probabilities, or the shares of the votes."""
    if method not in MODELS:
        shares = counts.table.copy()
        shares.data /= np.repeat(counts.sizes, np.diff(shares.indptr))
        return shares
    beliefs = MODELS[method](crowd_of(counts))
    used = np.flatnonzero(np.bincount(counts.label)).astype(np.int32)
    starts = np.arange(0, beliefs.size + 1, len(used), dtype=np.int32)
    shape = (len(beliefs), len(counts.labels))
    return sparse.csr_array((beliefs.ravel(), np.tile(used, len(beliefs)), starts), shape)


def _sets(counts: Counts, method: str, threshold: float | None) -> Consensus:
    """Each label is a yes-or-no question of its own. A set is as sure as its least sure label."""
    sets = [set(decode_set(value)) for value in counts.labels]
    # Whoever picks a child has picked its parent, so people who differ on the child still agree on that.
    implied = [labels | {label.partition(TIER)[0] for label in labels} for labels in sets]
    names = sorted(set().union(*implied))
    shares = np.empty((len(counts.items), len(names)))
    for place, name in enumerate(names):
        holds = np.array([name in labels for labels in implied], np.int32)
        yes_no = replace(counts, labels=("no", "yes"), label=holds[counts.label])
        shares[:, place] = _beliefs(yes_no, method) @ np.array([0.0, 1.0])
    chosen = shares > 0.5 + _CLOSE if threshold is None else shares >= threshold - _CLOSE
    spelt_out = any(
        label.partition(TIER)[0] in labels for labels in sets for label in labels if TIER in label
    )

    def written(row: Mask) -> str:
        labels = {names[place] for place in np.flatnonzero(row)}
        parents = {label.partition(TIER)[0] for label in labels if TIER in label}
        return encode_set(labels | parents if spelt_out else labels - parents)

    patterns, pattern = np.unique(chosen, axis=0, return_inverse=True)
    frame = _frame(
        counts,
        pl.Series([written(row) for row in patterns]).gather(pattern),
        np.where(chosen, shares, 1 - shares).min(axis=1, initial=1),
        np.abs(shares - 0.5).min(axis=1, initial=1) <= _CLOSE,
    )
    if method == "soft":
        frame = _with_shares(frame, dict(zip(names, shares.T, strict=True)))
    return Consensus(frame, method, dict(zip(names, (totals(shares) / len(shares)).tolist(), strict=True)))


def _spans(counts: Counts, threshold: float | None) -> pl.DataFrame:
    """The stretches of text that most people, or the threshold's share of them, gave the same label."""
    marked = [decode_spans(value) for value in counts.labels]
    rows = []
    for answers in np.split(counts.label, np.cumsum(counts.sizes)[:-1]):
        edges: dict[str, Counter[int]] = defaultdict(Counter)
        for span in (span for answer in answers for span in _joined(marked[answer])):
            edges[span.label][span.start] += 1
            edges[span.label][span.end] -= 1
        kept, sure, tie = [], 1.0, False
        for label, changes in edges.items():
            votes = 0
            for start, end in pairwise(sorted(changes)):
                votes += changes[start]
                share = votes / len(answers)
                met = share > 0.5 if threshold is None else share >= threshold - _CLOSE
                kept += [Span(start, end, label)] if met else []
                sure, tie = min(sure, share if met else 1 - share), tie or share == 0.5
        # Two mentions that touch stay two, where most people marked them so.
        exact = Counter(span for answer in answers for span in marked[answer])
        usual = [span for span, votes in exact.items() if 2 * votes > len(answers)]
        rows.append((encode_spans(usual if _joined(usual) == _joined(kept) else _joined(kept)), sure, tie))
    labels, sureness, ties = zip(*rows, strict=True)
    return _frame(counts, pl.Series(labels), np.array(sureness), np.array(ties))


def _joined(spans: list[Span]) -> list[Span]:
    """Spans of one label that touch or overlap, as one."""
    joined: list[Span] = []
    for label, group in groupby(sorted(spans, key=lambda span: (span.label, span)), lambda span: span.label):
        for span in group:
            if joined and joined[-1].label == label and span.start <= joined[-1].end:
                joined[-1] = joined[-1]._replace(end=max(span.end, joined[-1].end))
            else:
                joined.append(span)
    return joined


def _frame(counts: Counts, label: pl.Series, confidence: Floats, tie: Mask) -> pl.DataFrame:
    return pl.DataFrame(
        {"item": counts.items, "label": label, "confidence": confidence.round(10), "tie": tie}
    )


def _with_shares(frame: pl.DataFrame, shares: dict[str, Floats]) -> pl.DataFrame:
    return frame.with_columns(pl.Series(f"p({label})", share) for label, share in shares.items())
