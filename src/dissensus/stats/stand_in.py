"""Whether a model could stand in for an annotator: the alternative annotator test (Calderon, Reichart and Dror 2025).

Each annotator is left out in turn. On each of their items, they and the model are scored against the remaining
annotators. The model beats the annotator if a one-sided t-test finds the annotator's lead in items won to be under ε,
corrected by Benjamini and Yekutieli's rule. It passes if it beats at least half of them.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np
import polars as pl
from scipy.special import stdtr

from dissensus.core.question import Question, decode_set, decode_spans, number
from dissensus.core.results import Figure

FEWEST_ITEMS, FALSE_DISCOVERIES = 30, 0.05


@dataclass(frozen=True)
class Contest:
    annotator: str
    items: int
    advantage: float  # the share of the items on which the model does at least as well
    p: float
    beaten: bool


@dataclass(frozen=True)
class StandIn:
    passes: bool | None
    winning_rate: Figure
    advantage: Figure
    annotators: list[Contest]


def stand_in(
    answers: pl.DataFrame, said: Mapping[str, str | None], question: Question, epsilon: float
) -> StandIn:
    """`said` has the model's value for each item that it was asked. Where it gave none, it loses."""
    likeness, leads = _likeness(question), defaultdict(list)
    panels: dict[str, dict[str, str]] = defaultdict(dict)
    named = answers.drop_nulls("annotator").sort("item", "annotator", "revision", "value")
    for item, annotator, value in named["item", "annotator", "value"].iter_rows():
        panels[item][annotator] = value
    for item, panel in panels.items():
        if item not in said or len(panel) < 2:
            continue
        votes, model = Counter(panel.values()), said[item]
        lead = dict.fromkeys(votes, 1.0)
        for own in votes if model is not None else ():
            rest = votes - Counter([own])
            gap = math.fsum(n * (likeness(own, other) - likeness(model, other)) for other, n in rest.items())
            lead[own] = np.sign(round(gap, 9))
        for annotator, own in panel.items():
            leads[annotator].append(lead[own])
    tested = {name: np.array(leads[name]) for name in sorted(leads) if len(leads[name]) >= FEWEST_ITEMS}
    if not tested:
        none = Figure.undefined(f"no named annotator shares {FEWEST_ITEMS} of the items asked with others")
        return StandIn(None, none, none, [])
    p = [_p(lead.mean() - epsilon, lead.std(ddof=1), len(lead)) for lead in tested.values()]
    ranks = np.arange(1, len(p) + 1)
    bar = np.sort(p)[np.sort(p) <= ranks / len(p) * FALSE_DISCOVERIES / np.sum(1 / ranks)].max(initial=-1)
    contests = [
        Contest(name, len(lead), float(np.mean(lead <= 0)), own, bool(own <= bar))
        for (name, lead), own in zip(tested.items(), p, strict=True)
    ]
    rate, advantage = np.mean([(contest.beaten, contest.advantage) for contest in contests], axis=0).tolist()
    return StandIn(rate >= 0.5, Figure(rate), Figure(advantage), contests)


def _p(mean: float, spread: float, size: int) -> float:
    """Of a one-sided t-test that the mean is below 0."""
    return float(stdtr(size - 1, mean / spread * math.sqrt(size)) if spread else mean >= 0)


def _likeness(question: Question) -> Callable[..., float]:
    """Agreement for choices. On a scale, less the squared distance, which ranks as the paper's RMSE does.
    For sets and spans, where the paper leaves the measure open, the Jaccard index."""
    if question.kind == "choice":
        return lambda a, b: float(a == b)
    if question.kind == "scale":
        sizes = [size for option in question.options if (size := number(option)) is not None]
        at = dict(
            zip(question.options, sizes if len(sizes) == len(question.options) else count(), strict=False)
        )
        return lambda a, b: -((at[a] - at[b]) ** 2)

    @cache
    def members(value: str) -> set[object]:
        if question.kind == "multi":
            return {*decode_set(value)}
        return {(place, span.label) for span in decode_spans(value) for place in range(span.start, span.end)}

    return lambda a, b: 1.0 if a == b else len(members(a) & members(b)) / len(members(a) | members(b))
