import json

import numpy as np
import polars as pl
import pytest

from dissensus import DataError, UsageError, aggregate, load

METHODS = ["ensemble", "vote", "soft", "dawid-skene", "mace"]


def labels(frame, **options):
    return dict(aggregate(frame, **options).frame.select("item", "label").iter_rows())


def one_item(*values):
    return pl.DataFrame({"item": "1", "annotator": list("ABCDE")[: len(values)], "label": values})


@pytest.mark.parametrize("method", METHODS)
def test_a_tie_is_flagged_in_any_row_order(votes, method):
    for rows in (votes("xy xx yy"), votes("xy xx yy").reverse()):
        frame = aggregate(rows, method=method).frame
        assert frame.select("label", "tie").rows() == [("x", True), ("x", False), ("y", False)]
        assert frame["confidence"][0] == pytest.approx(0.5)


@pytest.mark.parametrize("method", METHODS)
def test_an_item_with_only_empty_answers_gets_no_label(votes, method):
    result = aggregate(votes("xx .. yy"), method=method)
    assert result.frame["item"].to_list() == ["1", "3"]
    assert result.questions["label"].unanswered == 1


@pytest.mark.parametrize("method", METHODS)
def test_a_thousand_annotators_on_each_item(method):
    item, who = np.indices((20, 1000)).reshape(2, -1)
    label = (item + (np.random.default_rng(0).random(len(item)) < 0.3)) % 2
    frame = aggregate(pl.DataFrame({"item": item, "annotator": who, "label": label}), method=method).frame
    assert frame["label"].to_list() == ["0", "1"] * 10
    assert frame["confidence"].is_between(0.6, 1).all()


@pytest.mark.parametrize("method", METHODS)
def test_labels_named_like_columns(votes, method):
    names = {"1": "item", "2": "annotator", "3": "true"}
    assert labels(votes("111 222 333").with_columns(pl.col("label").replace(names)), method=method) == names


def test_dawid_and_skenes_class_priors(shared):
    expected = json.loads((shared / "agreement/expected.json").read_text())["dawid_skene1979.csv"]["values"]
    result = aggregate(shared / "agreement/dawid_skene1979.csv", method="dawid-skene", repeats="keep")
    assert list(result.questions["label"].class_priors.values()) == pytest.approx(
        expected["class_priors"], abs=1e-5
    )


def test_the_default_beats_ebcc_and_never_trails_the_vote_by_much(shared):
    majority = {"bluebird": 0.759, "rte": 0.897, "trec": 0.651, "cf": 0.882, "sp": 0.886}
    majority |= {"zencrowd": 0.830, "product": 0.897, "sentiment": 0.934, "adult": 0.758}
    scores = []
    for name, vote in majority.items():
        found = labels(shared / "crowd" / name / "label.csv")
        truth = pl.read_csv(shared / "crowd" / name / "truth.csv", infer_schema=False)
        scores.append(np.mean([found[item] == label for item, label in truth.iter_rows()]))
        assert scores[-1] >= vote - 0.015, name
    assert np.mean(scores) >= 0.8667


@pytest.mark.parametrize("method", ["ensemble", "dawid-skene", "mace"])
@pytest.mark.parametrize("kinds", [3, 25])
def test_models_see_through_guessers(method, kinds):
    random = np.random.default_rng(0)
    item, who = np.indices((1500, 8)).reshape(2, -1)
    knows = random.random(len(item)) < np.where(who < 3, 0.7, 0)
    frame = pl.DataFrame(
        {
            "item": item,
            "annotator": who,
            "label": np.where(knows, item % kinds, random.integers(kinds, size=len(item))),
        }
    )

    def accuracy(method):
        return np.mean(
            [int(item) % kinds == int(label) for item, label in labels(frame, method=method).items()]
        )

    assert accuracy(method) > accuracy("vote") + 0.02


def test_a_threshold_is_the_positive_labels_share(votes):
    frame = votes("1111 1100 1000 0000")
    assert list(labels(frame, threshold=0.5).values()) == ["1", "1", "0", "0"]
    assert list(labels(frame, threshold=1.0).values()) == ["1", "0", "0", "0"]
    assert list(labels(frame, threshold=1.0, positive="0").values()) == ["1", "1", "1", "0"]


def test_among_more_labels_none_may_reach_the_threshold(votes):
    result = aggregate(votes("xxx xxy xyz"), threshold=0.6)
    assert result.frame["label"].to_list() == ["x", "x", None]
    assert result.questions["label"].below_threshold == 1


def test_soft_labels_are_the_shares_of_the_votes(votes):
    frame = aggregate(votes("xxxy yy.."), method="soft").frame
    assert frame.select("p(x)", "p(y)").rows() == [(0.75, 0.25), (0, 1)]


def test_sets_are_settled_label_by_label():
    assert labels(one_item("a|b", "a|c", "b|d"), sets=True, method="vote") == {"1": '["a", "b"]'}
    assert aggregate(one_item("a|b", "a"), sets=True, method="vote").frame["tie"].item()


def test_people_who_differ_on_the_child_agree_on_the_parent():
    assert labels(one_item("P > x", "P > y", "P > z"), sets=True) == {"1": '["P"]'}
    assert labels(one_item("P > x", "P > x", "P"), sets=True) == {"1": '["P > x"]'}


def test_spans_are_settled_character_by_character():
    def spans(*ranges):
        return json.dumps([{"start": start, "end": end, "label": "X"} for start, end in ranges])

    assert labels(one_item(spans((0, 6)), spans((2, 9)), spans((3, 5), (20, 22)))) == {"1": spans((2, 6))}
    touching = spans((0, 3), (3, 6))
    assert labels(one_item(touching, touching, "[]")) == {"1": touching}


def test_anonymous_votes_are_counted_and_not_modelled(votes, caplog):
    frame = votes("xxy yyx").drop("annotator")
    assert aggregate(frame).questions["label"].method == "vote"
    assert "Took the vote" in caplog.text
    with pytest.raises(DataError, match="no annotators' names"):
        aggregate(frame, method="mace")


def test_too_many_labels_for_a_model_are_refused_or_voted_on():
    data = load(
        pl.DataFrame({"item": np.arange(10_000) // 2, "annotator": ["A", "B"] * 5000, "label": range(10_000)})
    )
    assert aggregate(data).questions["label"].method == "vote"
    with pytest.raises(DataError, match="10,000 different labels"):
        aggregate(data, method="dawid-skene")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "david-skene"}, 'Did you mean "dawid-skene"'),
        ({"threshold": 1.5}, "up to 1"),
        ({"threshold": 0.5, "method": "mace"}, "Use --method vote"),
        ({"positive": "x"}, "Give both"),
    ],
)
def test_bad_options(votes, options, message):
    with pytest.raises(UsageError, match=message):
        aggregate(votes("xy xx"), **options)


def test_the_command_writes_the_table_and_spares_other_files(cli, votes, tmp_path):
    votes("xy xx yy").write_csv(source := tmp_path / "labels.csv")
    assert (
        cli("aggregate", source, "--out", tmp_path / "out.csv", "--json").json["questions"]["label"]["ties"]
        == 1
    )
    assert (tmp_path / "out.csv").read_text().splitlines()[:2] == [
        "item,question,label,confidence,tie",
        "1,label,x,0.5,true",
    ]
    assert cli("aggregate", source, "--out", source).code == 1
