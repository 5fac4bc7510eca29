"""What the lead sees of a study under way."""

from collections.abc import Sequence

from dissensus.core.errors import DataError, clip
from dissensus.study.store import Db, Row

CAUSES = ("ambiguous pronoun", "sarcasm", "implied stance", "reported opinion")
_ANSWERED = "t.state IN ('done', 'rechecked', 'imported')"


def rounds(db: Db) -> Sequence[Row]:
    """Each round with its seats, and how many of them and of its items are filled."""
    return db.all(
        f"""SELECT r.id, r.name, r.opened, r.closed, COUNT(x.item) AS items, COALESCE(SUM(x.need), 0) AS need,
            COALESCE(SUM(x.answers), 0) AS answers, COUNT(CASE WHEN x.answers >= x.need THEN 1 END) AS complete
        FROM rounds r LEFT JOIN (
            SELECT round, item, SUM(answers) AS answers, COALESCE(SUM(need), SUM(answers)) AS need FROM (
                SELECT round, item, 0 AS answers, need FROM seats UNION ALL
                SELECT round, item, 1, NULL FROM tasks t WHERE standing = 'counted' AND {_ANSWERED}
            ) AS parts GROUP BY round, item
        ) AS x ON x.round = r.id GROUP BY r.id, r.name, r.opened, r.closed ORDER BY r.id"""
    )


def people(db: Db) -> Sequence[Row]:
    return db.all(
        """SELECT p.name, p.pseudonym, p.role, p.state, p.qualified, p.attempts, p.token IS NOT NULL AS linked,
            MAX(t.served) AS active, COUNT(CASE WHEN t.state = 'skipped' THEN 1 END) AS skipped,
            COUNT(CASE WHEN t.standing = 'gold' THEN t.correct END) AS gold,
            COUNT(CASE WHEN t.standing = 'gold' AND t.correct = 1 THEN 1 END) AS gold_right,
            (SELECT COUNT(answers) FROM reviews r WHERE r.person = p.id) AS reviews
        FROM people p LEFT JOIN tasks t ON t.person = p.id GROUP BY p.id ORDER BY p.state <> 'paused', p.name"""
    )


def items_done(db: Db) -> dict[tuple[str, str], int]:
    """How many items each person has answered in each round."""
    rows = db.all(
        f"""SELECT p.name, r.name, COUNT(*) FROM tasks t JOIN people p ON p.id = t.person
        JOIN rounds r ON r.id = t.round WHERE {_ANSWERED} AND t.standing <> 'qualification' GROUP BY p.name, r.name"""
    )
    return {(person, round): count for person, round, count in rows}


def notes(db: Db, causes: bool = False) -> Sequence[Row]:
    """What annotators wrote or else the causes that the lead tagged, newest first."""
    return db.all(
        """SELECT n.kind, n.text, n.time, i.name AS item, p.name AS person, r.name AS round FROM notes n
        LEFT JOIN items i ON i.id = n.item LEFT JOIN people p ON p.id = n.person LEFT JOIN rounds r ON r.id = n.round
        WHERE (n.kind = 'cause') = :causes ORDER BY n.time DESC""",
        causes=causes,
    )


def tag(db: Db, name: str, causes: Sequence[str]) -> None:
    """Set the causes of disagreement on an item."""
    item = db.value("SELECT id FROM items WHERE name = :name", name=name)
    if item is None:
        raise DataError(f'There is no item "{clip(name)}".')
    db.run("DELETE FROM notes WHERE kind = 'cause' AND item = :item", item=item)
    texts = dict.fromkeys(" ".join(cause.lower().split()) for cause in causes)
    db.insert(
        "notes", ("kind", "item", "text", "time"), [("cause", item, text, db.now) for text in texts if text]
    )


def answers_stamp(db: Db) -> tuple[object, ...]:
    """Something that changes whenever the answers, items or people do."""
    return tuple(
        db.one(
            """SELECT (SELECT COUNT(*) FROM answers), (SELECT COUNT(*) FROM rounds),
            (SELECT id FROM rounds WHERE closed IS NULL),
            (SELECT COUNT(*) + SUM(LENGTH(content)) + COUNT(focus) FROM items),
            (SELECT COUNT(*) FROM tasks WHERE standing = 'counted' AND state <> 'held'),
            (SELECT COUNT(*) + SUM(resumed) + SUM(LENGTH(profile)) FROM people)"""
        )
    )


def verdicts_stamp(db: Db) -> int:
    rows = [
        *db.all("SELECT answers, unsure FROM reviews WHERE answers IS NOT NULL"),
        *db.all("SELECT * FROM verdicts"),
    ]
    return hash(tuple(map(tuple, rows)))
