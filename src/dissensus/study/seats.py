"""Exact overlap. An item has `overlap` seats in a round, and only an answer that has a seat counts.

Being served an item takes a seat under a lease. Each person keeps a place in the queue that only moves
forward, unless a seat comes free behind it, so finding work costs the same in a study of any size.
"""

import hashlib
import json
from collections.abc import Iterable

from dissensus.core.errors import note, plural
from dissensus.core.question import in_order
from dissensus.study.store import Db, Round, Row

_TAKEN = """(SELECT COUNT(*) FROM tasks t
    WHERE t.round = seats.round AND t.item = seats.item AND t.seat = seats.panel)"""
_NEW_TO_PERSON = """NOT EXISTS (SELECT 1 FROM tasks t
    WHERE t.round = s.round AND t.item = s.item AND t.person = :person AND t.state <> 'lapsed')"""


def add_seats(db: Db, round: Round, names: Iterable[str] | None = None) -> int:
    """Put items at the end of a round's queue: these, or all that it lacks. Returns how many."""
    book, wanted = round.book, None if names is None else set(names)
    rows = db.all(
        """SELECT id, name, content FROM items i WHERE id NOT IN (SELECT item FROM answer_keys)
        AND NOT EXISTS (SELECT 1 FROM seats s WHERE s.round = :round AND s.item = i.id)""",
        round=round.id,
    )
    queue, blank = [], 0
    for id, name, content in rows:
        if wanted is None or name in wanted:
            cells = json.loads(content)
            if any(map(cells.get, book.fields)):
                key = hashlib.sha256(name.encode()).hexdigest() if book.shuffle else f"{len(name):9}{name}"
                queue.append((cells.get(book.batch_by) or "", key, id))
            else:
                blank += 1
    if blank:
        note(
            f'Round "{round.name}" leaves out {plural(blank, "item")} with no text in the codebook\'s fields.'
        )
    batches = {batch: rank for rank, batch in enumerate(in_order({entry[0] for entry in queue}))}
    queue.sort(key=lambda entry: (batches[entry[0]], entry[1]))
    start = db.value("SELECT COALESCE(MAX(place), 0) + 1 FROM seats WHERE round = :round", round=round.id)
    places = sorted((entry[2], place) for place, entry in enumerate(queue, start))
    seats = (
        (round.id, id, panel, place, need, need) for id, place in places for panel, need in book.seats.items()
    )
    db.insert("seats", ("round", "item", "panel", "place", "need", "free"), seats)
    recount(db, round.id)
    return len(queue)


def recount(db: Db, round: int) -> None:
    """Take the seats of answers that did not come through a lease."""
    db.run(
        f"UPDATE seats SET free = need - {_TAKEN} WHERE round = :round AND free <> need - {_TAKEN}",
        round=round,
    )


def panels(round: Round, person: Row) -> list[str]:
    """The seats that a person may take: their own group's first, so that open ones stay for others."""
    own = round.book.group(json.loads(person.profile))
    return [panel for panel in dict.fromkeys((own, "")) if panel in round.book.seats]


def first_free(db: Db, round: Round, person: Row) -> Row:
    """The first seat left for a person, with its item, or None."""
    sql = f"""SELECT s.item, s.panel, s.place, i.content, i.focus FROM seats s JOIN items i ON i.id = s.item
        WHERE s.round = :round AND s.panel = :panel AND s.free > 0 AND {_NEW_TO_PERSON}
        AND s.place >= (SELECT place FROM people WHERE id = :person) ORDER BY s.place LIMIT 1"""
    found = (db.one(sql, round=round.id, panel=panel, person=person.id) for panel in panels(round, person))
    return min(filter(None, found), key=lambda seat: seat.place, default=None)


def may_come_back(db: Db, round: Round, person: Row) -> bool:
    """Whether someone else holds a seat that this person could take if they walked away."""
    sql = f"SELECT 1 FROM tasks s WHERE s.state = 'held' AND s.round = :round AND s.seat = :panel AND {_NEW_TO_PERSON}"
    return any(db.one(sql, round=round.id, panel=panel, person=person.id) for panel in panels(round, person))


def take(db: Db, round: int, item: int, panel: str) -> bool:
    sql = "UPDATE seats SET free = free - 1 WHERE round = :round AND item = :item AND panel = :panel AND free > 0"
    return db.run(sql, round=round, item=item, panel=panel).rowcount == 1


def claim(db: Db, task: Row, person: Row) -> bool:
    """Seat an answer that has no lease, or else mark it surplus."""
    seat = next((p for p in panels(db.round(task.round), person) if take(db, task.round, task.item, p)), None)
    standing = "surplus" if seat is None else "counted"
    db.run(
        "UPDATE tasks SET seat = :seat, standing = :standing WHERE id = :id",
        seat=seat,
        standing=standing,
        id=task.id,
    )
    return seat is not None


def release(db: Db, task: Row, state: str) -> None:
    """Move a task to another state, and give its seat to a surplus answer or back to the pool."""
    db.run("UPDATE tasks SET state = :state, seat = NULL WHERE id = :id", state=state, id=task.id)
    if task.seat is None:
        return
    at = {"round": task.round, "item": task.item}
    place = db.value(
        "UPDATE seats SET free = free + 1 WHERE round = :round AND item = :item AND panel = :panel RETURNING place",
        panel=task.seat,
        **at,
    )
    if not seat_surplus(db, "t.round = :round AND t.item = :item", **at):
        db.run("UPDATE people SET place = :place WHERE place > :place", place=place)


def seat_surplus(db: Db, condition: str, /, **values: object) -> int:
    """Let surplus answers of the open round count where a seat is free, and return how many do."""
    late = db.all(
        f"""SELECT t.*, p.profile FROM tasks t JOIN people p ON p.id = t.person JOIN rounds r ON r.id = t.round
        WHERE {condition} AND t.standing = 'surplus' AND r.closed IS NULL ORDER BY t.id""",
        **values,
    )
    return sum(claim(db, task, task) for task in late)


def end_leases(db: Db, condition: str, /, **values: object) -> None:
    for task in db.all(f"SELECT * FROM tasks WHERE state = 'held' AND {condition}", **values):
        release(db, task, "lapsed")
