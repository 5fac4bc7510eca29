import json

import polars as pl
import pytest

import dissensus

pytestmark = pytest.mark.usefixtures("database")
FULL = {"political": "Yes", "stance": "Support", "council": "Oppose"}


def test_changing_the_gate_forces_the_later_answers_in_the_store_and_exports(harbour, tmp_path):
    study = harbour()
    person = study.person("a")
    item = person.next()["item"]
    person.answer(item, FULL)
    person.answer(item, FULL | {"political": "No"})
    expected = [("council", "None", "forced"), ("political", "No", "chosen"), ("stance", "None", "forced")]
    assert study.said("question", "value", "status") == expected
    assert len(study.said("revision", counted=False)) == 6
    dissensus.export(study.folder, out=tmp_path / "out.csv")
    assert pl.read_csv(tmp_path / "out.csv").select("question", "value", "status").rows() == expected


@pytest.mark.parametrize(
    "answers",
    [
        FULL | {"stance": "Suport"},
        {"political": "No", "stance": "Suport"},
        {"political": "Yes"},
        FULL | {"stance": ["Support"]},
        FULL | {"political": True},
        FULL | {"mood": "Fine"},
        "Yes",
    ],
)
def test_what_the_codebook_does_not_allow_is_refused_and_not_stored(harbour, answers):
    study = harbour()
    person = study.person("a")
    item = person.next()["item"]
    assert person.call("PUT", f"/api/answers/{item['id']}", {"answers": answers}).status_code == 422
    assert study.data.answers.is_empty()
    assert person.next()["item"] == item


def test_a_repeat_changes_nothing(make):
    study = make()
    person = study.person("a")
    item = person.next()["item"]
    assert person.answer(item) == person.answer(item, seconds=9) == person.next()
    assert study.said("revision", counted=False) == [(1,)]


def test_a_question_that_is_no_longer_asked_is_withdrawn(make):
    study = make("questions: {q: {options: [Yes, No]}, why: {kind: text, when: {q: Yes}}}")
    person = study.person("a")
    item = person.next()["item"]
    person.answer(item, {"q": "Yes", "why": "Because"})
    person.answer(item, {"q": "No", "why": "Because"})
    assert study.said("question", "value") == [("q", "No")]
    assert ("why", 2, None) in study.said("question", "revision", "value", counted=False)


def test_editing_the_codebook_leaves_the_open_round_and_old_answers_alone(make):
    study = make(items=52, guidelines="Old words")
    person = study.person("a")
    person.work(most=50)
    (study.folder / "study.yaml").write_text("questions: {q: {options: [Sure, No]}}")
    (study.folder / "guidelines.md").write_text("New words")
    assert len(person.work()[0]) == 2
    assert "Old words" in person.ok("GET", "/api/round")["round"]["guidelines"]
    dissensus.open_round(study.folder, "second")
    person.work(lambda item: {"q": "Sure"}, most=1)
    assert [asked[0].options for asked in study.data.rounds.values()] == [("Yes", "No"), ("Sure", "No")]
    assert dissensus.load(f"{study.folder}:pilot").counted["value"].to_list() == ["Yes"] * 52
    assert study.data.guidelines == {"pilot": "Old words", "second": "New words"}


def test_awkward_text_is_kept_as_text(make, write, tmp_path):
    texts = ["<script>alert(1)</script>", "=1+1", "cut \ud83d", "nul \x00 '; DROP TABLE items; --"]
    items = write("items.jsonl", "\n".join(json.dumps({"text": text}) for text in texts))
    study = make("questions: {q: {kind: text}}", items)
    person = study.person("a")
    while item := person.next()["item"]:
        body = json.dumps({"answers": {"q": item["fields"]["text"].replace("\ufffd", "\ud83d")}})
        headers = {"Authorization": f"Bearer {person.token}", "Content-Type": "application/json"}
        assert study.http.put(f"/api/answers/{item['id']}", content=body, headers=headers).status_code == 200
    dissensus.export(study.folder, out=tmp_path / "out.csv")
    table = pl.read_csv(tmp_path / "out.csv")
    assert sorted(table["value"].str.replace("\x00", "\ufffd")) == [
        "'=1+1",
        texts[0],
        "cut \ufffd",
        texts[3].replace("\x00", "\ufffd"),
    ]


def test_options_from_a_column_belong_to_their_item(make):
    items = [{"text": "2 + 2?", "choices": '["3", "4"]'}]
    study = make("questions: {q: {options_from: choices, options: [neither]}}", items)
    person = study.person("a")
    item = person.next()["item"]
    assert item["options"] == {"q": ["3", "4"]}
    assert person.call("PUT", f"/api/answers/{item['id']}", {"answers": {"q": "5"}}).status_code == 422
    person.answer(item, {"q": "4"})
    assert study.data.question("q").options == ("neither", "4")


def test_spans_must_lie_in_the_text(make):
    person = make("questions: {q: {kind: spans, options: [A]}}", [{"text": "😀 word"}]).person("a")
    path = f"/api/answers/{person.next()['item']['id']}"
    for start, end, label, status in ((2, 7, "A", 422), (3, 3, "A", 422), (2, 6, "B", 422), (2, 6, "A", 200)):
        assert (
            person.call(
                "PUT", path, {"answers": {"q": [{"start": start, "end": end, "label": label}]}}
            ).status_code
            == status
        )


def test_a_parent_alone_or_with_a_child_is_valid_and_each_tier_gets_its_agreement(make):
    study = make("questions: {q: {kind: multi, options: {P: [x, y], Q: [z]}}}", items=2)
    for name, child in (("a", "P > x"), ("b", "P > y")):
        study.person(name).work(
            lambda item, c=child: {"q": ["Q"] if "0" in item["fields"]["text"] else ["P", c]}
        )
    first, second = dissensus.agree(study.folder).questions["q"].tiers
    assert first.unanimous.value == 1 > second.unanimous.value
