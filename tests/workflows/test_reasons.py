import numpy as np
import polars as pl
import pytest

from dissensus import DataError, UsageError, load, reasons
from dissensus.stats.reasons import group_reasons

COST = [
    "It would cost too much money.",
    "The cost is far too high.",
    "It is too expensive.",
    "It costs too much.",
]
BIRDS = [
    "It would harm the sea birds.",
    "Birds would lose their nests.",
    "Bad for nesting birds.",
    "The birds would die.",
]
JOBS = ["It brings new jobs.", "It creates jobs.", "It will bring more jobs.", "It creates new jobs."]


@pytest.fixture
def answers():
    rows = [
        (str(item), annotator, f"Comment {item}", label, texts[item])
        for item in range(4)
        for annotator, label, texts in (("A", "oppose", COST), ("B", "oppose", BIRDS), ("C", "support", JOBS))
    ]
    rows += [(str(item), "D", f"Comment {item}", "support", JOBS[item - 1]) for item in range(4)]
    return pl.DataFrame(rows, ["item", "annotator", "text", "label", "reason"], orient="row")


def test_reasons_become_sub_labels(answers, tmp_path):
    result = reasons(answers, tmp_path / "sub.csv")
    assert sorted((d.item, d.label) for d in result.divergent) == [(item, "oppose") for item in "0123"]
    exported = load(tmp_path / "sub.csv")
    given = dict(exported.counted.group_by("annotator").agg(pl.col("value").unique()).iter_rows())
    assert sorted(given["A"] + given["B"]) == ["oppose/1", "oppose/2"]
    assert given["C"] == given["D"] == ["support"]
    assert exported.fields == ("text",)
    assert reasons(answers.reverse()).frame.equals(result.frame)


def test_each_label_of_a_set_takes_its_own_line():
    frame = pl.DataFrame(
        {"item": ["1", "2"], "annotator": "A", "label": "a|b", "reason": ["a: one\nb: two", "both"]}
    )
    assert reasons(frame, sets=True, groups=1).frame.select("label", "reason").rows() == [
        ("a", "one"),
        ("b", "two"),
        ("a", "both"),
        ("b", "both"),
    ]


def test_what_is_missing_is_named(answers):
    with pytest.raises(DataError, match="No label has a reason"):
        reasons(answers.drop("reason"))
    with pytest.raises(UsageError, match="Name one with --question"):
        reasons(pl.concat(answers.with_columns(question=pl.lit(name)) for name in "pq"))


@pytest.mark.parametrize("groups", [1, 2, 5])
def test_the_number_of_groups_is_found(groups):
    truth = np.arange(100) % groups
    vectors = np.eye(32)[truth] + np.random.default_rng(0).normal(0, 0.1, (100, 32))
    found = group_reasons(vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).group
    assert len(set(found)) == len(set(zip(found, truth, strict=True))) == groups
