"""Outside answers, profiles and verdicts into the store. What is already there is not added again."""

import json

import polars as pl

from dissensus.core.annotations import COUNTING, ONLY_ROUND, Annotations
from dissensus.core.errors import listing, note
from dissensus.core.pseudonyms import pseudonyms, renamed
from dissensus.study.items import frame, item_ids
from dissensus.study.people import digest, enrol, tag
from dissensus.study.read import stored_answers
from dissensus.study.rounds import round_ids
from dissensus.study.seats import end_leases, panels, recount
from dissensus.study.store import Db, dump

_TASK = ["round", "item", "annotator"]
_SAME = [*_TASK, "question"]
_SAID = [*_SAME, "value", "reason"]


def under_own_names(db: Db, data: Annotations) -> Annotations:
    """The study's own export is of people whom it knows, or has been told to forget."""
    known = dict(db.all("SELECT pseudonym, name FROM people"))
    names = data.annotators["annotator"]
    if gone := [name for name in names if name.endswith(tag(db)) and name not in known]:
        note(f"Left out {listing(gone)}, whom this study has erased.")
        data = data.only_annotators(set(names) - set(gone))
    return renamed(data, known)


def add_answers(db: Db, data: Annotations) -> int:
    """Store answers whose items and rounds are in the store. Returns how many were new."""
    order = pseudonyms(data)
    people = enrol(db, sorted(order, key=order.__getitem__))
    _add_profiles(db, data, people)
    new = _unseen(data.answers, stored_answers(db))
    if new.is_empty():
        return 0
    new = new.join(item_ids(db), on="item").with_columns(
        round_id=pl.col("round").replace_strict(round_ids(db), return_dtype=pl.Int64),
        person=pl.col("annotator").replace_strict(people, default=None, return_dtype=pl.Int64),
        # Each anonymous vote on a question stands for another person.
        voter=pl.when(pl.col("annotator").is_null()).then(pl.int_range(pl.len()).over(_SAME)).otherwise(0),
    )
    key = ["round_id", "item_id", "person", "voter"]
    tasks = _add_tasks(db, new.group_by(key).agg(counts=pl.col("status").is_in(COUNTING).any()).sort(key))
    rows = (
        new.join(tasks, on=key, nulls_equal=True)
        .sort("task", "revision", "question")
        .select(
            "task",
            "revision",
            "question",
            "value",
            "status",
            "reason",
            pl.col("time").dt.epoch("us") / 1e6,
            "seconds",
            pl.col("rechecked").cast(pl.Int8),
        )
    )
    db.insert("answers", rows.columns, rows.iter_rows())
    for round in new["round_id"].unique():
        recount(db, round)
    return rows.height


def home_round(db: Db, answers: pl.DataFrame) -> str:
    """The round for answers that name none: where the same ones went before, or else the open one."""
    said = answers.select("item", "annotator", "question", "value").sort(pl.all()).write_csv()
    same, open = digest(said), db.open_round()
    db.run(
        "INSERT INTO imports (digest, round) VALUES (:same, :round) ON CONFLICT DO NOTHING",
        same=same,
        round=open.name if open else ONLY_ROUND,
    )
    return str(db.value("SELECT round FROM imports WHERE digest = :same", same=same))


def _unseen(answers: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    """A person's first answer comes with its history. One that differs from all that they are known to
    have said is a revision. Anonymous votes are told apart by counting them."""
    answers = answers.sort(*_SAID, "revision", "status", "time", "seconds")
    if stored.is_empty():
        return answers
    named, nth = pl.col("annotator").is_not_null(), pl.int_range(pl.len()).over(_SAID).alias("nth")
    votes, known_votes = (part.filter(~named).with_columns(nth) for part in (answers, stored))
    answers = answers.filter(named)
    last = stored.filter(named).group_by(_SAME).agg(next=pl.max("revision") + 1)
    changed = (
        answers.filter(pl.col("revision") == pl.max("revision").over(_SAME))
        .join(stored, on=_SAID, how="anti", nulls_equal=True)
        .join(last, on=_SAME)
    )
    return pl.concat(
        [
            votes.join(known_votes, on=[*_SAID, "nth"], how="anti", nulls_equal=True).drop("nth"),
            answers.join(last, on=_SAME, how="anti"),
            changed.with_columns(revision="next").drop("next"),
        ]
    )


def _add_tasks(db: Db, wanted: pl.DataFrame) -> pl.DataFrame:
    """Each round, item and person with the id of its task. An answer that counts takes a seat, free or not."""
    key = ["round_id", "item_id", "person"]
    ids = dict.fromkeys(["task", *key], pl.Int64)
    sql = "SELECT id, round, item, person FROM tasks WHERE state {} ('done', 'rechecked', 'imported')"
    for task in frame(db, sql.format("NOT IN"), ids).join(wanted, on=key, how="semi")["task"]:
        end_leases(db, "id = :id", id=task)  # it was served here, and answered elsewhere
        db.run("DELETE FROM tasks WHERE id = :id", id=task)
    wanted = wanted.join(frame(db, sql.format("IN"), ids), on=key, how="left", maintain_order="left")
    fresh = wanted.filter(pl.col("task").is_null()).with_columns(
        task=pl.int_range(pl.len()) + db.next_id("tasks")
    )
    people = {person.id: person for person in db.all("SELECT id, state, profile FROM people")}
    kinds = {}
    for round, person in fresh.select("round_id", "person").unique().iter_rows():
        seats = panels(db.round(round), people[person]) if person else []
        excluded = person and people[person].state == "excluded"
        kinds[round, person] = ("excluded", None) if excluded else ("counted", next(iter(seats), ""))
    rows = (
        (task, round, item, person, "imported", *(kinds[round, person] if counts else ("aside", None)))
        for task, round, item, person, counts in fresh.select("task", *key, "counts").iter_rows()
    )
    db.insert("tasks", ("id", "round", "item", "person", "state", "standing", "seat"), rows)
    return pl.concat([wanted.drop_nulls("task"), fresh])


def _add_profiles(db: Db, data: Annotations, people: dict[str, int]) -> None:
    known = {id: json.loads(profile) for id, profile in db.all("SELECT id, profile FROM people")}
    for row in data.annotators.iter_rows(named=True):
        id = people[row.pop("annotator")]
        if profile := {name: str(value) for name, value in row.items() if value is not None}:
            db.run(
                "UPDATE people SET profile = :profile WHERE id = :id",
                profile=dump(known[id] | profile),
                id=id,
            )


def add_verdicts(db: Db, data: Annotations) -> int:
    """Store verdicts, each in the place of any earlier one on its item and question. Returns how many were new."""
    columns = {"item_id": pl.Int64, "question": pl.String, "value": pl.String, "source": pl.String}
    stored = frame(db, "SELECT item, question, value, source FROM verdicts", columns)
    given = data.verdicts.drop_nulls().join(item_ids(db), on="item").select(list(columns))
    new = (
        given.sort(list(columns))
        .unique(["item_id", "question"], keep="first")
        .join(stored, on=list(columns), how="anti")
    )
    for item, question in (
        stored.join(new, on=["item_id", "question"], how="semi").select("item_id", "question").rows()
    ):
        db.run(
            "DELETE FROM verdicts WHERE item = :item AND question = :question", item=item, question=question
        )
    db.insert("verdicts", ("item", "question", "value", "source"), new.iter_rows())
    return new.height
