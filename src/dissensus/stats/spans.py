"""Agreement on marked spans: where they lie and what they are called, apart and together."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse

from dissensus.core.question import Span, decode_spans, encode_set
from dissensus.stats.coefficients import Observed, alpha, observe
from dissensus.stats.counts import Counts, code
from dissensus.stats.distances import NOMINAL
from dissensus.stats.intervals import NO_PAIRS, Estimate, as_share, share

Marking = Sequence[Span]  # one answer
Stretch = tuple[int, Counter[frozenset[str]]]  # a length of text, and how many gave it each set of labels


def span_agreement(counts: Counts, lengths: Mapping[str, Sequence[int]]) -> dict[str, Estimate]:
    """`lengths` has the lengths of the fields of each item that the spans may lie in."""
    values = [decode_spans(value) for value in counts.labels]
    items = [
        [values[label] for label in labels] for labels in np.split(counts.label, np.cumsum(counts.sizes))[:-1]
    ]
    items = [markings if len(markings) > 1 else [] for markings in items]
    stretches = [list(_stretches(markings)) for markings in items]
    exact = [
        [
            (1, count)
            for count in Counter(end for spans in markings for end in {s[:2] for s in spans}).values()
        ]
        for markings in items
    ]
    marked = [[(length, said.total() - said[frozenset()]) for length, said in parts] for parts in stretches]
    return {
        "alpha": _character_alpha(counts, stretches, lengths),
        "boundary_f1": _f1(counts, exact),
        "overlap_f1": _f1(counts, marked),
        "label_alpha": _label_alpha(items),
    }


def _stretches(markings: Sequence[Marking]) -> Iterator[Stretch]:
    """The text up to the last mark, cut wherever anyone's span starts or ends."""
    for start, end in pairwise(
        sorted({0, *(end for spans in markings for span in spans for end in span[:2])})
    ):
        yield (
            end - start,
            Counter(frozenset(s.label for s in spans if s.start <= start < s.end) for spans in markings),
        )


def _f1(counts: Counts, things: Sequence[Sequence[tuple[int, int]]]) -> Estimate:
    """Of all that one person marked, the share that another marked too. For two people this is their F1.
    Each thing has a weight and the number of people who marked it."""
    tries = np.array([sum(weight * n for weight, n in item) for item in things], float)
    hits = np.array([sum(weight * n * (n - 1) for weight, n in item) for item in things], float)
    reason = "nobody marked a span on an item with two answers" if (counts.sizes > 1).any() else NO_PAIRS
    return share(counts.items, hits / np.maximum(counts.sizes - 1, 1), tries, reason)


def _character_alpha(
    counts: Counts, stretches: Sequence[Sequence[Stretch]], lengths: Mapping[str, Sequence[int]]
) -> Estimate:
    """Alpha with each character as a unit and its labels, or none, as its value."""
    codes: dict[frozenset[str], int] = defaultdict(lambda: len(codes))
    cells: Counter[tuple[int, int]] = Counter()
    disagreement = np.zeros(len(counts.items))
    for item in np.flatnonzero(counts.sizes > 1).tolist():
        r, marked = int(counts.sizes[item]), sum(length for length, _ in stretches[item])
        whole = next((length for length in lengths.get(counts.items[item], ()) if length >= marked), None)
        if whole is None:
            return Estimate.undefined(f'it needs the whole text of item "{counts.items[item]}"')
        for length, said in [*stretches[item], (whole - marked, Counter({frozenset[str](): r}))]:
            disagreement[item] += (
                length * sum(n * (r - n) for n in said.values()) / (r * (r - 1) * max(whole, 1))
            )
            cells.update({(item, codes[labels]): length * n for labels, n in said.items()})
    if not +cells:
        return Estimate.undefined(NO_PAIRS)
    table = sparse.csr_array(
        (np.fromiter(cells.values(), float), np.array(list(cells)).T), (len(disagreement), len(codes))
    )
    return as_share(alpha(Observed(counts.items, NOMINAL, table, counts.sizes.astype(float), disagreement)))


def _label_alpha(items: Sequence[Sequence[Marking]]) -> Estimate:
    """Alpha on the labels of passages, where a passage is a run of spans that overlap."""
    said: dict[tuple[str, int], set[str]] = defaultdict(set)
    for item, markings in enumerate(items):
        passage, reach = "", 0
        for span, who in sorted((span, who) for who, spans in enumerate(markings) for span in spans):
            passage = f"{item}:{span.start}" if span.start >= reach else passage
            reach = max(reach, span.end)
            said[passage, who].add(span.label)
    rows = [(passage, None, encode_set(labels)) for (passage, _), labels in said.items()]
    passages = code(
        pl.DataFrame(rows, dict.fromkeys(("item", "annotator", "value"), pl.String), orient="row")
    )
    if not (passages.sizes > 1).any():
        return Estimate.undefined("no two people marked the same passage")
    return alpha(observe(passages, NOMINAL))
