import json

import pytest

from dissensus import DataError, load


def test_ids_restart_in_each_split_and_the_hard_label_is_no_verdict(write):
    def split(name, text):
        entry = {"text": text, "annotators": "A,B", "annotations": "0,1", "hard_label": "1", "split": name}
        return write(f"set_{name}.json", json.dumps({"1": entry}))

    data = load(
        [split("train", '{"prev": "Hi", "user": "Go"}'), split("dev", '{"prev": "Yo", "user": "No"}')]
    )
    assert data.items.select("item", "prev", "user").rows() == [
        ("dev-1", "Yo", "No"),
        ("train-1", "Hi", "Go"),
    ]
    assert (data.counted.height, data.verdicts.height) == (4, 0)


def test_answers_that_do_not_match_the_annotators_are_refused(write):
    with pytest.raises(DataError, match='item "7"'):
        load(write("t.json", json.dumps({"7": {"text": "x", "annotators": "A,B", "annotations": "0"}})))


def test_2023_groups_are_profiles(shared):
    data = load(shared / "lewidi/HS-Brexit_train.json")
    assert data.annotators["group"].to_list() == ["target group"] * 3 + ["control group"] * 3
    assert (data.items.height, data.counted.height) == (784, 4_704)


def test_2025_has_scales_sets_reasons_and_profiles(shared):
    paraphrase = load(shared / "lewidi/Paraphrase_train.json")
    assert paraphrase.questions["label"].options == tuple(map(str, range(-5, 6)))
    assert (paraphrase.questions["label"].kind, paraphrase.fields) == ("scale", ("Question1", "Question2"))
    assert paraphrase.annotators["Age"].to_list() == ["26", "30", "26", "36"]
    assert paraphrase.counted["reason"].count() > 1_500
    assert '["entailment", "neutral"]' in load(shared / "lewidi/VariErrNLI_train.json").counted["value"]
