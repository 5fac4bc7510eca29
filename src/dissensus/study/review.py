"""Expert review. One opinion is a verdict, unless it asks for a second; two that differ go to a third."""

import json
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from dissensus.core.errors import DataError
from dissensus.core.rules import resolve
from dissensus.study.store import Db, Refused, Round, Row, dump
from dissensus.study.tasks import Reply, as_json, decode, latest, shown

Case = tuple[int, int]  # a round and an item


def decide(opinions: Sequence[Row]) -> dict[str, str] | None:
    """The verdict of these opinions, oldest first, or None while it takes another."""
    said = [json.loads(opinion.answers) for opinion in opinions]
    if not said or (len(said) == 1 and opinions[0].unsure) or (len(said) == 2 and said[0] != said[1]):
        return None
    if len(said) < 3:
        return dict(said[0])
    # The third settles only what the first two dispute.
    agreed = {name: value for name, value in said[0].items() if said[1].get(name) == value}
    return {name: v for name, v in said[2].items() if name in said[0] or name in said[1]} | agreed


def opinions(db: Db) -> dict[Case, list[Row]]:
    """All that reviewers have said, oldest round first."""
    cases = defaultdict(list)
    for row in db.all(
        """SELECT r.*, i.name AS item_name, p.name AS reviewer FROM reviews r JOIN items i ON i.id = r.item
        JOIN people p ON p.id = r.person WHERE r.answers IS NOT NULL ORDER BY r.round, r.time"""
    ):
        cases[row.round, row.item].append(row)
    return cases


def verdicts(db: Db) -> Iterator[tuple[str, str, str]]:
    """The item, question and value of each verdict, oldest round first."""
    for said in opinions(db).values():
        yield from ((said[0].item_name, *entry) for entry in (decide(said) or {}).items())


def next_case(db: Db, person: Row, queue: Iterable[Case]) -> Reply:
    """The case that a reviewer holds, or else one that awaits another opinion, or else the queue's first."""
    held = db.all("SELECT * FROM reviews WHERE answers IS NULL")
    for row in held:
        if row.person == person.id:
            return _show(db, row.handle, person)
    busy = {
        (row.round, row.item)
        for row in held
        if db.now < row.time + 60 * db.round(row.round).book.lease_minutes
    }
    cases = opinions(db)
    undecided = [case for case, said in cases.items() if decide(said) is None]
    wanted = (case for case in undecided if all(opinion.person != person.id for opinion in cases[case]))
    fresh = (case for case in queue if case not in cases)
    for round, item in (case for source in (wanted, fresh) for case in source if case not in busy):
        handle = secrets.token_hex(12)
        db.insert(
            "reviews",
            ("handle", "round", "item", "person", "time"),
            [(handle, round, item, person.id, db.now)],
        )
        return _show(db, handle, person)
    return {"item": None}


def incomplete(db: Db) -> set[Case]:
    """The items of the open round that will get more answers."""
    sql = """SELECT round, item FROM seats WHERE free > 0 AND round = (SELECT id FROM rounds WHERE closed IS NULL)
        UNION SELECT round, item FROM tasks WHERE state = 'held'"""
    return set(map(tuple, db.all(sql)))


def earlier_case(db: Db, person: Row, back: int) -> Reply:
    handle = db.value(
        """SELECT handle FROM reviews WHERE person = :person AND answers IS NOT NULL
        ORDER BY time DESC LIMIT 1 OFFSET :skip""",
        person=person.id,
        skip=back - 1,
    )
    return _show(db, handle, person) if handle else {"item": None}


def _own(db: Db, person: Row, handle: str) -> Row:
    row = db.one(
        """SELECT r.*, i.content, i.focus FROM reviews r JOIN items i ON i.id = r.item
        WHERE r.handle = :handle AND r.person = :person""",
        handle=handle,
        person=person.id,
    )
    if row is None:
        raise Refused(404, "You were given no item with this id.")
    return row


def _show(db: Db, handle: str, person: Row) -> Reply:
    """An item with its votes and reasons, but no names and no other reviewer's opinion."""
    case = _own(db, person, handle)
    round = db.round(case.round)
    votes = _votes(db, round, case.item)
    leading = {
        name: options[0]["value"]
        for name, options in votes.items()
        if len(options) == 1 or options[0]["count"] > options[1]["count"]
    }
    answers = as_json(round.book, json.loads(case.answers)) if case.answers else leading
    more = {"votes": votes, "answers": answers, "rationale": case.rationale}
    return {"item": shown(round, handle, case) | more, "step": "review"}


def _votes(db: Db, round: Round, item: int) -> dict[str, list[Reply]]:
    given: dict[str, dict[str | None, list[str | None]]] = defaultdict(lambda: defaultdict(list))
    sql = "SELECT id FROM tasks WHERE round = :round AND item = :item AND standing = 'counted'"
    for task in db.all(sql, round=round.id, item=item):
        for name, answer in latest(db, task.id)[1].items():
            if answer.status in ("chosen", "forced"):
                given[name][answer.value].append(answer.reason)
    return {
        name: [
            {
                "value": decode(round.book.questions[name], value),
                "count": len(why),
                "reasons": sorted(filter(None, why)),
            }
            for value, why in sorted(values.items(), key=lambda pair: (-len(pair[1]), pair[0]))
        ]
        for name, values in given.items()
    }


def give_opinion(
    db: Db, person: Row, handle: str, given: Mapping[str, Any], rationale: str, unsure: bool
) -> None:
    case = _own(db, person, handle)
    book = db.round(case.round).book
    answers = resolve(book, json.loads(case.content), given)
    values = {name: a.value for name, a in answers.items() if book.questions[name].kind != "text"}
    if not values:
        raise DataError("A verdict needs an answer to at least one question that is not free text.")
    db.run(
        """UPDATE reviews SET answers = :answers, rationale = :why, unsure = :unsure, time = :time
        WHERE handle = :handle""",
        answers=dump(values),
        why=rationale.strip(),
        unsure=int(unsure),
        time=case.time if case.answers else db.now,  # a correction keeps its turn
        handle=handle,
    )
