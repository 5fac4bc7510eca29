"""Participants who arrive from Prolific by one secret study link."""

import re
import secrets
from dataclasses import dataclass
from operator import attrgetter

from dissensus.study.people import digest, invite
from dissensus.study.store import Db, Refused, Row

COMPLETE = "https://app.prolific.com/submissions/complete?cc="
QUERY = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
_ID = re.compile(r"[0-9A-Za-z_-]{1,64}")


@dataclass(frozen=True)
class Participant:
    participant: str
    advice: str  # approve, screened out, look first or unfinished
    items: int


def new_secret(db: Db) -> str:
    """The secret of a new study link, which ends the old one."""
    secret = secrets.token_hex(20)
    db.run("UPDATE study SET prolific = :secret", secret=digest(secret))
    return secret


def arrive(db: Db, secret: str, participant: str, session: str, token: str | None) -> str:
    """A token for a participant. An id is no secret, so someone who returns must also show the token
    in their browser, or the session id that Prolific gave to them alone."""
    round = db.open_round()
    if db.value("SELECT prolific FROM study") != digest(secret):
        raise Refused(401, "This study link is not valid, or no longer.")
    if not (_ID.fullmatch(participant) and _ID.fullmatch(session)) or session == participant:
        raise Refused(
            422, "The link lacks your PROLIFIC_PID or SESSION_ID. Open the study from Prolific's page."
        )
    if known := db.one("SELECT * FROM people WHERE name = :name", name=participant):
        if token and known.token == digest(token):
            return token
        if known.token is None or known.submission != digest(session):
            raise Refused(403, "This Prolific id has already started. Go on in the browser where you began.")
    elif round is None or round.book.prolific is None:
        raise Refused(403, "This study takes no participants now. Please return your submission on Prolific.")
    token = invite(db, [participant], None)[participant]
    db.run(
        "UPDATE people SET submission = :session WHERE name = :name",
        session=digest(session),
        name=participant,
    )
    return token


def participants(db: Db) -> list[Participant]:
    rows = db.all(
        """SELECT p.name, p.state, p.finished, COUNT(CASE WHEN t.state = 'skipped' THEN 1 END) AS skipped,
            COUNT(CASE WHEN t.state IN ('done', 'rechecked') AND t.standing <> 'qualification' THEN 1 END) AS done
        FROM people p LEFT JOIN tasks t ON t.person = p.id WHERE p.submission IS NOT NULL GROUP BY p.id"""
    )
    return sorted(
        (Participant(row.name, _advice(row), row.done) for row in rows),
        key=attrgetter("advice", "participant"),
    )


def _advice(row: Row) -> str:
    if row.state != "active":
        return "screened out" if row.state == "screened out" else "look first"
    if row.finished is None:
        return "unfinished"
    return "look first" if row.skipped > row.done else "approve"  # skipping is a short way to the code
