"""Why people disagree."""

from dataclasses import replace
from typing import Unpack

import numpy as np
import polars as pl

from dissensus.core.annotations import Annotations
from dissensus.core.errors import note
from dissensus.core.question import Question
from dissensus.report.diagnose import Causes, Diagnosis
from dissensus.stats.audit.findings import People, assess
from dissensus.stats.counts import Counts, Floats
from dissensus.stats.diagnosis.attributes import Attribute, attributes_of
from dissensus.stats.diagnosis.camps import FEWEST_PEOPLE, answer_camps, camp_codes
from dissensus.stats.diagnosis.disputes import Dispute, confusions, most_disputed, split_items
from dissensus.stats.diagnosis.panel import MOST_PEOPLE, Panel
from dissensus.stats.diagnosis.self_review import self_review
from dissensus.stats.diagnosis.stability import stability
from dissensus.stats.likeness import label_rates, vectors_of
from dissensus.workflows.answered import answered, with_texts
from dissensus.workflows.load import Data, Options, load


def diagnose(data: Data, *, seed: int = 0, **options: Unpack[Options]) -> Diagnosis:
    """For each question: camps, what profiles explain, how much of the disagreement is stable, what
    self-review took back, the labels most confused, and the items that split camps or everyone."""
    annotations = load(data, **options)
    asked = answered(annotations)
    if max(len(counts.annotators) for _, counts in asked) > MOST_PEOPLE:
        note(f"Camps, profiles and stability rest on the {MOST_PEOPLE:,} annotators with the most answers.")
    people = assess(annotations, asked, seed)
    attributes = attributes_of(people.panels, annotations.annotators, seed)
    causes = {q.name: _causes(annotations, q, counts, people, attributes[q.name]) for q, counts in asked}
    return Diagnosis(causes, annotations.counted_rounds)


def _causes(
    data: Annotations, question: Question, counts: Counts, people: People, attributes: dict[str, Attribute]
) -> Causes:
    camps, panel = people.camps[question.name], people.panels[question]
    camp = answer_camps(counts, camps)
    split, paired = split_items(counts, vectors_of(counts, question), camp), counts.sizes > 1

    def disputes(score: Floats) -> list[Dispute]:
        found = most_disputed(counts, question, camp, split, score)
        texts = with_texts(pl.DataFrame({"item": [d.item for d in found]}, {"item": pl.String}), data)["text"]
        return [replace(dispute, text=text or "") for dispute, text in zip(found, texts, strict=True)]

    return Causes(
        disagreement=float(split.overall[paired].mean()) if paired.any() else None,
        camps=camps,
        no_camps_because=None if camps else _why_none(counts, panel),
        camp_rates=label_rates(counts, question, camp, len(camps)),
        attributes=attributes,
        stability=stability(panel, camp_codes(panel.answers.counts.annotators.to_list(), camps)),
        self_review=self_review(data, question),
        confusions=confusions(counts, question),
        splits_camps=disputes(split.gap),
        splits_everyone=disputes(np.where(split.gap > 0, 0, split.overall)),
        disputed=disputes(split.overall),
        coordinates=panel.coordinates(),
    )


def _why_none(counts: Counts, panel: Panel) -> str:
    if not len(counts.annotators):
        return "the votes name no annotators"
    if panel.answers.people < FEWEST_PEOPLE:
        return f"it takes {FEWEST_PEOPLE} annotators who share items to tell"
    return "no split of the annotators stands out from chance"
