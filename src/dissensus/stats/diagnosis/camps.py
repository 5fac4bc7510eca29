"""Camps: groups of annotators, each of which agrees more within itself than with the others.

That it must hold for each group keeps skill from passing for a view: careless people agree less with
each other than with the careful. The best split is tested against the best of shuffled answers.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dissensus.stats.counts import Codes, Counts, Floats
from dissensus.stats.diagnosis.panel import Panel, leading, panel_of
from dissensus.stats.likeness import means, ratio, sums

LEVEL = 0.05
NO_CAMP = -1
FEWEST_PEOPLE = 4
_MOST_DEPTH = 3
_LEAST_RISE = 0.1  # disagreement across camps must be this much above that within them
_SAME_ITEMS = 0.85  # groups whose answers correlate more than this differ only in how much they lean
_APART = 0.85  # and are camps only if the split holds this share of the variance in leaning
_HITS = 10  # shuffles as good as the data that end the test


@dataclass(frozen=True)
class Split:
    side: Codes  # for each annotator 0, 1 or NO_CAMP
    strength: float


def find_camps(panel: Panel, level: float = LEVEL, seed: int = 0) -> list[list[str]]:
    """The camps, largest first. Someone who is not clearly nearer to one camp is in none."""
    names = panel.answers.counts.annotators
    cores = _divided(panel, level, np.random.default_rng(seed), _MOST_DEPTH)
    if len(cores) < 2:
        return []
    camp = _placed(panel, camp_codes(names.to_list(), cores))
    camps = [sorted(names.filter(camp == place)) for place in range(len(cores))]
    return ranked(camps)


def ranked(camps: list[list[str]]) -> list[list[str]]:
    """A camp takes two people, and one camp alone is none."""
    camps = sorted((camp for camp in camps if len(camp) > 1), key=lambda camp: (-len(camp), camp))
    return camps if len(camps) > 1 else []


def camp_codes(names: list[str], camps: list[list[str]]) -> Codes:
    places = {name: place for place, camp in enumerate(camps) for name in camp}
    return np.array([places.get(name, NO_CAMP) for name in names], np.int32)


def answer_camps(counts: Counts, camps: list[list[str]]) -> Codes:
    """The camp of each answer. The code of an anonymous vote picks the last entry, which is none."""
    return np.append(camp_codes(counts.annotators.to_list(), camps), NO_CAMP)[counts.annotator]


def _divided(panel: Panel, level: float, random: np.random.Generator, depth: int) -> list[list[str]]:
    answers = panel.answers
    if depth and answers.people >= FEWEST_PEOPLE:
        split = _best(panel, answers.counts.annotator, panel.agreeing)
        if split.strength > 0 and _matters(panel, split.side) and _beyond_chance(panel, split, level, random):
            # Those who were left out of the split may be a third camp, so they go on with the nearer side.
            side = np.where(split.side == NO_CAMP, _nearness(panel, split.side)[0].argmax(axis=1), split.side)
            halves = (panel_of(answers.only(side[answers.counts.annotator] == half)) for half in (0, 1))
            return [camp for half in halves for camp in _divided(half, level / 2, random, depth - 1) if camp]
    return [answers.counts.annotators.to_list()]


def _best(panel: Panel, annotator: Codes, agreeing: Floats) -> Split:
    axes = leading(panel.affinity(agreeing), 3)[1]
    splits = (Split(side, _strength(panel, side[annotator])) for axis in axes.T for side in _sides(axis))
    return max(splits, key=lambda split: round(split.strength, 9))


def _sides(axis: Floats) -> Iterator[Codes]:
    """The two groups that lie farthest apart on an axis; and the same without those in between."""
    ordered, sizes = np.sort(axis), np.arange(2, len(axis) - 1)
    below = np.cumsum(ordered)[sizes - 1]
    low, high = below / sizes, (ordered.sum() - below) / (len(axis) - sizes)
    cut = np.argmax(sizes * (len(axis) - sizes) * (high - low) ** 2)
    side = (axis >= ordered[sizes[cut]]).astype(np.int32)
    yield side
    between = np.abs(axis - (low[cut] + high[cut]) / 2) < (high[cut] - low[cut]) / 4
    if between.any():
        yield np.where(between, NO_CAMP, side)


def _strength(panel: Panel, side: Codes) -> float:
    """The smaller of the two sides' gaps between agreement within and across, in units of its noise.
    Pairs are compared on the same item, as in the Mantel-Haenszel test. `side` is each answer's."""
    counts = panel.answers.counts
    items, twos = len(counts.items), counts.sizes == 2

    def by_stratum(
        values: Floats | Codes,
    ) -> Floats:  # items with two answers hold one pair, so they are pooled
        return np.append(values[~twos], values[twos].sum())

    picks = [(side == half) * 1.0 for half in (0, 1)]
    totals = [panel.cells @ pick for pick in picks]
    sizes = [np.bincount(counts.item, pick, items) for pick in picks]
    across = by_stratum(np.bincount(panel.cell_items, totals[0] * totals[1], items))
    across_pairs, strengths = by_stratum(sizes[0] * sizes[1]), []
    for total, n in zip(totals, sizes, strict=True):
        within = by_stratum(np.bincount(panel.cell_items, total**2, items) - n) / 2
        pairs = by_stratum(n * (n - 1)) / 2
        gap = ratio(within * across_pairs - across * pairs, pairs + across_pairs).sum()
        weight = ratio(pairs * across_pairs, pairs + across_pairs).sum()
        strengths.append(gap / np.sqrt(weight) if weight else 0)
    return float(min(strengths))


