import numpy as np
import polars as pl
import pytest
from sklearn.metrics import average_precision_score

from dissensus import Annotations, DataError, UsageError, audit, load
from dissensus.stats.audit.suspects import average_precision


def table(labels):
    item, who = np.indices(labels.shape).reshape(2, -1)
    return pl.DataFrame({"item": item, "annotator": [f"a{w:02}" for w in who], "label": labels.ravel()})


def agreeing(seed, items=100, people=8, kinds=2, noise=0.1):
    """Simulated annotators who share one view, as items x annotators; and that view."""
    random = np.random.default_rng(seed)
    truth = random.integers(kinds, size=items)
    guesses = random.integers(kinds, size=(items, people))
    return np.where(random.random((items, people)) < noise, guesses, truth[:, None]), truth, random


def seven_two_and_one(seed, items=100, kinds=2, noise=0.0):
    labels, _, random = agreeing(seed, items, 10, kinds, noise)
    split, guessed = (random.permutation(items)[: int(share * items)] for share in (0.4, 0.6))
    labels[split, 7:9] = (labels[split, 7:9] + 1) % kinds
    labels[guessed, 9] = random.integers(kinds, size=len(guessed))
    return table(labels)


def findings(data):
    return [person.finding for person in audit(data).annotators]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("items", "kinds", "noise"), [(50, 2, 0), (100, 4, 0), (150, 2, 0.1), (1000, 3, 0.15)]
)
def test_a_shared_view_is_told_from_carelessness(seed, items, kinds, noise):
    assert findings(seven_two_and_one(seed, items, kinds, noise)) == ["ok"] * 7 + ["different view"] * 2 + [
        "careless"
    ]


@pytest.mark.parametrize("seed", range(5))
def test_nobody_is_blamed_among_equals(seed):
    assert set(findings(table(agreeing(seed, noise=0.3)[0]))) == {"ok"}


@pytest.mark.parametrize(
    "view", [lambda truth: 2 - truth, lambda truth: np.minimum(truth + 1, 2), lambda truth: truth % 2]
)
def test_a_lone_consistent_view_is_not_careless(view):
    labels, truth, _ = agreeing(0, kinds=3)
    labels[:, 7] = view(truth)
    *_, lone = audit(table(labels)).annotators
    assert lone.finding == "different view"
    assert "tends to say" in lone.evidence


def test_a_stricter_bar_is_not_careless():
    labels, truth, random = agreeing(0, items=300)
    labels[:, 7] = truth * (random.random(300) < 0.4)
    assert findings(table(labels))[7] == "different view"


def test_two_guessers_are_no_allies():
    labels, _, random = agreeing(0)
    labels[:, 6:] = random.integers(2, size=(100, 2))
    assert findings(table(labels)) == ["ok"] * 6 + ["careless"] * 2


def test_of_two_people_neither_is_blamed():
    labels, _, random = agreeing(0, people=2)
    labels[:, 1] = random.integers(2, size=100)
    assert findings(table(labels)) == ["ok", "ok"]


def test_constant_and_too_few():
    labels, _, _ = agreeing(0)
    labels[:, 7] = 1
    people = audit(table(labels).filter((pl.col("annotator") != "a00") | (pl.col("item") < 9))).annotators
    assert [person.finding for person in people] == ["too few answers"] + ["ok"] * 6 + ["constant"]
    assert people[7].rates == {"label": {"1": 1.0}}


def test_one_label_is_not_constant_where_it_is_right():
    assert set(findings(table(np.zeros((30, 4), int)))) == {"ok"}


def test_forced_answers_are_not_held_against_anyone():
    labels, _, _ = agreeing(0)
    labels[:80, 7] = 0
    forced = (pl.col("annotator") == "a07") & (pl.col("item") < 80)
    frame = table(labels).with_columns(
        status=pl.when(forced).then(pl.lit("forced")).otherwise(pl.lit("chosen"))
    )
    assert findings(frame)[7] == "ok"


def test_haste_is_flagged_and_alone_is_not_careless():
    frame = table(agreeing(0)[0]).with_columns(seconds=pl.when(annotator="a00").then(1).otherwise(9))
    first, second, *_ = audit(frame).annotators
    assert (first.finding, first.flags, second.flags) == ("ok", ["too fast"], [])


