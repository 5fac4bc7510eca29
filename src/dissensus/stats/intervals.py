"""95% intervals that hold on few items and rare labels. Items are the sample; annotators are fixed.

All are score intervals: a candidate value is tested with the variance that it would have if it were
true. The variance of the sample alone is far too small when the sample happens to lack the rare cases.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from dissensus.core.results import Figure
from dissensus.stats.counts import Floats

Z = 1.959963984540054
NO_PAIRS = "no item has two answers"


@dataclass(frozen=True)
class Estimate:
    """A figure, and how far each item pulls it. The pulls' sum of squares is its variance."""

    figure: Figure
    items: pl.Series = field(default_factory=lambda: pl.Series("item", [], pl.String))
    pulls: Floats = field(default_factory=lambda: np.zeros(0))
    size: int = 0  # the items behind it
    standard_error: float | None = None

    @classmethod
    def undefined(cls, reason: str) -> "Estimate":
        return cls(Figure.undefined(reason))


@dataclass(frozen=True)
class Change:
    before: Figure
    after: Figure
    change: Figure
    p: float | None = None


def wilson(value: float, size: float) -> Figure:
    """A share of `size` independent cases."""
    middle = value + Z**2 / (2 * size)
    half = Z * math.sqrt(value * (1 - value) / size + (Z / (2 * size)) ** 2)
    low, high = ((middle + sign * half) / (1 + Z**2 / size) for sign in (-1, 1))
    return Figure(value, max(0.0, min(low, value)), min(1.0, max(high, value)))


def share(items: pl.Series, hits: Floats, tries: Floats, reason: str = NO_PAIRS) -> Estimate:
    """All hits over all tries, where the tries within an item are not independent."""
    if not tries.any():
        return Estimate.undefined(reason)
    value = float(np.clip(hits.sum() / tries.sum(), 0, 1))
    return _bounded(value, items, (hits - value * tries) / tries.sum(), int(np.count_nonzero(tries)))


def mean_share(shares: Sequence[Estimate]) -> Estimate:
    """The mean of the shares that are defined, which may rest on the same items."""
    known = [part for part in shares if part.figure.value is not None]
    if len(known) < 2:
        return known[0] if known else Estimate.undefined(NO_PAIRS)
    pulls = _summed(known)
    value = float(np.mean([part.figure.value or 0 for part in known]))
    return _bounded(
        value, pulls["item"], pulls["pull"].to_numpy() / len(known), max(part.size for part in known)
    )


def as_share(coefficient: Estimate) -> Estimate:
    """A coefficient from -1 to 1 with the interval of a share, for items that each hold many units."""
    if (value := coefficient.figure.value) is None:
        return coefficient
    half = _bounded((1 + value) / 2, coefficient.items, coefficient.pulls / 2, coefficient.size).figure
    under, over = _reach(half)
    return replace(coefficient, figure=Figure(value, value - 2 * under, min(value + 2 * over, 1)))


def _bounded(value: float, items: pl.Series, pulls: Floats, size: int) -> Estimate:
    """Wilson's interval at the number of independent cases that would give the same variance."""
    variance = float(pulls @ pulls)
    # One more case, of the greatest variance, keeps a handful of like items from passing for a crowd.
    effect = (size * variance / (value * (1 - value)) if variance > 1e-24 else 1) * size + 1
    return Estimate(wilson(value, size * (size + 1) / effect), items, pulls, size)


def change(before: Estimate, after: Estimate) -> Change:
    """After less before, by Newcombe's square-and-add of the two intervals. Items of the same name are paired."""
    a, b = before.figure, after.figure
    if a.value is None or b.value is None:
        return Change(a, b, Figure.undefined(a.reason or b.reason or ""))
    own = float(before.pulls @ before.pulls), float(after.pulls @ after.pulls)
    both = _summed([before, after])["pull"].to_numpy()
    correlation = 0.0
    if min(own) > 1e-24:
        # It is shrunk where a few items do all the pulling, as those with a rare label do.
        pulling = min(
            part**2 / np.sum(side.pulls**4) for part, side in zip(own, (before, after), strict=True)
        )
        correlation = (both @ both - sum(own)) / (2 * math.sqrt(own[0] * own[1])) * pulling / (pulling + 1)

    def joined(one: float, other: float) -> float:
        return math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    difference = b.value - a.value
    (a_under, a_over), (b_under, b_over) = _reach(a), _reach(b)
    down, up = joined(b_under, a_over), joined(b_over, a_under)
    z = Z * abs(difference) / max(down if difference > 0 else up, 1e-12)
    return Change(a, b, Figure(difference, difference - down, difference + up), math.erfc(z / math.sqrt(2)))


def _reach(figure: Figure) -> tuple[float, float]:
    value = figure.value or 0
    return value - (figure.low or 0), (figure.high or 0) - value


def _summed(estimates: Sequence[Estimate]) -> pl.DataFrame:
    pulls = pl.concat(pl.DataFrame({"item": part.items, "pull": part.pulls}) for part in estimates)
    return pulls.group_by("item", maintain_order=True).sum()