def _matters(panel: Panel, side: Codes) -> bool:
    """With enough items any difference is significant. Camps differ by much, and are no mere two ends of
    a range from strict to lenient."""
    halves = sums(side, 2)
    agreement = ratio(halves @ panel.agreeing @ halves.T, halves @ panel.shared @ halves.T)
    if 1 - agreement[0, 1] < (1 + _LEAST_RISE) * (1 - agreement.diagonal().mean()):
        return False
    habits = means(side[panel.answers.counts.annotator], 2) @ panel.answers.rows
    covariance = agreement - (habits @ habits.T).toarray()
    if covariance[0, 1] < _SAME_ITEMS * np.sqrt(np.maximum(covariance.diagonal(), 0).prod()):
        return True
    leaning = panel.leanings @ (np.array([1.0, -1.0]) @ habits)
    groups = means(side, 2) @ leaning
    nearest = np.abs(leaning[:, None] - groups).min(axis=1)
    return bool(np.mean(nearest**2) < (1 - _APART) * leaning.var())


def _beyond_chance(panel: Panel, split: Split, level: float, random: np.random.Generator) -> bool:
    """A permutation test that stops as soon as the outcome is plain (Besag and Clifford 1991)."""
    null: list[float] = []
    for _ in range(round(_HITS / level) - 1):
        annotator = _shuffled(panel, random)
        null.append(_best(panel, annotator, panel.agreeing_if(annotator)).strength)
        hits = sum(strength >= split.strength - 1e-9 for strength in null)
        if hits >= min(_HITS, 3 + 2 * level * len(null)):
            return False
        # The tail beyond the best shuffle falls off at least e-fold with each standard deviation.
        margin = 30 / len(null) + max(0, np.log(10 / len(null) / level))
        if len(null) >= 10 and split.strength > max(null) + margin * max(float(np.std(null)), 0.1):
            break
    return True


def _shuffled(panel: Panel, random: np.random.Generator) -> Codes:
    """Who gave each answer, shuffled within each item. Items with two answers also swap their annotators."""
    counts = panel.answers.counts
    annotator = counts.annotator[np.argsort(counts.item + random.random(len(counts)) / 2)]
    twos = counts.sizes[counts.item] == 2
    annotator[twos] = random.permutation(annotator[twos].reshape(-1, 2)).ravel()
    return annotator


def _nearness(panel: Panel, camp: Codes) -> tuple[Floats, Floats]:
    """Annotators x camps: nearness to the camp's centre, and the number of comparisons behind it. That is
    agreement with the camp less half the camp's own, or all would seem near a camp that keeps to one label."""
    camps = sums(camp, int(camp.max()) + 1)
    excess, pairs = (camps @ (panel.agreeing - panel.usual)).T, (camps @ panel.shared).T
    return ratio(excess, pairs) - ratio(camps @ excess, camps @ pairs).diagonal() / 2, pairs


def _placed(panel: Panel, camp: Codes) -> Codes:
    agreement = panel.agreeing.sum() / panel.shared.sum()
    for _ in range(2):
        nearness, pairs = _nearness(panel, camp)
        people, order = np.arange(len(camp))[:, None], np.argsort(-nearness, axis=1)[:, :2]
        lead = -np.diff(nearness[people, order]).ravel()
        noise = np.sqrt(agreement * (1 - agreement) * (1 / np.maximum(pairs[people, order], 1)).sum(axis=1))
        clear = (lead > noise) & (lead > np.median(lead) / 4)
        camp = np.where(clear, order[:, 0], NO_CAMP)
        if camp.max() < 1:
            break
    return camp
