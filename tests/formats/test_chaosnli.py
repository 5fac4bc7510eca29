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
