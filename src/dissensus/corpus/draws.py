"""Drawing rows, and dealing them into parts."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray


def lots(ids: Iterable[str], seed: int, purpose: str = "draw") -> NDArray[np.uint64]:
    """A random number for each id, which depends on no other row."""
    digests = (hashlib.blake2b(f"{purpose}:{seed}:{id}".encode(), digest_size=8).digest() for id in ids)
    return np.frombuffer(b"".join(digests), "<u8")


def draw(strata: Sequence[Hashable], merit: NDArray[np.generic], size: int) -> dict[int, int]:
    """Up to `size` rows for each stratum and column of `merit`, the highest first, each row once.
    Returns the column that took each row."""
    taken: dict[int, int] = {}
    filled: Counter[tuple[Hashable, int]] = Counter()
    for place in np.argsort(merit, axis=None, kind="stable")[::-1].tolist():
        row, column = divmod(place, merit.shape[1])
        if row not in taken and filled[strata[row], column] < size:
            taken[row] = column
            filled[strata[row], column] += 1
    return taken


def deal(
    groups: Sequence[int], strata: Sequence[str], luck: Sequence[int], shares: Sequence[float]
) -> list[int]:
    """A part for each row, such that a group stays whole and each part gets its share of each stratum."""
    members = defaultdict(list)
    for row in sorted(range(len(groups)), key=luck.__getitem__):
        members[groups[row]].append(row)
    parts, owed = [0] * len(groups), [0.0] * len(shares)
    # Large groups go first, so that single rows can even out what they upset.
    for rows in sorted(members.values(), key=lambda rows: (strata[rows[0]], len(rows) == 1)):
        owed = [debt + len(rows) * share / sum(shares) for debt, share in zip(owed, shares, strict=True)]
        part = max((part for part, share in enumerate(shares) if share), key=owed.__getitem__)
        owed[part] -= len(rows)
        for row in rows:
            parts[row] = part
    return parts
