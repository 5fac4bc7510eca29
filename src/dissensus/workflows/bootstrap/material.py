"""What a bootstrap draws on: labelled items, a pool, and the frozen validation and test sets."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from dissensus.core.annotations import Annotations
from dissensus.core.errors import DataError, UsageError, listing, note
from dissensus.core.question import REJECTION, Question
from dissensus.corpus.duplicates import duplicate_groups, repeats_of
from dissensus.files.output import new_folder
from dissensus.files.text import parse_json, read_text
from dissensus.formats.columns import Columns
from dissensus.study.folder import read_codebook
from dissensus.workflows.bootstrap.plan import FILE, Plan
from dissensus.workflows.bootstrap.rounds import unanswered, with_rejections
from dissensus.workflows.bootstrap.rows import NO_ROWS, labelled_rows, rows_of, saved, shuffled, texts
from dissensus.workflows.load import Data, load, study_of

HELD = ("test", "validation")


@dataclass(frozen=True)
class Material:
    question: Question
    fields: tuple[str, ...]
    labelled: pl.DataFrame
    pool: pl.DataFrame
    held: dict[str, pl.DataFrame]
    study: Path | None

    def leaks(self, rows: pl.DataFrame) -> pl.Series:
        """Which rows repeat a frozen item, even nearly."""
        return pl.Series(repeats_of(texts(rows), texts(*self.held.values())))


def check_start(home: Path, given: Mapping[str, Data], where: object) -> None:
    """Refuse a run that has nothing to start from, before anything is written."""
    study, files = study_of(home.parent), given.keys() & {"labelled", "pool"}
    if study and files:
        raise UsageError(
            f"{home.parent} is a study, so it is its own --labelled and --pool. "
            "Give it labels with `dissensus import`, and a pool with `dissensus add`."
        )
    if not study and len(files) < 2 and not (home / "inputs").exists():
        raise UsageError(
            f"{home.parent} is no study, so name the files to start from: --labelled FILE --pool FILE."
        )
    if where and not study and "pool" not in given:
        raise UsageError("--where takes a part of the pool as it is read. Give --pool FILE with it.")
    if any(home.glob("[!.]*")) and not (home / FILE).exists() and not (home / "version-0").exists():
        raise DataError(f"{home} holds files that are no bootstrap's. Choose another folder, or move them.")


def gather(home: Path, plan: Plan, given: Mapping[str, Data]) -> Material:
    """Read the study or the files given, and keep a copy of files, so that later runs need not name them."""
    inputs, first = home / "inputs", home / "version-0"
    study = home.parent if study_of(home.parent) else None
    known = inputs.exists() or first.exists()
    about = parse_json(read_text(inputs / "about.json"), str(inputs)) if known else {}
    parts = {path.stem: saved(path) for path in inputs.glob("*.parquet")}
    reading = {name: value for name, value in plan.reading.items() if name not in ("where", "question")}
    if study or "labelled" in given:
        data = load(study or given["labelled"], **reading)
        question = _question(data, plan.reading.get("question") or (first.exists() and about["question"]))
        fields = data.fields
        if not fields:
            raise DataError("The labelled data has no text. Name its column with --text COLUMN.")
        parts["labelled"] = labelled_rows(with_rejections(data, question.name), question)
    else:
        question, fields = (
            Question(about["question"], options=tuple(about["options"])),
            tuple(about["fields"]),
        )
    if first.exists() and (question.name, list(fields)) != (about["question"], about["fields"]):
        raise UsageError(
            f'{home} learns "{about["question"]}" from {listing(about["fields"])}, and this is "{question.name}" '
            f"from {listing(fields)}. Move that folder away to start anew."
        )
    if study:
        if question.name not in read_codebook(study).questions:
            raise DataError(
                f'The labels answer "{question.name}", which study.yaml does not ask. Add it there.'
            )
        parts["pool"] = rows_of(load(unanswered(data, question.name), where=plan.reading.get("where")))
    for name in sorted(given.keys() - {"labelled"}):
        rows = _read(name, given[name], plan, question, fields)
        if name in HELD and first.exists() and not rows.equals(parts.get(name, NO_ROWS)):
            raise UsageError(
                f"The {name} set is frozen, as {first / name}.csv, and this one differs. "
                f"Leave --{name} out, or move {home} away to start anew."
            )
        parts[name] = rows
    held = {name: saved(first / name) for name in HELD} if first.exists() else _hold_out(parts, plan)
    with new_folder(inputs) as draft:
        about = {"question": question.name, "options": question.options, "fields": fields}
        (draft / "about.json").write_text(json.dumps(about), encoding="utf-8")
        for name in parts.keys() & HELD if study else parts:
            parts[name].write_parquet(draft / f"{name}.parquet")
    # Two files often number their rows alike.
    clash = pl.col("item").is_in(parts["labelled"]["item"].implode())
    pool = parts["pool"].with_columns(item=pl.when(clash).then("pool-" + pl.col("item")).otherwise("item"))
    return Material(question, fields, parts["labelled"], pool, held, study)


def _question(data: Annotations, chosen: Any) -> Question:
    """The question that was named, or else the only one with labels to learn."""
    said = {*data.counted["question"], *data.verdicts["question"]} - {REJECTION}
    named = data.only_questions([chosen] if isinstance(chosen, str) else chosen) if chosen else data
    found = [q for q in named.questions.values() if q.kind in ("choice", "scale") and q.name in said]
    if len(found) > 1:
        raise UsageError(
            f"A model learns one question. Choose with --question: {listing(q.name for q in found)}."
        )
    if not found:
        raise DataError(
            "No item has a label for a question of kind choice or scale. In a study, answer some items or "
            "`dissensus import` them. In a table, name the column of labels with --label COLUMN."
        )
    return found[0]


def _read(name: str, source: Data, plan: Plan, question: Question, fields: Sequence[str]) -> pl.DataFrame:
    """The pool, or a set to freeze. It is read like the labelled data."""
    kept = ("item", "text", "focus", *(["where"] if name == "pool" else ["label", "annotator", "verdict"]))
    options = {key: value for key, value in plan.reading.items() if key in kept}
    data = load(
        source, items_only=name == "pool", likely=Columns(text=fields, label=[question.name]), **options
    )
    if len(data.fields) != len(fields):
        raise DataError(
            f"The labelled data's texts are {listing(fields)}, and those of --{name} are {listing(data.fields)}. "
            "Give both the same columns."
        )
    if name == "pool":
        return rows_of(data)
    theirs = _question(data, question.name in data.questions and question.name)
    rows = labelled_rows(data, theirs).drop_nulls("label")
    spelled = {label: question.option(label, f"--{name}") for label in rows["label"].unique().sort()}
    return rows.with_columns(pl.col("label").replace(spelled))


def _hold_out(parts: Mapping[str, pl.DataFrame], plan: Plan) -> dict[str, pl.DataFrame]:
    """The test and validation sets, with no text in both. One that was not given is a share of each label."""
    rows = shuffled(parts["labelled"].filter(~pl.col("basis").is_in(["assumed", "model"])), plan.seed)
    rows = rows.filter(pl.Series(duplicate_groups(texts(rows))).is_first_distinct(), ~plan.rejects())
    rows = rows.with_columns(quota=(pl.len().over("label") * plan.hold_out + 1e-9).floor())
    held = {name: parts.get(name, NO_ROWS) for name in HELD}
    for name in (name for name in HELD if name not in parts):
        free = rows.filter(~repeats_of(texts(rows), texts(*held.values())))
        held[name] = free.filter(pl.int_range(pl.len()).over("label") < pl.col("quota")).drop("quota")
        if held[name].is_empty() and plan.hold_out:
            note(f"There are too few labelled items to hold out a {name} set. --{name} FILE gives one.")
    held["validation"] = held["validation"].filter(
        ~repeats_of(texts(held["validation"]), texts(held["test"]))
    )
    return held
