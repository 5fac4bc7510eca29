"""One person's work on one item: serving it, showing it, and keeping what they answered."""

import json
import secrets
from collections.abc import Mapping
from typing import Any

from dissensus.core.codebook import Codebook, Entry
from dissensus.core.rules import Answer, fixed, settle
from dissensus.study.store import Db, Refused, Round, Row

Reply = dict[str, Any]
TASK = "SELECT t.*, i.content, i.focus FROM tasks t JOIN items i ON i.id = t.item"


def serve(
    db: Db,
    round: Round,
    person: Row,
    item: int,
    standing: str,
    seat: str | None = None,
    attempt: int | None = None,
) -> str:
    """Lease an item to a person, and return its handle. A lapsed handle stays good, since a page may still
    have it. A new attempt gets a new one, so that a delayed answer from the last cannot land in it."""
    handle: str = db.value(
        """INSERT INTO tasks (id, handle, round, item, person, state, standing, seat, attempt, served, expires)
        VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM tasks), :handle, :round, :item, :person, 'held', :standing,
            :seat, :attempt, :now, :expires)
        ON CONFLICT (round, item, person) DO UPDATE SET state = 'held', seat = excluded.seat,
            handle = CASE WHEN tasks.state = 'lapsed' THEN tasks.handle ELSE excluded.handle END,
            attempt = excluded.attempt, served = excluded.served, expires = excluded.expires
        RETURNING handle""",
        handle=secrets.token_hex(12),
        round=round.id,
        item=item,
        person=person.id,
        standing=standing,
        seat=seat,
        attempt=attempt,
        now=db.now,
        expires=None if attempt else db.now + 60 * round.book.lease_minutes,
    )
    return handle


def own_task(db: Db, person: Row, handle: str) -> Row:
    task = db.one(f"{TASK} WHERE t.handle = :handle AND t.person = :person", handle=handle, person=person.id)
    if task is None:
        raise Refused(404, "You were given no item with this id.")
    return task


def shown(round: Round, handle: str, item: Row) -> Reply:
    """All of an item that may leave the server. Conditions on its hidden columns are already settled."""
    book, cells = round.book, json.loads(item.content)
    focus = json.loads(item.focus or "{}")
    rules = [(rule, settle(book, rule.when, cells)) for rule in book.rules]
    extras = {
        "focus": focus if focus.get("field") in book.fields else None,
        "context": cells.get(book.context),
        "options": {name: q.own_labels(cells) for name, q in book.questions.items() if q.options_from},
        "when": {name: settle(book, q.when, cells) for name, q in book.questions.items() if q.when},
        "rules": [
            {
                "when": cases,
                "set": as_json(
                    book, {name: fixed(book.questions[name], name, v) for name, v in rule.set.items()}
                ),
                "expect": rule.expect,
                "because": rule.because,
            }
            for rule, cases in rules
            if cases
        ],
        "passages": [passage.text for passage in book.passages if settle(book, passage.when, cells)],
    }
    fields = {name: cells.get(name) or "" for name in book.fields}
    return {"id": handle, "round": round.id, "fields": fields} | {
        key: value for key, value in extras.items() if value
    }


def with_own_answers(db: Db, task: Row) -> Reply:
    round, (_, answers) = db.round(task.round), latest(db, task.id)
    chosen = {name: answer.value for name, answer in answers.items() if answer.status == "chosen"}
    reasons = {name: answer.reason for name, answer in answers.items() if answer.reason}
    return shown(round, task.handle, task) | {"answers": as_json(round.book, chosen), "reasons": reasons}


def as_json(book: Codebook, values: Mapping[str, str | None]) -> Reply:
    return {name: decode(book.questions[name], value) for name, value in values.items()}


def decode(entry: Entry, value: str | None) -> Any:
    return json.loads(value) if value and entry.kind in ("multi", "spans") else value


def latest(db: Db, task: int) -> tuple[int, dict[str, Answer]]:
    """A task's last revision, and the answers that stand."""
    rows = db.all("SELECT * FROM answers WHERE task = :task ORDER BY revision", task=task)
    answers = {row.question: Answer(row.value, row.status, row.reason) for row in rows}
    return rows[-1].revision if rows else 0, {name: a for name, a in answers.items() if a.value is not None}


def append(
    db: Db, task: Row, answers: Mapping[str, Answer], seconds: float | None, always: bool, recheck: bool
) -> None:
    """Add a revision if it differs from the last, or `always`. It withdraws the answers that it lacks."""
    revision, before = latest(db, task.id)
    if always or before != answers:
        rows = dict.fromkeys(before, Answer(None)) | dict(answers)
        db.insert(
            "answers",
            ("task", "revision", "question", "value", "status", "reason", "time", "seconds", "rechecked"),
            (
                (task.id, revision + 1, name, *answer, db.now, seconds, int(recheck))
                for name, answer in rows.items()
            ),
        )
