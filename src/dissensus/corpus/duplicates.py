"""Which texts are the same, or nearly so.

Near-duplicates are found by MinHash (Broder 1997) and then checked exactly. Each text is compared with a
fixed number of others, so the cost grows in step with the number of texts.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from dissensus.core.errors import note

NEAR = 0.7  # the share of their runs of four characters that near-duplicates have in common (Jaccard)
_RUN, _BANDS, _ROWS = 4, 24, 4  # a pair right at NEAR shares a band 998 times in 1,000

Groups = NDArray[np.intp]


def duplicate_groups(texts: Sequence[str], near: bool = True) -> Groups:
    """A number for each text, the same for duplicates and, with `near`, for near-duplicates and theirs in turn.
    The numbers do not depend on the order of the texts."""
    keys = [wording(text) for text in texts]
    distinct = sorted(set(keys))
    places = {key: place for place, key in enumerate(distinct)}
    groups = np.array([places[key] for key in keys], np.intp)
    return _near_groups(distinct)[groups] if near and distinct else groups


def inseparable(texts: Sequence[str]) -> Groups:
    """The groups that a split must keep whole: near-duplicates, unless a template made many alike."""
    near, exact = duplicate_groups(texts), duplicate_groups(texts, near=False)
    if len(set(exact[near == np.bincount(near).argmax()])) > max(10, len(set(exact)) / 4):
        note("Over a quarter of the texts are variations of one, so only exact duplicates are kept together.")
        return exact
    return near


def joined(groups: Groups, others: Groups) -> Groups:
    """Groups that hold together whatever either grouping does."""
    size = groups.max() + 1
    links = coo_array((np.ones(len(groups)), (groups, size + others)), (size + others.max() + 1,) * 2)
    return np.asarray(connected_components(links, directed=False)[1][groups], np.intp)


def repeats_of(texts: Sequence[str], others: Sequence[str], near: bool = True) -> NDArray[np.bool_]:
    """For each text, whether it is a duplicate or near-duplicate of one of the others."""
    groups = duplicate_groups([*texts, *others], near)
    return np.isin(groups[: len(texts)], groups[len(texts) :])


def wording(text: str) -> str:
    """A text without its letter case, punctuation and spacing."""
    text = unicodedata.normalize("NFKC", text).casefold()
    bare = re.sub(r"[^\w\s]", lambda c: "" if unicodedata.category(c[0])[0] in "PC" else c[0], text)
    return "".join(bare.split()) or text.strip()


def _near_groups(keys: Sequence[str]) -> Groups:
    @cache
    def near(one: int, other: int) -> bool:
        a, b = ({key[i : i + _RUN] for i in range(len(key) - _RUN + 1)} for key in (keys[one], keys[other]))
        return len(a & b) >= NEAR * len(a | b) > 0

    groups = np.arange(len(keys))
    for pairs in _candidates(keys):
        pairs = pairs[groups[pairs[:, 0]] != groups[pairs[:, 1]]]
        ends = groups[pairs[np.array([near(*pair) for pair in pairs.tolist()], bool)]]
        links = coo_array((np.ones(len(ends)), ends.T), (len(keys), len(keys)))
        groups = connected_components(links, directed=False)[1][groups]
    return groups.astype(np.intp)


def _candidates(keys: Sequence[str]) -> Iterator[Groups]:
    """Pairs that share a band, and half of all their hashes. In a crowded band only neighbours are paired."""
    hashes = np.concatenate([_least_hashes(keys[start : start + 500]) for start in range(0, len(keys), 500)])
    bands = _mixed(hashes.reshape(len(keys), _BANDS, _ROWS).transpose(2, 1, 0))
    for band, following in zip(bands, np.roll(bands, 1, axis=0), strict=True):
        order = np.lexsort((following, band))
        for gap in (1, 2):
            pairs = np.stack([order[:-gap], order[gap:]], axis=1)[band[order[:-gap]] == band[order[gap:]]]
            yield pairs[(hashes[pairs[:, 0]] == hashes[pairs[:, 1]]).mean(1) >= 0.5]


def _least_hashes(keys: Sequence[str]) -> NDArray[np.uint32]:
    """For each key and each of many hash functions, the least hash of its runs."""
    padded = [key.ljust(_RUN) for key in keys]
    letters = np.frombuffer("".join(padded).encode("utf-32-le", "surrogatepass"), np.uint32)
    sizes = np.array([len(key) - _RUN + 1 for key in padded])
    starts = np.arange(sizes.sum()) + np.repeat(np.arange(len(keys)) * (_RUN - 1), sizes)
    runs = (_mixed(letters[starts + np.arange(_RUN)[:, None]]) >> 32).astype(np.uint32)
    factors = (_mixed(np.arange(1, _BANDS * _ROWS + 1)[None]) >> 32).astype(np.uint32) | 1
    firsts = sizes.cumsum() - sizes
    return np.stack([np.minimum.reduceat(runs * factor, firsts) for factor in factors], axis=1)


def _mixed(parts: NDArray[np.integer]) -> NDArray[np.uint64]:
    """One well-spread number for each column of parts."""
    mixed = np.zeros(parts.shape[1:], np.uint64)
    for part in parts:
        mixed = (mixed ^ part.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ (mixed >> 29)) * np.uint64(0xBF58476D1CE4E5B9)
    return mixed