def test_hidden_gold():
    labels, truth, _ = agreeing(0)
    labels[:10, 0] = 1 - truth[:10]
    status = pl.when(pl.col("item") < 10).then(pl.lit("gold")).otherwise(pl.lit("chosen"))
    data = load(table(labels).with_columns(status=status))
    key = pl.DataFrame({"item": range(10), "question": "label", "value": truth[:10], "source": "gold"})
    first, *others = audit(Annotations.of(data.rounds, data.answers, verdicts=key)).annotators
    assert (first.finding, first.flags, first.gold, first.gold_right) == ("careless", ["failed gold"], 10, 0)
    assert not any(person.flags for person in others)


def test_dropping_shows_its_effect(votes):
    result = audit(votes("xxy yyx xyy ..y"), drop="C")
    effect = result.without_dropped["label"]
    assert (result.dropped, effect.labels_changed, effect.items_lost) == (["C"], 1, 1)
    assert (effect.alpha_before.value, effect.alpha_after.value) == pytest.approx((-0.2, 4 / 9))
    assert audit(seven_two_and_one(0), drop="careless,constant").dropped == ["a09"]
    with pytest.raises(UsageError, match='Did you mean "careless"'):
        audit(votes("xy"), drop="carless")


def test_the_queue_puts_slips_before_a_camps_view():
    queue = audit(seven_two_and_one(0)).queue
    slips = (queue["annotators"].list.join(",") == "a09").to_list()
    assert slips[0]
    assert slips == sorted(slips, reverse=True)


def test_predictions_reorder_the_queue_and_question_lone_labels(votes):
    predictions = pl.DataFrame(
        {"item": ["1", "2", "3"], "label": ["Y", "x", "y"], "confidence": [0.9, 0.9, 0.99]}
    )
    head = audit(votes("xxy yxx x.. yyy"), predictions=predictions).suspects
    assert [(s.item, s.label) for s in head[:2]] == [("2", "y"), ("3", "x")]
    spelt_out = predictions.with_columns(
        **{"p(x)": pl.Series([0.1, 0.9, 0.01]), "p(y)": pl.Series([0.9, 0.1, 0.99])}
    )
    assert audit(votes("xxy yxx x.. yyy"), predictions=spelt_out).suspects == head


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"item": ["9"], "label": ["x"]}, "names no item"),
        ({"item": ["1"], "label": ["z"]}, 'row 1: "z" is not an option'),
        ({"item": ["1"], "label": ["x"], "confidence": ["high"]}, "number from 0 to 1"),
        ({"item": ["1", "1"], "label": ["x", "y"]}, "more than one prediction"),
        ({"item": ["1"], "guess": ["x"]}, 'no column "label"'),
    ],
)
def test_bad_predictions(votes, columns, message):
    with pytest.raises(DataError, match=message):
        audit(votes("xxy"), predictions=pl.DataFrame(columns))


def test_a_checked_sample_gives_the_error_rate(cli, tmp_path):
    table(agreeing(0, people=7)[0]).write_csv(source := tmp_path / "labels.csv")
    sample = tmp_path / "sample.csv"
    assert cli("audit", source, "--sample", 40, "--out", sample).code == 0
    assert 'column "verdict" is empty' in cli("audit", source, "--checked", sample).err
    pl.read_csv(sample).with_columns(verdict=pl.col("label") ^ (pl.int_range(40) < 4).cast(int)).write_csv(
        sample
    )
    rate = cli("audit", source, "--checked", sample, "--json").json["error_rate"]["label"]["share"]
    assert rate == pytest.approx({"value": 0.1, "low": 0.0396, "high": 0.2305}, abs=1e-4)


def test_average_precision_is_scikit_learns():
    random = np.random.default_rng(0)
    doubt, wrong = random.integers(5, size=200) / 4, (random.random(200) < 0.2) * 1.0
    assert average_precision(doubt, wrong) == pytest.approx(average_precision_score(wrong, doubt))


def test_reviewers_overruled_471_of_1009_beliefs(shared, cli):
    review = cli("audit", "beliefs", "--json").json["review"]["belief"]
    assert (review["overruled"], review["items"], review["ties"]) == (471, 1009, 35)
    assert sum(row["overruled"] for row in review["by_votes"]) == 471


@pytest.mark.parametrize("split", ["train", "dev"])
def test_nobody_in_hs_brexit_is_careless(shared, split):
    assert set(findings(shared / f"lewidi/HS-Brexit_{split}.json")) == {"different view"}
