import json

import pytest

import dissensus

ITEM = {
    "uid": "1",
    "label_counter": {"n": 2, "e": 1, "c": 0},
    "example": {"uid": "1", "premise": "a", "hypothesis": "b"},
}


def test_counts_become_anonymous_votes(write):
    data = dissensus.load(write("c.jsonl", json.dumps(ITEM)))
    assert sorted(data.counted["value"]) == ["entailment", "neutral", "neutral"]
    assert (data.fields, data.annotators.height) == (("premise", "hypothesis"), 0)


@pytest.mark.parametrize("other", [ITEM, ITEM | {"uid": "2", "label_counter": {"n": 10**12}}, {"uid": "2"}])
def test_a_bad_row_is_named(write, other):
    with pytest.raises(dissensus.DataError, match=r"row [12]"):
        dissensus.load(write("c.jsonl", f"{json.dumps(ITEM)}\n{json.dumps(other)}"))


def test_a_table_of_counts_is_the_same_as_its_votes(write):
    table = write("t.csv", "Text;Yes;No;source;verdict\nrice;2;1,0;a;no\nrain;;3;b;\n")
    data = dissensus.load(table, counts="yes,no")
    votes = data.counted.join(data.items, on="item").group_by("Text", "source", "value").len()
    assert sorted(votes.rows()) == [("rain", "b", "No", 3), ("rice", "a", "No", 1), ("rice", "a", "Yes", 2)]
    assert data.verdicts.select("question", "value").rows() == [("label", "No")]


@pytest.mark.parametrize("count", ["0.5", "-1", "many", "1000000"])
def test_what_is_no_count_is_refused(write, count):
    with pytest.raises(dissensus.DataError, match="row 3"):
        dissensus.load(write("t.csv", f"text,yes,no\nrice,1,1\nrain,{count},1\n"), counts="yes,no")
