import json

import pytest

from dissensus import DataError, audit, diagnose, load


def said(annotator, reason, corrected=False):
    return {"annotator": annotator, "reason": reason, "self_corrected": corrected}


def line(id, **labels):
    empty = {"entailment": [], "neutral": [], "contradiction": []}
    return json.dumps(
        {"id": id, "context": "c", "statement": "s", **empty, **labels, "label_count_round_1": {}}
    )


def test_both_rounds_with_their_reasons(write):
    text = line("1", entailment=[said(0, "same"), said(1, "slip", True)], neutral=[said(0, "unsure", True)])
    answers = load(write("varierr.json", text)).answers.sort("round", "annotator")
    assert answers.select("annotator", "value", "reason", "rechecked").rows() == [
        ("0", '["entailment", "neutral"]', "entailment: same\nneutral: unsure", False),
        ("1", '["entailment"]', "slip", False),
        ("0", '["entailment"]', "same", True),
        ("1", None, None, True),
    ]


def test_labels_that_everyone_withdrew_do_not_count_again(write):
    assert load(write("varierr.json", line("1", neutral=[said(0, "slip", True)]))).counted[
        "value"
    ].to_list() == ["[]"]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (line("1"), "twice"),
        (line("2", neutral=[{"annotator": 0}]), "needs an id"),
        ("[1]", "needs an id"),
        ("{", "not valid"),
    ],
)
def test_a_bad_row_is_named(write, second, message):
    with pytest.raises(DataError, match=f"row 2.*{message}"):
        load(write("varierr.json", line("1", neutral=[said(0, "why")]) + "\n" + second))


def test_the_published_counts(shared):
    data = load(shared / "varierr/varierr.json")
    seen, check = diagnose(data).questions["label"].self_review, audit(data).queue_check["label"]
    assert (data.items.height, seen.labels, seen.withdrawn, seen.abandoned) == (500, 1933, 221, 129)
    assert (check.labels, round(check.by_count_alone, 3)) == (878, 0.408)
    assert check.average_precision > check.by_count_alone
