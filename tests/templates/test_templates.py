import csv
import re
from functools import cache
from itertools import combinations, product
from pathlib import Path

import pytest

import dissensus
from dissensus.core.codebook_yaml import parse_codebook
from dissensus.core.focus import locate
from dissensus.core.question import TIER
from dissensus.core.rules import Answer, holds, labels_of, resolve, settle

FOLDER = Path(dissensus.__file__).parent / "templates"
NAMES = ["beliefs", "stance", "ideology", "ideology-pilot", "offensiveness", "persuasion", "nli", "errata"]


def read(name, file):
    return (FOLDER / name / file).read_text(encoding="utf-8")


@cache
def codebook(name):
    return parse_codebook(read(name, "study.yaml"))


def items(name):
    return list(csv.DictReader(read(name, "items.csv").splitlines(keepends=True)))


def expected(book, item, given):
    """What the page prompts for, given these answers."""
    facts = {name: {value} if isinstance(value, str) else set(value) for name, value in given.items()}
    rules = [rule for rule in book.rules if holds(settle(book, rule.when, item), facts)]
    return {(name, value) for rule in rules for name, values in rule.expect.items() for value in values}


@pytest.mark.parametrize("name", NAMES)
def test_items_satisfy_the_codebook(name):
    book, rows = codebook(name), items(name)
    assert 6 <= len({row["item"] for row in rows}) == len(rows) <= 10
    for row in rows:
        assert all(row[column] for column in (*book.fields, *book.columns, book.context) if column)
    assert read(name, book.guidelines).startswith(f"# {book.title}\n")
    assert "made-up, model-written" in read(name, "study.yaml")


@pytest.mark.parametrize("name", NAMES)
def test_nothing_stands_between_a_person_and_the_work(name):
    book = codebook(name)
    assert not (book.consent or book.qualification or book.gold or book.panel or book.prolific)


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("beliefs", "qualification"),
        ("ideology", "panel"),
        ("ideology-pilot", "panel"),
        ("offensiveness", "consent"),
        ("offensiveness", "panel"),
        ("nli", "self_review"),
        ("nli", "profile"),
    ],
)
def test_commented_out_parts_work_when_switched_on(name, key):
    text = read(name, "study.yaml")
    blocks = re.findall(rf"(?m)^# {key}:.*\n(?:#   .*\n)*", text)
    assert blocks
    for block in blocks:
        assert getattr(parse_codebook(text + re.sub(r"(?m)^# ", "", block)), key)


def test_beliefs_have_a_trigger_a_paragraph_and_eight_exclusions():
    assert codebook("beliefs").questions["belief"].labels == ("yes", "no")
    assert re.findall(r"(?m)^\| \((\w)\)", read("beliefs", "guidelines.md")) == list("abcdefgh")
    for row in items("beliefs"):
        assert row["sentence"] in row["paragraph"]
        if row["trigger"]:
            assert row["sentence"][slice(*locate(row["sentence"], row["trigger"], ""))] == row["trigger"]


def test_only_a_stance_has_an_expression_and_a_target():
    book, item = codebook("stance"), items("stance")[0]
    assert set(book.questions["expression"].labels) == {"opinion", "direct", "slightly indirect"}
    rest = {"expression": "direct", "target": [{"start": 0, "end": 2, "label": "target"}]}
    assert set(resolve(book, item, {"stance": "oppose", **rest})) == {"stance", "expression", "target"}
    assert set(resolve(book, item, {"stance": "neither", **rest})) == {"stance"}


@pytest.mark.parametrize(
    ("name", "value", "count"), [("ideology", "None", 6), ("ideology-pilot", "Not Applicable", 5)]
)
@pytest.mark.parametrize(("politics", "context"), list(product(["Yes", "No"], repeat=2)))
def test_ideology_skip_rule(name, value, count, politics, context):
    book = codebook(name)
    later = {q: entry.labels[0] for q, entry in list(book.questions.items())[2:] if entry.labels}
    answers = resolve(book, items(name)[0], {"politics": politics, "context": context, **later})
    skipped = "No" in (politics, context)
    assert len(later) == count
    assert answers == {
        "politics": Answer(politics),
        "context": Answer(context),
        **{q: Answer(value, "forced") if skipped else Answer(label) for q, label in later.items()},
    }


