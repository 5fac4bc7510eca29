"""One finding for each annotator. Disagreeing is never enough to be called careless: the departures must
be many, shared with nobody, and such as guessing would give."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl
from scipy.special import ndtri

from dissensus.core.annotations import Annotations
from dissensus.core.errors import clip, listing, plural
from dissensus.core.question import Question
from dissensus.stats.audit.checks import FEWEST_ITEMS, constant, gold_scores, speeds
from dissensus.stats.audit.dissent import allies, patterns
from dissensus.stats.audit.standing import compared, standings
from dissensus.stats.counts import Counts, counts_of
from dissensus.stats.diagnosis.camps import LEVEL, camp_codes, find_camps, ranked
from dissensus.stats.diagnosis.panel import Panel, panel_of
from dissensus.stats.likeness import Answers, answers_of, label_rates

OK, CARELESS, CONSTANT, DIFFERENT, TOO_FEW = FINDINGS = (
    "ok",
    "careless",
    "constant",
    "different view",
    "too few answers",
)
_LOW_CARE = 0.7  # as if 30% more of the answers were guesses than is usual


@dataclass(frozen=True)
class Annotator:
    annotator: str
    finding: str
    flags: list[str]  # "too fast" and "failed gold"
    evidence: str
    items: int
    agreement: float | None  # with their peers: their camp, or else everyone
    usual: float | None  # the agreement among those peers on the same items
    seconds: float | None  # the median for an item
    gold: int
    gold_right: int
    rates: dict[str, dict[str, float]]  # by question, the share of their answers that hold each label


@dataclass(frozen=True)
class People:
    annotators: list[Annotator]
    camps: dict[str, list[list[str]]]  # by question, without those who are careless or constant
    panels: dict[Question, Panel]


def assess(data: Annotations, asked: Sequence[tuple[Question, Counts]], seed: int = 0) -> People:
    answers = {question: answers_of(counts, question) for question, counts in asked}
    panels = {question: panel_of(own) for question, own in answers.items()}
    camps = {question.name: find_camps(panel, LEVEL / len(asked), seed) for question, panel in panels.items()}
    chosen = data.counted.filter(status="chosen")
    if chosen.height < data.counted.height:  # what a rule filled in says nothing more of a person
        own = replace(data, answers=chosen)
        answers = {question: answers_of(counts_of(own, question), question) for question in answers}
    records = _records(data, answers, camps)
    constants = constant(list(answers.values()))
    doubted = {row["annotator"] for row in records if row["doubted"]} - constants.keys()
    views = _own_views(answers, panels, doubted, {row["annotator"] for row in records if row["departs"]})
    in_camps = {name for found in camps.values() for camp in found for name in camp}
    failed = {row["annotator"] for row in records if row["failed_gold"]} - in_camps
    careless = (doubted | failed) - views.keys()
    unreliable = careless | constants.keys()
    camps = {
        name: ranked([[a for a in camp if a not in unreliable] for camp in found])
        for name, found in camps.items()
    }
    views, rates = _shared_views(camps) | views, _rates(asked)
    judged = [_judged(row, careless, constants, views, rates[row["annotator"]]) for row in records]
    return People(judged, camps, panels)


def _rates(asked: Sequence[tuple[Question, Counts]]) -> dict[str, dict[str, dict[str, float]]]:
    rates: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    for question, counts in asked:
        found = label_rates(counts, question, counts.annotator, len(counts.annotators))
        for name, rate in zip(counts.annotators, found, strict=True):
            rates[name][question.name] = rate
    return rates


def _records(
    data: Annotations, answers: Mapping[Question, Answers], camps: Mapping[str, list[list[str]]]
) -> list[dict[str, Any]]:
    """Each annotator's figures, and whether they agree so little as to be `doubted`."""
    comparisons = [
        compared(own, camp_codes(own.counts.annotators.to_list(), camps[question.name]))
        for question, own in answers.items()
    ]
    people = data.counted.drop_nulls("annotator").group_by("annotator").agg(items=pl.col("item").n_unique())
    gold = gold_scores(data)
    people = people.join(gold, on="annotator", how="full", coalesce=True)
    for figures in (standings(pl.concat(comparisons)), speeds(data.counted)):
        people = people.join(figures, on="annotator", how="left")
    enough = pl.col("items") >= FEWEST_ITEMS
    bar = -ndtri(LEVEL / max(people.filter(enough).height, 1))
    # Haste or failed gold is evidence too, so with either a smaller sample will do.
    plain = (pl.col("z") > bar) | (
        (pl.col("z") > -ndtri(LEVEL)) & (pl.col("too_fast") | pl.col("failed_gold"))
    )
    doubted = enough & (pl.col("care") < _LOW_CARE) & plain
    people = people.with_columns(
        pl.col("items", "gold", "gold_right").fill_null(0), doubted=doubted, departs=pl.col("z") > 1
    )
    return people.sort("annotator").to_dicts()


def _own_views(
    answers: Mapping[Question, Answers],
    panels: Mapping[Question, Panel],
    doubted: set[str],
    departing: set[str],
) -> dict[str, str]:
    views = {}
    for question, own in answers.items():
        for name, (theirs, instead) in patterns(own, doubted).items():
            views[name] = (
                f'on {question.name}, tends to say "{clip(instead)}" where others say "{clip(theirs)}"'
            )
        for name, ally in allies(panels[question], doubted, departing).items():
            views[name] = f"on {question.name}, departs from the others together with {ally}"
    return views


def _shared_views(camps: Mapping[str, list[list[str]]]) -> dict[str, str]:
    """Everyone in a camp holds a different view, unless that camp is the one largest."""
    views: dict[str, str] = {}
    for question, found in camps.items():
        for camp in found[1:] if found and len(found[0]) > len(found[1]) else found:
            for name in camp:
                mates = listing([other for other in camp[:4] if other != name]) if len(camp) < 5 else ""
                views.setdefault(
                    name, f"on {question}, in a camp with {mates or plural(len(camp) - 1, 'other')}"
                )
    return views


def _judged(
    row: Mapping[str, Any],
    careless: set[str],
    constants: Mapping[str, str],
    views: Mapping[str, str],
    rates: dict[str, dict[str, float]],
) -> Annotator:
    name = row["annotator"]
    agrees = "nobody else answered these items"
    if row["agreement"] is not None:
        agrees = f"agrees {row['agreement']:.0%} with peers, where {row['usual']:.0%} is usual"
    if row["items"] < FEWEST_ITEMS:
        finding, evidence = TOO_FEW, [f"{plural(row['items'], 'item')}, and it takes {FEWEST_ITEMS} to tell"]
    elif name in constants:
        finding, evidence = CONSTANT, [constants[name]]
    elif name in careless:
        finding, evidence = CARELESS, [agrees + (", with no pattern and no ally" if row["doubted"] else "")]
    else:
        finding, evidence = (DIFFERENT, [views[name]]) if name in views else (OK, [agrees])
    flags = {}
    if row["too_fast"]:
        flags["too fast"] = f"{row['seconds']:.1f} s an item, where {row['usual_seconds']:.1f} s is usual"
    if row["failed_gold"]:
        flags["failed gold"] = f"{row['gold_right']:,} of {row['gold']:,} gold answers right"
    figures = {key: row[key] for key in ("items", "agreement", "usual", "seconds", "gold", "gold_right")}
    return Annotator(
        name, finding, list(flags), "; ".join([*evidence, *flags.values()]), **figures, rates=rates
    )
