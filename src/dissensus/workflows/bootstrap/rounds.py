"""Checks in a study: a round of the web app. People see no prediction, so what they say are their own answers."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import polars as pl

from dissensus.core.annotations import Annotations
from dissensus.core.codebook import Codebook
from dissensus.core.question import REJECTION, fold
from dissensus.study import progress
from dissensus.study.folder import open_store, read_codebook
from dissensus.study.items import spread, stored_items
from dissensus.study.rounds import round_ids
from dissensus.workflows.bootstrap.plan import REJECT
from dissensus.workflows.study import begin


def free_name(study: Path, step: int) -> str:
    with open_store(study) as store, store.reading() as db:
        taken = {name.casefold() for name in round_ids(db)}
    return next(name for n in count(1) if (name := f"bootstrap-{step}" + f"-{n}" * (n > 1)) not in taken)


def ask(study: Path, name: str, items: list[str], question: str, reasons: Sequence[str]) -> int:
    """Open the round, unless that was done, and return how many of its items still wait for answers."""
    with open_store(study) as store, store.writing() as db:
        if name not in round_ids(db):
            book = _rejectable(read_codebook(study), question, reasons)
            begin(db, name, book, spread(stored_items(db, keyed=False)), items)
        (round,) = (row for row in progress.rounds(db) if row.name == name)
    return 0 if round.closed else int(round.items - round.complete)


def _rejectable(book: Codebook, question: str, reasons: Sequence[str]) -> Codebook:
    """The codebook with a question of its own for the reasons that are no options, so that none becomes a label."""
    options = {fold(label) for label in book.questions[question].labels}
    extra = [{"label": reason} for reason in dict.fromkeys(reasons) if fold(reason) not in options]
    content = book.model_dump(mode="json")
    if extra:
        content["questions"][question]["optional"] = True
        content["questions"][REJECTION] = {
            "prompt": "Or reject this item:",
            "options": extra,
            "optional": True,
        }
    return Codebook.model_validate_json(json.dumps(content))


def with_rejections(data: Annotations, question: str) -> Annotations:
    """The same data, where a rejection takes the place of that person's answer, so that one majority decides."""

    def merged(rows: pl.DataFrame, *who: str) -> pl.DataFrame:
        rejections = rows.filter(question=REJECTION)
        rejections = rejections.with_columns(question=pl.lit(question), value=REJECT + pl.col("value"))
        return pl.concat([rows.join(rejections, on=["question", *who], how="anti"), rejections])

    return replace(
        data, answers=merged(data.counted, "item", "annotator"), verdicts=merged(data.verdicts, "item")
    )


def unanswered(data: Annotations, question: str) -> Annotations:
    """The items that nobody has answered in a round with this question. Gold items are no part of a pool."""
    asking = [name for name, asked in data.rounds.items() if question in (q.name for q in asked)]
    said = data.counted.filter(pl.col("round").is_in(asking))
    verdicts = data.verdicts.filter((pl.col("question") == question) | (pl.col("source") == "gold"))
    return data.only_items(~pl.col("item").is_in(pl.concat([said["item"], verdicts["item"]]).implode()))


def causes(study: Path) -> dict[str, list[str]]:
    """What the lead tagged each item with."""
    tags = defaultdict(list)
    with open_store(study) as store, store.reading() as db:
        for note in progress.notes(db, causes=True):
            tags[note.item].append(note.text)
    return tags
