"""One question's answers as integer arrays, and the sparse counts that statistics start from."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from dissensus.core.annotations import Annotations, by_id, distinct, hashed
from dissensus.core.errors import DataError
from dissensus.core.question import Question

Codes = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

ANONYMOUS = -1
_BLOCK = 2**16  # rows whose scratch arrays stay in the cache
_ODD = np.uint64(0x9E3779B97F4A7C15)  # multiplying by it shuffles hashes and keeps them distinct


@dataclass(frozen=True, eq=False)
class Counts:
    """Answer `i` is `labels[label[i]]`, given to `items[item[i]]` by `annotators[annotator[i]]`.
    Names are sorted, and answers are sorted by item, annotator and label, so row order leaves no trace."""

    items: pl.Series
    annotators: pl.Series
    labels: tuple[str, ...]  # a choice's or scale's options in their order, used or not; else the values
    item: Codes
    annotator: Codes  # ANONYMOUS for a vote with no name
    label: Codes

    def __len__(self) -> int:
        return len(self.label)

    @cached_property
    def sizes(self) -> Codes:
        """The number of answers on each item."""
        return np.diff(self.starts).astype(np.int64)

    @cached_property
    def starts(self) -> Codes:
        """Where each item's answers start, and then where the last ones end."""
        sizes = np.zeros(len(self.items) + 1, np.int32)
        np.add.at(sizes[1:], self.item, np.int32(1))  # bincount would first copy the codes to 64 bits
        return np.cumsum(sizes, out=sizes)

    @cached_property
    def table(self) -> sparse.csr_array:
        """Items x labels: how often each item got each label."""
        shape = (len(self.items), len(self.labels))
        table = sparse.csr_array((np.ones(len(self)), self.label.copy(), self.starts.copy()), shape)
        table.sum_duplicates()
        return table

    @cached_property
    def named(self) -> "Counts":
        """The answers whose annotator is known."""
        known = self.annotator != ANONYMOUS
        return replace(self) if known.all() else self.only(known)

    def only(self, kept: Mask | Codes) -> "Counts":
        """Some of the answers. The codes keep their meaning, so an item or annotator may be left with none."""
        return replace(self, item=self.item[kept], annotator=self.annotator[kept], label=self.label[kept])


def counts_of(data: Annotations, question: Question) -> Counts:
    """The counted answers to one question."""
    alone = all(other.name == question.name for asked in data.rounds.values() for other in asked)
    answers = data.counted if alone else data.counted.filter(question=question.name)
    options = question.options if question.kind in ("choice", "scale") else ()
    return code(answers, options, data.items["item"] if data.items.height <= answers.height else None)


def code(answers: pl.DataFrame, options: Iterable[str] = (), known: pl.Series | None = None) -> Counts:
    """A frame of `item`, `annotator` and `value` as codes. Values that are no option follow the options.
    `known` may list the items in order, and more besides, which saves finding them."""
    known = by_id(distinct(answers["item"]).to_frame())["item"] if known is None else known
    with ThreadPoolExecutor(1) as beside:  # items take as long as the other two together
        coding = beside.submit(_coded, answers["item"], known=known)
        annotators, annotator = _coded(answers["annotator"])
        labels, label = _coded(answers["value"], options)
        items, item = coding.result()
    # Sorting one packed key is many times faster than sorting by three.
    label_bits, annotator_bits = len(labels).bit_length(), len(annotators).bit_length()
    if len(items).bit_length() + annotator_bits + label_bits > 63:
        raise DataError("Items x annotators x distinct answers pass 10^18, which is too many. Take a part.")
    key = item.astype(np.int64)
    annotator += 1
    for codes, bits in ((annotator, annotator_bits), (label, label_bits)):
        key <<= bits
        key |= codes
    key.sort()
    for codes, bits in ((label, label_bits), (annotator, annotator_bits), (item, 31)):
        np.bitwise_and(key, (1 << bits) - 1, out=codes, casting="unsafe")
        key >>= bits
    return Counts(items, annotators, tuple(labels), item, annotator - 1, label)


def _coded(
    column: pl.Series, first: Iterable[str] = (), known: pl.Series | None = None
) -> tuple[pl.Series, Codes]:
    """The column's values, and each row's place among them, or -1 for null."""
    names = distinct(column).sort() if known is None else known
    if len(options := pl.Series(column.name, list(first), pl.String)):
        names = pl.concat([options, names]).unique(maintain_order=True)
    places = _places(hashed(names), hashed(column))
    used = np.full(len(names), known is None)
    if known is not None:
        used[places] = True
    if not used.all():
        return names.filter(used), (np.cumsum(used, dtype=np.int32) - 1)[places]
    return names, places


def _places(known: NDArray[np.uint64], rows: NDArray[np.uint64]) -> Codes:
    """Look hashes up in a table by their top bits, which takes a fifth of the time of a join on text. Those
    that lose their slot to another get a smaller table, under other bits."""
    if not len(known):
        return np.full(len(rows), ANONYMOUS, np.int32)
    bits, own = max(len(known).bit_length() + 2, 12), np.arange(len(known), dtype=np.int32)
    slots, homes = np.zeros(1 << bits, np.int32), (known >> 64 - bits).view(np.int64)
    slots[homes] = own
    places = np.empty(len(rows), np.int32)
    for block in (slice(start, start + _BLOCK) for start in range(0, len(rows), _BLOCK)):
        found = slots.take((rows[block] >> 64 - bits).view(np.int64))
        places[block] = np.where(known.take(found) == rows[block], found, ANONYMOUS)
    lost, missed = own[slots.take(homes) != own], np.flatnonzero(places == ANONYMOUS)
    places[missed] = np.append(lost, ANONYMOUS)[_places(known[lost] * _ODD, rows[missed] * _ODD)]
    return places
