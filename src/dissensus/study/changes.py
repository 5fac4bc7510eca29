"""What is new in a round, for someone who worked in an earlier one."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from markdown_it import MarkdownIt

from dissensus.study.store import Db, Round, Row
from dissensus.study.tasks import Reply


def what_changed(db: Db, round: Round, person: Row) -> Reply | None:
    """The lead's word, and the lines of guidelines and questions that came or went since this person's last round."""
    last = db.value(
        """SELECT MAX(round) FROM tasks WHERE person = :person AND round < :round
        AND state IN ('done', 'rechecked', 'imported')""",
        person=person.id,
        round=round.id,
    )
    if last is None:
        return None
    old, new = list(_lines(db.round(last))), list(_lines(round))
    lines = [
        {"change": change, "text": text}
        for kind, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if kind != "equal"
        for change, texts in (("removed", old[i:j]), ("added", new[k:m]))
        for text in texts
    ]
    return {"note": round.changes, "lines": lines}


def _lines(round: Round) -> Iterator[str]:
    # By heading, paragraph and list entry, so that wrapping a paragraph anew is no change.
    for block in MarkdownIt("js-default").parse(round.guidelines):
        if words := "".join(
            " " if "break" in part.type else part.content for part in block.children or [block]
        ):
            yield words
    for name, entry in round.book.questions.items():
        yield f"{entry.prompt or name} ({' / '.join(entry.labels) or entry.kind}) {entry.help}".strip()
        options = (option for parent in entry.options for option in (parent, *parent.options))
        yield from (f"{option.label}: {option.definition}" for option in options if option.definition)
    yield from (rule.because for rule in round.book.rules if rule.because)
    yield from (" ".join(passage.text.split()) for passage in round.book.passages)
