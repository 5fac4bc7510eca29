"""Faults in a codebook that no single key shows, such as rules that contradict each other."""

from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, product

from dissensus.core.codebook import Case, Codebook, Condition, Entry, Rule
from dissensus.core.errors import DataError, listing, suggest
from dissensus.core.question import TIER, fold
from dissensus.core.rules import Facts, check_names, fixed, holds, labels_of

Place = tuple[str | int, ...]  # the keys that lead to a part of the codebook
Fault = tuple[Place, str]

MOST_STEPS = 100_000


def faults(book: Codebook) -> Iterator[Fault]:
    """Each check relies on those before it, so only the first fault is sure."""
    if len({fold(name) for name in book.fields}) < len(book.fields):
        yield ("fields",), "a field is listed twice."
    for section, entries in (("questions", book.questions), ("profile", book.profile)):
        for name, entry in entries.items():
            yield from (((section, name), fault) for fault in _entry(book, entry, section == "profile"))
    if "annotator" in book.profile:
        yield ("profile", "annotator"), "this name is taken. Choose another."
    for name, entry in book.questions.items():
        yield from (((("questions", name, "when")), fault) for fault in _condition(book, entry.when))
    for index, rule in enumerate(book.rules):
        yield from ((("rules", index), fault) for fault in _rule(book, rule))
    for index, passage in enumerate(book.passages):
        if any(name in book.questions for case in passage.when for name in case):
            yield ("passages", index), "a passage can depend only on an item's columns, not on an answer."
    yield from ((("panel",), fault) for fault in _panel(book))
    if book.prolific and book.qualification and not book.prolific.screened_out:
        yield ("prolific",), "people can fail the qualification, so give their code as screened_out."
    try:
        TopologicalSorter(book.depends).prepare()
    except CycleError as error:
        circle = " decides ".join(f'"{name}"' for name in error.args[1])
        yield ("rules",), f"the rules are circular: {circle}. Remove one, or make it an expect rule."
    yield from _contradictions(book)


def _entry(book: Codebook, entry: Entry, survey: bool) -> Iterator[str]:
    if survey and (entry.kind == "spans" or entry.options_from or entry.when or entry.justify):
        yield "a profile question has no item, so it takes no spans, options_from, when or justify."
    if entry.kind == "text":
        if entry.options or entry.options_from:
            yield "a text question has no options. Remove them, or change its kind."
    elif not entry.options_from and len(entry.labels) < (2 if entry.kind in ("choice", "scale") else 1):
        yield f"a {entry.kind} question needs options, such as [Yes, No]. For free text, give kind: text."
    for label in entry.labels:
        if entry.labels.count(label) > 1:
            yield f'the option "{label}" is listed twice.'
    children = [child for parent in entry.options for child in parent.options]
    if children and entry.kind not in ("multi", "spans"):
        yield "only multi and spans questions have two tiers of options. Give kind: multi."
    if any(child.options for child in children):
        yield "options have two tiers at most."
    if entry.kind in ("multi", "spans") and any(
        TIER in option.label for option in (*entry.options, *children)
    ):
        yield f'"{TIER}" joins a parent and its child, so it cannot stand in a label. List the child under options.'
    if entry.field and entry.field not in book.fields:
        yield f'"{entry.field}" is not one of the fields, {listing(book.fields)}.{suggest(entry.field, book.fields)}'


def _condition(book: Codebook, when: Condition) -> Iterator[str]:
    for case in when:
        if not case or not all(case.values()):
            yield "a condition is empty. Name a question or a column, and a value."
        yield from _labels(book, {name: values for name, values in case.items() if name in book.questions})


def _labels(book: Codebook, named: Mapping[str, Sequence[str]]) -> Iterator[str]:
    for name, values in named.items():
        labels = book.questions[name].labels
        for value in values:
            if value not in labels:
                yield (
                    f'"{value}" is not an option of question "{name}". '
                    f"Its options are {listing(labels)}.{suggest(value, labels)}"
                )


