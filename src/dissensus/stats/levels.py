"""Which coefficients a question gets, by its level of measurement."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from dissensus.core.errors import UsageError, listing
from dissensus.core.question import TIER, Question, decode_set, encode_set, number
from dissensus.stats import coefficients as of
from dissensus.stats import distances
from dissensus.stats.counts import Counts, Floats
from dissensus.stats.intervals import Estimate
from dissensus.stats.spans import span_agreement

LEVELS = ("nominal", "ordinal", "interval", "ratio", "set")
ORDERED = ("ordinal", "interval", "ratio")
_OWN_LEVEL = {"choice": "nominal", "scale": "ordinal", "multi": "set", "spans": "spans"}


def level_of(question: Question, asked: str | None = None) -> str:
    """The level that was asked for, or else the question's own. Refuses one that the labels cannot bear."""
    own, options = _OWN_LEVEL[question.kind], question.options
    if asked in (None, own) or (asked == "nominal" and own != "spans"):
        return asked or own
    if asked not in ORDERED or own in ("set", "spans"):
        raise UsageError(
            f'Question "{question.name}" is of kind {question.kind}, which has no level {asked}.'
        )
    numbers = [number(option) for option in options]
    if asked == "ratio" and (
        wrong := [o for o, n in zip(options, numbers, strict=True) if n is None or n < 0]
    ):
        raise UsageError(
            f'The ratio level needs numbers of zero or more, and question "{question.name}" has {listing(wrong)}.'
        )
    if own == "nominal" and None in numbers:
        raise UsageError(
            f'The {asked} level needs the order of the labels of question "{question.name}": {listing(options)}.\n'
            "Give them with --order, lowest first and joined by commas."
        )
    return asked


def measure(
    counts: Counts, question: Question, level: str, lengths: Mapping[str, Sequence[int]]
) -> dict[str, Estimate]:
    """Every coefficient that suits the question, by name."""
    exact = of.observe(counts, distances.NOMINAL)
    found = {"pairwise": of.pairwise(exact), "unanimous": of.unanimous(exact)}
    if level == "spans":
        unfit = Estimate.undefined("spans are not a fixed set of labels")
        found |= dict.fromkeys(("fleiss_kappa", "cohen_kappa", "scott_pi", "ac1"), unfit)
        return found | span_agreement(counts, lengths)
    found |= {"fleiss_kappa": of.fleiss_kappa(exact), "cohen_kappa": of.cohen_kappa(exact, counts)}
    found["scott_pi"] = found["fleiss_kappa"] if exact.paired.all() else of.fleiss_kappa(exact, singles=False)
    found["ac1"] = of.gwet_ac(exact)
    found["alpha"] = of.alpha(
        exact if level == "nominal" else of.observe(counts, distance_at(counts, question, level))
    )
    if question.kind == "multi":
        sets = [decode_set(value) for value in counts.labels]
        found["alpha_masi"] = (
            found["alpha"]
            if level == "set"
            else of.alpha(of.observe(counts, distances.of_sets(sets, masi=True)))
        )
        found["alpha_jaccard"] = of.alpha(of.observe(counts, distances.of_sets(sets, masi=False)))
    elif level in ORDERED or question.kind == "scale":
        places = _places(counts.labels, question)
        for name, distance in (("linear", distances.linear), ("quadratic", distances.quadratic)):
            graded = of.observe(counts, distance(places))
            found[f"weighted_kappa_{name}"] = of.cohen_kappa(graded, counts)
            found[f"fleiss_kappa_{name}"] = of.fleiss_kappa(graded)
            found[f"ac2_{name}"] = of.gwet_ac(graded)
    return found


def distance_at(counts: Counts, question: Question, level: str) -> distances.Distance:
    if level == "set":
        return distances.of_sets([decode_set(value) for value in counts.labels], masi=True)
    if level == "ratio":
        return distances.ratio(np.array([number(label) for label in counts.labels], float))
    if level == "ordinal":
        return distances.ordinal(_places(counts.labels, question), (counts.sizes > 1) @ counts.table)
    return distances.quadratic(_places(counts.labels, question)) if level == "interval" else distances.NOMINAL


def _places(labels: Sequence[str], question: Question) -> Floats:
    """Where the labels lie. Numbers keep their gaps, so a point that nobody used still takes its room,
    unless a scale lists them in an order of its own."""
    numbers = np.array([number(label) for label in labels], float)
    steps = np.diff(numbers)
    in_line = question.kind != "scale" or (steps >= 0).all() or (steps <= 0).all()
    return numbers if in_line and not np.isnan(numbers).any() else np.arange(len(labels), dtype=float)


def tiers(counts: Counts, question: Question) -> list[Counts]:
    """A taxonomy's answers cut to each of its tiers. A parent picked alone is its own label in deeper tiers."""
    depth = max((option.count(TIER) + 1 for option in question.options), default=1)
    if depth == 1 or question.kind not in ("choice", "multi"):
        return []

    def cut(label: str, tier: int) -> str:
        return TIER.join(label.split(TIER)[:tier])

    def cut_set(value: str, tier: int) -> str:
        labels = {cut(label, tier) for label in decode_set(value)}
        return encode_set(a for a in labels if not any(b.startswith(a + TIER) for b in labels))

    found = []
    for tier in range(1, depth + 1):
        values = [(cut_set if question.kind == "multi" else cut)(value, tier) for value in counts.labels]
        codes = {value: code for code, value in enumerate(dict.fromkeys(values))}
        recoded = np.array([codes[value] for value in values], np.int32)[counts.label]
        found.append(replace(counts, labels=tuple(codes), label=recoded))
    return found
