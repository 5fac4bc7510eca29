"""Whether people who share a profile value answer alike, tested by permuting whole annotators.

A person's answers are not independent, so the sample is the people, however many answers they gave.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from dissensus.core.question import Question, number
from dissensus.stats.counts import Codes, Floats
from dissensus.stats.diagnosis.camps import LEVEL
from dissensus.stats.diagnosis.panel import Panel, products
from dissensus.stats.likeness import label_rates, ratio, sums

MATTERS, NO_SIGN, TOO_FEW = "matters", "no sign", "too few people to tell"
_MOST_GROUPS = 12  # smaller groups than these count as people on their own
_MOST_NUMBERS = 7  # a column with more different numbers, such as age, is cut into thirds


@dataclass(frozen=True)
class Group:
    people: int
    answers: int
    rates: dict[str, float]  # the share of the group's answers that hold each label


@dataclass(frozen=True)
class Attribute:
    finding: str
    p: float  # corrected for all the questions and attributes tested
    within: float | None  # the agreement of two people of one group
    across: float | None
    explains: float | None  # the share of the disagreement that would go if all agreed as within groups
    groups: dict[str, Group]


def attributes_of(
    panels: Mapping[Question, Panel], profiles: pl.DataFrame, seed: int = 0
) -> dict[str, dict[str, Attribute]]:
    """By question and profile column. Across questions the correction is Westfall and Young's, which
    allows for questions that are alike; across columns it is Bonferroni's."""
    marks: Counter[str] = Counter()
    for panel in panels.values():
        marks.update(dict(zip(panel.answers.counts.annotators, panel.answers.marks.tolist(), strict=True)))
    people = sorted(marks, key=marks.__getitem__)
    values = {
        column: grouped(profiles, column, people) for column in profiles.columns if column != "annotator"
    }
    if not values:
        return {question.name: {} for question in panels}
    least = {column: _least_p(list(groups.values())) for column, groups in values.items()}
    tests = max(1, sum(p <= LEVEL for p in least.values()))  # a test that cannot succeed cannot mislead
    kernels = [_kernel(panel) for panel in panels.values()]
    found: dict[str, dict[str, Attribute]] = {question.name: {} for question in panels}
    for column, groups in values.items():
        ps = _permutation_test(list(panels.values()), kernels, groups, seed)
        for (question, panel), p in zip(panels.items(), ps, strict=True):
            here = [groups[name] for name in panel.answers.counts.annotators if name in groups]
            corrected = min(1.0, max(float(p), least[column]) * tests)
            too_few = _least_p(here) * tests > LEVEL
            finding = TOO_FEW if too_few else MATTERS if corrected <= LEVEL else NO_SIGN
            found[question.name][column] = _described(question, panel, groups, finding, corrected)
    return found


def grouped(profiles: pl.DataFrame, column: str, people: Sequence[str]) -> dict[str, str]:
    """The group of each person who has a value."""
    known = dict(profiles.select("annotator", pl.col(column).cast(pl.String)).drop_nulls().iter_rows())
    groups = {name: known[name] for name in people if name in known}
    numbers = {name: size for name, value in groups.items() if (size := number(value)) is not None}
    if len(set(numbers.values())) > _MOST_NUMBERS and len(numbers) > len(groups) / 2:
        sizes = np.array(list(numbers.values()))
        third = np.searchsorted(np.quantile(sizes, [1 / 3, 2 / 3]), sizes)
        bands = {t: f"{sizes[third == t].min():g} to {sizes[third == t].max():g}" for t in set(third)}
        groups |= {name: bands[t] for name, t in zip(numbers, third, strict=True)}
    return groups


def _least_p(values: Sequence[str]) -> float:
    """The chance that a permutation gives the very same groups, below which no p can fall."""
    sizes = list(Counter(values).values())
    if sum(size > 1 for size in sizes) < 1 or len(sizes) < 2:
        return 1.0
    ways = sum(math.lgamma(count + 1) for count in (*sizes, *Counter(sizes).values()))
    return math.exp(ways - math.lgamma(len(values) + 1))


def _kernel(panel: Panel) -> Floats:
    """How alike each two people are: in their answers to the items they share and, as many share none,
    in how they lean. The two count equally."""
    if not panel.answers.people:
        return np.zeros((0, 0))
    n = panel.answers.totals
    parts = panel.affinity(panel.agreeing), products(sparse.diags_array(n / (n + 10)) @ panel.leanings)
    sizes = [np.linalg.norm(part) for part in parts]
    kernel = sum((part / size for part, size in zip(parts, sizes, strict=True) if size > 1e-9), 0 * parts[0])
    return np.asarray(kernel)


def _permutation_test(
    panels: Sequence[Panel], kernels: Sequence[Floats], groups: Mapping[str, str], seed: int
) -> Floats:
    sizes = Counter(groups.values())
    codes = {value: code for code, (value, _) in enumerate(sizes.most_common())}
    observed = np.array([codes[value] for value in groups.values()], np.int16)
    draws = np.tile(np.sort(observed), (9_999 if len(groups) <= 300 else 999, 1))
    draws = np.vstack([observed, np.random.default_rng(seed).permuted(draws, axis=1)])
    place = {name: index for index, name in enumerate(groups)}
    scores = np.zeros((len(panels), len(draws)))
    for score, panel, kernel in zip(scores, panels, kernels, strict=True):
        names = panel.answers.counts.annotators
        known = np.flatnonzero([name in place for name in names])
        drawn, alike = draws[:, [place[name] for name in names[known]]], kernel[np.ix_(known, known)]
        for code in range(min(_MOST_GROUPS, sum(size > 1 for size in sizes.values()))):
            inside = (drawn == code) * 1.0
            score += ratio(np.einsum("ij,ij->i", inside @ alike, inside), inside.sum(axis=1))
    scores = ratio(scores - scores.mean(axis=1, keepdims=True), scores.std(axis=1, keepdims=True))
    return np.asarray((scores.max(axis=0) >= scores[:, :1] - 1e-9).mean(axis=1))


def _described(
    question: Question, panel: Panel, groups: Mapping[str, str], finding: str, p: float
) -> Attribute:
    counts = panel.answers.counts
    names = sorted({groups[name] for name in counts.annotators if name in groups})
    places = {name: place for place, name in enumerate(names)}
    group: Codes = np.array(
        [places[groups[name]] if name in groups else -1 for name in counts.annotators], int
    )
    by_group = sums(group, len(names))
    agreeing, shared = (by_group @ pairs @ by_group.T for pairs in (panel.agreeing, panel.shared))
    inside, outside = shared.trace(), shared.sum() - shared.trace()
    within = float(agreeing.trace() / inside) if inside else None
    across = float((agreeing.sum() - agreeing.trace()) / outside) if outside else None
    explains = None
    if within is not None and across is not None and (apart := 1 - agreeing.sum() / shared.sum()) > 1e-9:
        # Against what is usual on the same items, since a group may have met on the easy ones.
        explains = float(
            np.clip((within - (by_group @ panel.usual @ by_group.T).trace() / inside) / apart, 0, 1)
        )
    rates = label_rates(counts, question, group[counts.annotator], len(names))
    sizes = zip(by_group.sum(axis=1), by_group @ panel.answers.totals, rates, strict=True)
    described = {name: Group(int(n), int(m), rate) for name, (n, m, rate) in zip(names, sizes, strict=True)}
    return Attribute(finding, p, within, across, explains, described)
