"""Which column of a table is which."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from dissensus.core.errors import DataError, listing, note
from dissensus.core.question import fold, number
from dissensus.files.sheet import Sheet

SYNONYMS = {
    "item": (
        "item",
        "item id",
        "task",
        "task id",
        "unit",
        "unit id",
        "hit id",
        "instance",
        "instance id",
        "id",
        "uid",
    ),
    "annotator": (
        *("annotator", "annotator id", "worker", "worker id", "rater", "rater id", "coder", "coder id"),
        *("judge", "labeler", "labeller", "participant", "participant id"),
    ),
    "label": (
        *("label", "value", "labels", "answer", "rating", "annotation", "judgement", "judgment", "response"),
        *("category", "class", "code", "vote", "score"),
    ),
    "text": ("text", "sentence", "post", "tweet", "comment", "utterance", "content"),
    "time": ("time", "timestamp", "created at", "submitted at", "submit time", "answered at", "datetime"),
}
_NOT_PEOPLE = re.compile(
    r"(?i)gold|truth|majority|consensus|agree(ment)?|total|mean|average|page|year|date|document|source|event|topic"
    r"|batch|round|split|group|index|column 1"
)
# Columns that describe an answer, and are read under their own name.
DETAILS = ("question", "round", "round_order", "revision", "status", "time", "seconds", "reason", "rechecked")


@dataclass(frozen=True)
class Columns:
    """Column names by role. Those that a user leaves out are found by their usual names."""

    item: str | None = None
    annotator: str | None = None
    label: Sequence[str] = ()
    text: Sequence[str] = ()
    profile: Sequence[str] = ()
    focus: str | None = None
    verdict: str | None = None
    reason: str | None = None

    def names(self) -> list[str]:
        single = (self.item, self.annotator, self.focus, self.verdict, self.reason)
        return [*filter(None, single), *self.label, *self.text, *self.profile]


def find_columns(sheet: Sheet, given: Columns) -> Columns:
    taken = {sheet.need(name) for name in given.names()}

    def one(role: str, name: str | None) -> str | None:
        if name:
            return sheet.need(name)
        found = (sheet.find(synonym) for synonym in SYNONYMS.get(role, (role,)))
        return next((column for column in found if column and column not in taken), None)

    def several(role: str, names: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(map(sheet.need, names))) or [*filter(None, [one(role, None)])]

    item, annotator = one("item", given.item), one("annotator", given.annotator)
    text = several("text", given.text) if given.text else _likely_text(sheet, taken, item, one("text", None))
    if item and not given.item and fold(item) in ("id", "uid") and annotator and text:
        item = (
            item if sheet.frame[item].is_duplicated().any() or sheet.frame[text].is_unique().all() else None
        )  # a row's
    return Columns(
        item=item,
        annotator=annotator,
        label=several("label", given.label),
        text=text,
        profile=[sheet.need(name) for name in given.profile],
        **{role: one(role, getattr(given, role)) for role in ("focus", "verdict", "reason")},
    )


def _likely_text(sheet: Sheet, taken: set[str], item: str | None, usual: str | None) -> list[str]:
    for pair in (("premise", "hypothesis"), ("post", "comment"), (usual or "",)):
        found = [column for column in map(sheet.find, pair) if column and column not in taken]
        if len(found) == len(pair) and (usual is None or usual in found):
            # A comment that differs between an item's rows is the annotator's.
            varies = item and sheet.frame.n_unique([item, found[-1]]) > sheet.frame[item].n_unique()
            return found[:-1] if fold(found[-1]) == "comment" and varies else found
    return []


def find_details(sheet: Sheet, columns: Columns) -> dict[str, str]:
    """The columns that say more about each answer, by role."""
    found = {role: sheet.find(*SYNONYMS.get(role, (role,))) for role in DETAILS}
    details = {role: name for role, name in found.items() if name and name not in columns.names()}
    # Beside `value` a column named question says what was asked; beside `label` it may be the item's text.
    if "question" in details and not _names_questions(sheet, columns, details["question"]):
        del details["question"]
    return details | ({"reason": columns.reason} if columns.reason else {})


def _names_questions(sheet: Sheet, columns: Columns, name: str) -> bool:
    if len(columns.label) != 1 or not (columns.item or columns.text):
        return False
    if fold(columns.label[0]) == "value":
        return True
    key = columns.item or columns.text[0]
    return sheet.frame.n_unique([key, name]) > sheet.frame[key].n_unique()


def annotator_columns(sheet: Sheet, columns: Columns, named: Sequence[str]) -> list[str]:
    """In a wide table, the columns that hold answers: those `named`, or else those that draw on the same
    labels as another, and any named like them, as `C` is like `A` and `rater 3` like `rater 1`."""
    if named:
        return [sheet.need(name) for name in named]
    labels = {
        name: {fold(label) for label in sheet.frame[name].drop_nulls().unique()}
        for name in sheet.frame.columns
        if name not in columns.names() and sheet.frame[name].count() and not _NOT_PEOPLE.fullmatch(name)
    }
    users = Counter(label for seen in labels.values() for label in seen)
    numeric = [name for name, seen in labels.items() if all(number(label) is not None for label in seen)]
    stems = {name: re.sub(r"(\d+|(?<![a-z])[a-z])$", "#", name.casefold()) for name in labels}
    alike = {
        stems[name]
        for name, seen in labels.items()
        if (len(numeric) > 1 and name in numeric) or any(users[label] > 1 for label in seen)
    }
    found = [name for name in labels if stems[name] in alike]
    found = found or (list(labels) if len(labels) == 2 and columns.item and not columns.text else [])
    if found:
        note(
            f"{sheet.source}: read columns {listing(found)} as one annotator each. --annotators names others."
        )
    return found


def unclear(sheet: Sheet, missing: str) -> DataError:
    return DataError(
        f"{sheet.source} has no column that is clearly the {missing}. Its columns are "
        f"{listing(sheet.frame.columns, 30)}.\nName it with --{missing} COLUMN."
    )