def _rule(book: Codebook, rule: Rule) -> Iterator[str]:
    if not rule.when or not (rule.set or rule.expect):
        yield "a rule needs a condition under when, and set or expect."
    yield from _condition(book, rule.when)
    try:
        check_names([*rule.set, *rule.expect], book.questions)
        for name, values in rule.set.items():
            if book.questions[name].kind not in ("multi", "spans") and len(values) != 1:
                yield f'question "{name}" takes one value, and the rule sets {listing(values)}.'
            fixed(book.questions[name], name, values)
    except DataError as error:
        yield str(error)
    yield from _labels(book, rule.expect)


def _panel(book: Codebook) -> Iterator[str]:
    for name, seats in book.panel.items():
        if name not in book.profile or book.profile[name].kind not in ("choice", "scale"):
            yield f'"{name}" is no choice or scale question under profile.{suggest(name, book.profile)}'
        labels = book.profile[name].labels
        for group in seats.keys() - set(labels):
            yield f'"{group}" is not an option of "{name}". Its options are {listing(labels)}.{suggest(group, labels)}'
        if sum(seats.values()) > book.overlap:
            yield f"it asks for {sum(seats.values())} people an item, and overlap is {book.overlap}. Raise overlap."


def _contradictions(book: Codebook) -> Iterator[Fault]:
    """Two `set` rules clash wherever both can hold. An `expect` may be overruled, so it clashes only with
    a rule that has the very same condition."""
    claims = [
        (index, rule, name, values, enforced)
        for index, rule in enumerate(book.rules)
        for enforced, targets in ((True, rule.set), (False, rule.expect))
        for name, values in targets.items()
    ]
    for (i, first, name, one, hard), (j, second, other, two, firm) in combinations(claims, 2):
        if name != other:
            continue
        if hard and firm:
            clash = set(one) != set(two) and any(
                _possible(book, pair) for pair in product(first.when, second.when)
            )
        else:
            clash = (
                first.when == second.when
                and book.questions[name].kind in ("choice", "scale")
                and not {*one} & {*two}
            )
        if clash:
            yield (
                ("rules", j),
                (
                    f'rules {i + 1} and {j + 1} contradict each other: both can hold, and one makes "{name}" '
                    f"{listing(one)}, the other {listing(two)}. Narrow one of the conditions."
                ),
            )


def _possible(book: Codebook, cases: Sequence[Case]) -> bool:
    """Whether some item and answers make all the cases hold, given what other rules force: a depth-first
    search over the questions and columns that matter."""
    needed, waiting = set(), [name for case in cases for name in case]
    while waiting:
        if (name := waiting.pop()) not in needed:
            needed.add(name)
            waiting += book.depends.get(name, [])
    names = [*sorted(needed - book.questions.keys()), *(name for name in book.order if name in needed)]
    paths: list[Facts] = [{}]
    for _ in range(MOST_STEPS):
        if not paths or len(facts := paths.pop()) == len(names):
            return len(facts) == len(names)
        name = names[len(facts)]
        for labels in _outcomes(book, name, facts):
            if all(labels & {*case[name]} for case in cases if name in case):
                paths.append(facts | {name: labels})
    return True


def _outcomes(book: Codebook, name: str, facts: Facts) -> list[set[str]]:
    """The values of a column or question that conditions can tell apart."""
    named = {value for when in book.conditions for case in when for value in case.get(name, ())}
    if name not in book.questions:
        return [set(), *({other for other in named if fold(other) == fold(value)} for value in named)]
    entry = book.questions[name]
    for rule in book.rules:
        if name in rule.set and holds(rule.when, facts):
            return [labels_of(entry, fixed(entry, name, rule.set[name]))]
    if entry.when and not holds(entry.when, facts):
        return [set()]
    if entry.kind in ("multi", "spans"):
        return [set(), *({one, two} for one in named for two in named)]
    other = entry.optional or entry.options_from or len(named) < len(entry.labels)
    return [{value} for value in named] + ([set()] if other else [])
