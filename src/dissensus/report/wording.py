"""Phrases that the views of aggregate, audit, diagnose and reasons share."""

from collections.abc import Mapping, Sequence

from dissensus.core.annotations import ONLY_ROUND
from dissensus.core.errors import clip, listing


def rounds_used(rounds: Sequence[str]) -> list[str]:
    """A sentence that names the rounds, unless the data names none."""
    if list(rounds) == [ONLY_ROUND]:
        return []
    return [f"The answers are from round{'s' * (len(rounds) > 1)} {listing(rounds)}."]


def shares(rates: Mapping[str, float], most: int = 4) -> str:
    """`yes: 60%, no: 40%`, the largest first."""
    ranked = sorted((label for label in rates if rates[label]), key=lambda label: -rates[label])
    return ", ".join(
        [f"{clip(label)}: {rates[label]:.0%}" for label in ranked[:most]] + ["…"] * (len(ranked) > most)
    )


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"
