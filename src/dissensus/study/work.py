"""An annotator's way through a round: consent, profile, qualification, items, self-review, the end."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from dissensus.core.rules import resolve
from dissensus.study import people, quality, seats
from dissensus.study.prolific import COMPLETE
from dissensus.study.store import Db, Refused, Round, Row
from dissensus.study.tasks import TASK, Reply, append, latest, own_task, serve, shown, with_own_answers


def next_step(db: Db, person: Row, survey: bool = True, after_gold: bool = False) -> Reply:
    """What a person should do now. A script may go without the `survey`, unless the panel needs it."""
    if person.state != "active" or person.open is None:
        return _stopped(db, person)
    round = db.round(person.open)
    book, me = round.book, {"person": person.id, "round": round.id}
    if round.people_of and not db.one(
        """SELECT 1 FROM tasks WHERE person = :person AND state IN ('done', 'rechecked', 'imported')
        AND round = :round AND standing <> 'qualification'""",
        person=person.id,
        round=round.people_of,
    ):
        return {"item": None, "step": "not in this round"}
    if people.owes_consent(book, person):
        return {"item": None, "step": "consent"}
    if (survey or book.panel) and people.unasked(book, person):
        return {"item": None, "step": "profile"}
    held = db.one(f"{TASK} WHERE t.person = :person AND t.state = 'held' AND t.round = :round", **me)
    if book.qualification and not person.qualified:
        item, progress = quality.next_to_qualify(db, round, book.qualification, person)
        held = held or own_task(
            db, person, serve(db, round, person, item, "qualification", None, progress["attempt"])
        )
        return {"item": shown(round, held.handle, held) | progress, "step": "qualification"}
    number = {"number": person.done + 1}
    if held:
        db.run(
            "UPDATE tasks SET expires = :end WHERE id = :id", end=db.now + 60 * book.lease_minutes, id=held.id
        )
        return {"item": shown(round, held.handle, held) | number}

    seats.end_leases(db, "expires < :now", now=db.now)
    paid = book.prolific if person.submission else None
    seat = None if paid and person.done >= paid.quota else seats.first_free(db, round, person)
    # A pause straight after a gold item would tell which one it was.
    if book.gold and not (after_gold and seat) and quality.below_bar(db, round, book.gold, person):
        db.run("UPDATE people SET state = 'paused' WHERE id = :id", id=person.id)
        return {"item": None, "step": "paused"}
    if seat:
        return {"item": _lease(db, round, person, seat) | number}
    if book.self_review and (
        task := db.one(
            f"{TASK} WHERE t.person = :person AND t.state = 'done' AND t.round = :round "
            "AND t.standing <> 'qualification' ORDER BY t.served LIMIT 1",
            **me,
        )
    ):
        return {"item": with_own_answers(db, task), "step": "self-review"}
    if paid:
        return _stopped(db, person)
    return {"item": None, "step": "waiting"} if seats.may_come_back(db, round, person) else {"item": None}


def _lease(db: Db, round: Round, person: Row, seat: Row) -> Reply:
    if round.book.gold:
        batch = json.loads(seat.content).get(round.book.batch_by) or ""
        if gold := quality.gold_due(db, round, round.book.gold, person, batch):
            task = own_task(db, person, serve(db, round, person, gold, "gold"))
            return shown(round, task.handle, task)
    seats.take(db, round.id, seat.item, seat.panel)
    db.run("UPDATE people SET place = :place WHERE id = :id", place=seat.place, id=person.id)
    return shown(round, serve(db, round, person, seat.item, "counted", seat.panel), seat)


def _stopped(db: Db, person: Row) -> Reply:
    """The end of someone's work. A participant from Prolific gets their code, even if the round has closed."""
    if person.state in ("paused", "excluded"):
        return {"item": None, "step": "paused"}
    books = (
        db.round(id).book for id in db.column("SELECT id FROM rounds ORDER BY closed IS NULL DESC, id DESC")
    )
    codes = next((book.prolific for book in books if book.prolific), None) if person.submission else None
    if person.state == "screened out":
        return {"item": None, "step": "screened out", **(_code(codes.screened_out) if codes else {})}
    if codes and (person.done or person.finished):
        db.run(
            "UPDATE people SET finished = COALESCE(finished, :now) WHERE id = :id", now=db.now, id=person.id
        )
        return {"item": None, "step": "finished", **_code(codes.finished)}
    return {"item": None, "step": "full"} if codes else {"item": None}