@pytest.mark.parametrize("event", range(1, 11))
def test_ideology_event_rules(event):
    book, item = codebook("ideology"), {"event": str(event)}
    pairs = [("revolution", "mubarak")] + [("military", "islamists")] * (event in (9, 10))
    for question in ("revolution", "mubarak", "military", "islamists"):
        for stance in book.questions[question].labels:
            opposite = {"Support": "Oppose", "Oppose": "Support"}.get(stance)
            rivals = {other for pair in pairs if question in pair for other in pair}
            if event == 6 and stance == "Support" and question in ("mubarak", "islamists"):
                rivals |= {"mubarak", "islamists"}
            wanted = {(other, opposite) for other in rivals - {question} if opposite}
            assert expected(book, item, {question: stance}) == wanted

    passages = " ".join(passage.text for passage in book.passages if settle(book, passage.when, item))
    assert len(re.findall(r"201\d", passages)) == 1
    assert ("Shafik" in passages) == (event == 6)
    assert ("assume the opposite" in passages) == (event in (9, 10))


def test_ideology_rounds_are_comparable_and_hide_the_source():
    pilot, refined = codebook("ideology-pilot"), codebook("ideology")
    assert pilot.questions.keys() - refined.questions.keys() == {"seculars", "feedback"}
    assert refined.questions.keys() - pilot.questions.keys() == {"reported", "priority"}
    assert [len(entry.labels) for entry in refined.questions.values()] == [2, 2, 3, 8, 3, 3, 3, 4]
    assert list(pilot.profile) == ["reform", "religion"]
    assert pilot.profile == refined.profile
    assert items("ideology-pilot") == items("ideology")
    assert {row["source"] for row in items("ideology")} == {"RFM", "OGR"}
    for book in (pilot, refined):
        assert "source" not in (*book.fields, *book.columns, book.context)


def test_persuasion_has_the_shared_tasks_labels():
    questions = codebook("persuasion").questions
    assert (len(questions["genre"].labels), len(questions["frames"].labels)) == (3, 14)
    families = questions["techniques"].options
    assert {family.label: len(family.options) for family in families} == {
        "Attack on reputation": 5,
        "Justification": 5,
        "Distraction": 3,
        "Simplification": 3,
        "Call": 3,
        "Manipulative wording": 4,
    }
    assert all(child.definition and child.examples for family in families for child in family.options)


def paths(book, names, given):
    """Every way to answer those of these questions that are asked."""
    if not names:
        yield given
        return
    entry = book.questions[names[0]]
    if entry.when and not holds(entry.when, {name: set(labels) for name, labels in given.items()}):
        yield from paths(book, names[1:], given)
        return
    for size in range(len(entry.labels) + 1):
        for labels in combinations(entry.labels, size):
            yield from paths(book, names[1:], given | {names[0]: list(labels)})


def test_every_persuasion_path_can_be_completed():
    book, item = codebook("persuasion"), items("persuasion")[1]
    start, entry = {"genre": "Opinion", "frames": ["Political"]}, book.questions["techniques"]
    assert resolve(book, item, start | {"persuades": "No"})["techniques"] == Answer("[]", "forced")

    reached = set()
    for path in paths(book, ["means", "aim", "support"], {"persuades": ["Yes"]}):
        families = {family for _, family in expected(book, item, path)}
        ends = {label for name in ("means", "aim", "support") for label in path.get(name, ())}
        assert len(families) == len(ends - {"An argument", "The issue"})
        spans = [
            {"start": 0, "end": 4, "label": label}
            for label in entry.labels
            if TIER in label and label.partition(TIER)[0] in families
        ]
        answers = resolve(book, item, start | path | {"persuades": "Yes", "techniques": spans})
        assert answers.keys() == {*start, *path, "techniques"}
        assert families <= labels_of(entry, answers["techniques"].value)
        reached.add(frozenset(families))
    assert len(reached) == 2**6  # every mix of the six families


def test_errata_options_come_from_the_item():
    book = codebook("errata")
    for row in items("errata"):
        assert len(book.questions["correct"].own_labels(row)) == 4
        assert resolve(book, row, {"correct": row["answer"], "error": "OK"})["correct"].value == row["answer"]
    assert ("error", "No correct answer") in expected(book, {}, {"correct": "(none is right)"})


def test_nli_demands_a_reason():
    assert codebook("nli").questions["label"].justify is True
