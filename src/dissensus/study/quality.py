"""Items with a known answer: the qualification before the work, and gold hidden within it."""

import json
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence

import polars as pl

from dissensus.core.codebook import Gold, Qualification
from dissensus.core.rules import Answer
from dissensus.stats.coefficients import cohen_kappa, observe
from dissensus.stats.counts import code
from dissensus.stats.distances import NOMINAL
from dissensus.study.store import Db, Round, Row
from dissensus.study.tasks import Reply, as_json, latest


def keyed(db: Db, round: Round, person: Row, purpose: str) -> Sequence[Row]:
    """A round's items for this purpose, each with the person's task on it, if any."""
    return db.all(
        """SELECT k.item, k.batch, k.answers, t.id, t.state, t.attempt, t.correct, t.served FROM answer_keys k
        LEFT JOIN tasks t ON t.round = k.round AND t.item = k.item AND t.person = :person
        WHERE k.round = :round AND k.purpose = :purpose ORDER BY k.item""",
        round=round.id,
        person=person.id,
        purpose=purpose,
    )


def mark(db: Db, task: Row, answers: Mapping[str, Answer]) -> Reply:
    """Record whether an answer meets its key. Returns the key's values where it does not, and their explanation."""
    key = db.one(
        "SELECT * FROM answer_keys WHERE round = :round AND purpose = :purpose AND item = :item",
        round=task.round,
        purpose=task.standing,
        item=task.item,
    )
    missed = {
        name: v for name, v in json.loads(key.answers).items() if answers.get(name, Answer(None)).value != v
    }
    db.run("UPDATE tasks SET correct = :correct WHERE id = :id", correct=int(not missed), id=task.id)
    return (
        {"key": as_json(db.round(task.round).book, missed), "explanation": key.explanation} if missed else {}
    )


def gold_due(db: Db, round: Round, gold: Gold, person: Row, batch: str) -> int | None:
    """A gold item, if it is time for one. Each stretch of 1/rate items has one at a random place, and it
    comes from the batch at hand so that it does not stand out."""
    rows = keyed(db, round, person, "gold")
    unseen = [row for row in rows if row.state in (None, "lapsed")]
    seen = len(rows) - len(unseen)
    chance = random.Random(f"{db.store.salt} {round.id} {person.id} {seen}")
    fitting = [row.item for row in unseen if row.batch == batch]
    return (
        chance.choice(fitting) if fitting and (person.done + 1) * gold.rate > seen + chance.random() else None
    )


def below_bar(db: Db, round: Round, gold: Gold, person: Row) -> bool:
    rows = keyed(db, round, person, "gold")
    marks = [row.correct for row in rows if row.correct is not None and row.served > person.resumed]
    return len(marks) >= gold.after and sum(marks) / len(marks) < gold.bar


def next_to_qualify(db: Db, round: Round, rule: Qualification, person: Row) -> tuple[int, Reply]:
    """An item for the attempt under way, the longest unseen first, and where the attempt stands."""
    rows, attempt = keyed(db, round, person, "qualification"), person.attempts + 1
    left = [row for row in rows if row.attempt != attempt or row.state != "done"]
    random.Random(f"{db.store.salt} {person.id} {attempt} {len(left)}").shuffle(left)
    item = min(left, key=lambda row: row.attempt or 0).item
    return item, {"number": len(rows) - len(left) + 1, "of": min(rule.size, len(rows)), "attempt": attempt}


def judge_attempt(db: Db, round: Round, rule: Qualification, person: Row) -> Reply:
    """Once an attempt is whole: pass the person, let them try again or screen them out, and say which."""
    rows, attempt = keyed(db, round, person, "qualification"), person.attempts + 1
    done = [row for row in rows if row.attempt == attempt and row.state == "done"]
    if len(done) < min(rule.size, len(rows)):
        return {}
    if rule.kind == "test":
        score, needed = sum(row.correct for row in done) / len(done), rule.pass_mark
    else:
        pairs: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
        for row in done:
            _, answers = latest(db, row.id)
            for name, value in json.loads(row.answers).items():
                given = answers.get(name, Answer(None)).value
                pairs[name] += [(row.item, "person", given or ""), (row.item, "key", value)]
        score, needed = sum(map(_kappa, pairs.values())) / len(pairs), rule.kappa
    passed = score >= needed - 1e-9
    db.run(
        "UPDATE people SET attempts = :attempt, qualified = :passed, state = :state WHERE id = :id",
        attempt=attempt,
        passed=int(passed),
        state="active" if passed or attempt < rule.attempts else "screened out",
        id=person.id,
    )
    return {
        "passed": passed,
        "score": score,
        "needed": needed,
        "attempts_left": max(0, rule.attempts - attempt),
    }


def _kappa(rows: Sequence[tuple[int, str, str]]) -> float:
    counts = code(pl.DataFrame(rows, ["item", "annotator", "value"], orient="row").cast(pl.String))
    kappa = cohen_kappa(observe(counts, NOMINAL), counts).figure.value
    return 1.0 if kappa is None else kappa  # the person and the key gave one and the same label throughout