def _code(code: str) -> Reply:
    return {"code": code, "link": COMPLETE + quote(code)}


def submit(
    db: Db,
    person: Row,
    handle: str,
    given: Mapping[str, Any],
    reasons: Mapping[str, str],
    seconds: float | None = None,
    recheck: bool = False,
    survey: bool = True,
) -> Reply:
    """Keep a person's answers to an item, and return their next step."""
    task = own_task(db, person, handle)
    round, first = db.round(task.round), task.state in ("held", "lapsed", "skipped")
    answers = resolve(round.book, json.loads(task.content), given, reasons)
    if person.state == "excluded":
        raise Refused(403, "Your work on this study is paused.")
    if task.round != person.open and not first:
        raise Refused(409, f'Round "{round.name}" is closed, so its answers cannot change.')
    testing, extras = task.standing == "qualification", {}
    recheck = recheck and round.book.self_review and task.state == "done" and not testing
    if first or not testing:  # an answer whose key may have been shown is final
        if first and seconds is None:
            seconds = db.now - task.served
        append(db, task, answers, seconds, first or recheck, recheck)
    if first or recheck:
        db.run(
            "UPDATE tasks SET state = :state WHERE id = :id",
            state="rechecked" if recheck else "done",
            id=task.id,
        )
    if first and task.standing == "counted" and task.seat is None:
        if task.round == person.open:
            seats.end_leases(db, "expires < :now", now=db.now)
            seats.claim(db, task, person)
        else:
            db.run("UPDATE tasks SET standing = 'surplus' WHERE id = :id", id=task.id)
    if task.standing == "gold":
        quality.mark(db, task, answers)
    if testing and (rule := round.book.qualification):
        missed = quality.mark(db, task, latest(db, task.id)[1])
        result = quality.judge_attempt(db, round, rule, person) if first and not person.qualified else {}
        extras = {
            key: value
            for key, value in (("feedback", rule.kind == "training" and missed), ("result", result))
            if value
        }
    person = db.one(
        "UPDATE people SET done = done + :more WHERE id = :id RETURNING *, CAST(:open AS INTEGER) AS open",
        more=int(first and not testing and task.round == person.open),
        id=person.id,
        open=person.open,
    )
    return next_step(db, person, survey, after_gold=task.standing == "gold") | extras


def earlier(db: Db, person: Row, back: int) -> Reply:
    """The item that a person answered `back` items ago in the open round, with their answers."""
    task = db.one(
        f"""{TASK} WHERE t.person = :person AND t.state IN ('done', 'rechecked') AND t.round = :round
        AND t.standing <> 'qualification' ORDER BY t.served DESC, t.id DESC LIMIT 1 OFFSET :skip""",
        person=person.id,
        round=person.open,
        skip=back - 1,
    )
    return {"item": task and with_own_answers(db, task) | {"number": person.done + 1 - back}}


def skip(db: Db, person: Row, handle: str) -> None:
    """Give an item back for good."""
    task = own_task(db, person, handle)
    if task.standing == "qualification":
        raise Refused(409, "An item of the qualification cannot be skipped.")
    if task.state in ("held", "lapsed"):
        seats.release(db, task, "skipped")


def leave_note(db: Db, person: Row, kind: str, text: str, handle: str | None) -> None:
    task = own_task(db, person, handle) if handle else None
    at = {"item": task.item if task else None, "round": task.round if task else person.open}
    db.run(
        """INSERT INTO notes (kind, round, item, person, text, time) SELECT :kind, :round, :item, :person, :text, :now
        WHERE NOT EXISTS (SELECT 1 FROM notes WHERE kind = :kind AND person = :person AND text = :text
            AND COALESCE(item, 0) = COALESCE(:item, 0) AND COALESCE(round, 0) = COALESCE(:round, 0))""",
        kind=kind,
        person=person.id,
        text=text,
        now=db.now,
        **at,
    )
