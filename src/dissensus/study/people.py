"""Who takes part, how they sign in, and what the lead can do about them."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dissensus.core.codebook import Codebook, Entry
from dissensus.core.errors import DataError, UsageError, clip, listing, suggest
from dissensus.core.pseudonyms import PSEUDONYM
from dissensus.core.rules import check_names, encode
from dissensus.study.seats import claim, end_leases, release
from dissensus.study.store import Db, Refused, Row, dump

ROLES = ("annotator", "reviewer", "lead")


def digest(secret: str) -> str:
    """Tokens are long and random, so a plain hash is as good as a slow one."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def signed_in(db: Db, token: str, roles: Sequence[str] = ROLES) -> Row:
    """The person with this token, and as `open` the id of the open round."""
    person = db.one(
        "SELECT *, (SELECT id FROM rounds WHERE closed IS NULL) AS open FROM people WHERE token = :token",
        token=digest(token),
    )
    if person is None:
        raise Refused(401, "This link is not valid, or no longer. Ask the study's lead for a new one.")
    if person.role not in roles:
        raise Refused(403, f"This is for the role {listing(roles, last='or')}, and yours is {person.role}.")
    return person


def find_person(db: Db, name: str) -> Row:
    if person := db.one("SELECT * FROM people WHERE name = :name", name=name):
        return person
    names = db.column("SELECT name FROM people ORDER BY name")
    raise DataError(
        f'Nobody in the study is called "{clip(name)}". It has {listing(names)}.{suggest(name, names)}'
    )


def linked(db: Db) -> set[str]:
    return set(db.column("SELECT name FROM people WHERE token IS NOT NULL"))


def tag(db: Db) -> str:
    """What ends this study's pseudonyms, and keeps them apart from another's."""
    return "-" + digest("pseudonyms " + db.store.salt)[:4]


def enrol(db: Db, names: Iterable[str]) -> dict[str, int]:
    """Add those who are new, with pseudonyms in the order given. Returns everyone's id."""
    rows = db.all("SELECT name, id, pseudonym FROM people")
    ids, taken = {row.name: row.id for row in rows}, {row.pseudonym for row in rows}
    fresh = [name for name in dict.fromkeys(names) if name not in ids]
    # Someone from an export keeps their pseudonym, so that both studies call them the same.
    kept = {name for name in fresh if PSEUDONYM.fullmatch(name)} - taken
    count, people = db.value("SELECT pseudonyms FROM study"), []
    for id, name in enumerate(fresh, db.next_id("people")):
        pseudonym = name if name in kept else None
        while pseudonym is None:
            count += 1
            pseudonym = None if (free := f"A{count:03}{tag(db)}") in taken or free in kept else free
        ids[name] = id
        people.append((id, name, pseudonym, "annotator"))
    db.insert("people", ("id", "name", "pseudonym", "role"), people)
    db.run("UPDATE study SET pseudonyms = :count", count=count)
    return ids


def invite(db: Db, names: Sequence[str], role: str | None) -> dict[str, str]:
    """A new token for each name, which ends any earlier one. Without a role, known people keep theirs."""
    if role not in (None, *ROLES):
        raise UsageError(f'The role "{role}" is none of {listing(ROLES)}.{suggest(role or "", ROLES)}')
    for name in names:
        if not name or len(name) > 200 or re.search(r"[\x00-\x1f\ud800-\udfff]", name):
            raise UsageError(f"{clip(name)!r} cannot name a person. Give up to 200 characters on one line.")
    ids = enrol(db, sorted(names, key=digest))  # a list is often in an order that would give names away
    tokens = {name: secrets.token_hex(20) for name in names}
    for name, token in tokens.items():
        sql = "UPDATE people SET token = :token, role = COALESCE(:role, role) WHERE id = :id"
        db.run(sql, token=digest(token), role=role, id=ids[name])
    return tokens


def owes_consent(book: Codebook, person: Row) -> bool:
    """Consent is to a text, so a new text is asked anew."""
    return bool(book.consent) and person.consent != digest(book.consent)


def consent(db: Db, book: Codebook, person: Row) -> None:
    if owes_consent(book, person):
        sql = "UPDATE people SET consent = :text, consented = :now WHERE id = :id"
        db.run(sql, text=digest(book.consent), now=db.now, id=person.id)


def unasked(book: Codebook, person: Row) -> dict[str, Entry]:
    """The survey's questions that a person has neither answered nor declined."""
    return {name: entry for name, entry in book.profile.items() if name not in json.loads(person.profile)}


def give_profile(db: Db, book: Codebook, person: Row, given: Mapping[str, Any]) -> None:
    """Keep a person's survey. Each question is asked once, since seats are given by it, and may be declined."""
    if owes_consent(book, person):
        raise Refused(403, "Consent comes before the profile.")
    check_names(list(given), book.profile)
    values = {
        name: encode(entry.question(name), given.get(name)) for name, entry in unasked(book, person).items()
    }
    profile = dump(json.loads(person.profile) | values)
    db.run("UPDATE people SET profile = :profile, place = 0 WHERE id = :id", profile=profile, id=person.id)


def revoke(db: Db, person: Row) -> None:
    db.run("UPDATE people SET token = NULL WHERE id = :id", id=person.id)
    end_leases(db, "person = :person", person=person.id)


def exclude(db: Db, person: Row) -> None:
    """Their answers stay in the store but no longer count, and their items go back to the pool."""
    db.run("UPDATE people SET state = 'excluded' WHERE id = :id", id=person.id)
    end_leases(db, "person = :person", person=person.id)
    for task in db.all(
        """UPDATE tasks SET standing = 'excluded' WHERE person = :person AND standing IN ('counted', 'surplus')
        AND state IN ('done', 'rechecked', 'imported') RETURNING *""",
        person=person.id,
    ):
        release(db, task, task.state)


def resume(db: Db, person: Row) -> None:
    """Let someone work again. Their answers count again wherever nobody has taken their seat, and
    someone who was screened out needs no further qualification."""
    db.run(
        "UPDATE people SET state = 'active', resumed = :now, qualified = :qualified WHERE id = :id",
        now=db.now,
        qualified=int(person.qualified or person.state == "screened out"),
        id=person.id,
    )
    for task in db.all(
        "SELECT * FROM tasks WHERE person = :person AND standing = 'excluded'", person=person.id
    ):
        if db.one(
            "SELECT 1 FROM seats WHERE round = :round AND item = :item", round=task.round, item=task.item
        ):
            claim(db, task, person)
        else:
            db.run("UPDATE tasks SET standing = 'counted', seat = '' WHERE id = :id", id=task.id)


def erase(db: Db, person: Row) -> int:
    """Delete all that a person gave, and return how many answers that was."""
    exclude(db, person)
    sql = "DELETE FROM answers WHERE task IN (SELECT id FROM tasks WHERE person = :id)"
    count = db.run(sql, id=person.id).rowcount
    for table in ("tasks", "reviews", "notes"):
        db.run(f"DELETE FROM {table} WHERE person = :id", id=person.id)
    db.run("DELETE FROM people WHERE id = :id", id=person.id)
    return count
