import json
import tracemalloc

import numpy as np
import polars as pl
import pytest

from dissensus import UsageError, agree
from dissensus.stats import distances

CONTRACT = ("alpha", "fleiss_kappa", "cohen_kappa", "ac1", "pairwise", "unanimous")


def only(data, **options):
    (question,) = agree(data, **options).questions.values()
    return question


def table(*items):
    rows = [(str(i), f"A{a}", str(label)) for i, labels in enumerate(items) for a, label in enumerate(labels)]
    return pl.DataFrame(rows, ["item", "annotator", "label"], orient="row")


def near(value):
    return pytest.approx(value, abs=1e-6)


def test_textbook_tables(shared):
    checked = 0
    for name, case in json.loads((shared / "agreement/expected.json").read_text()).items():
        for key, expected in case["values"].items():
            if key == "class_priors":
                continue
            figure, level = key.removesuffix("_se"), "ordinal"
            if figure in ("alpha_masi", "alpha_jaccard"):
                level = "set"
            elif figure.startswith("alpha_"):
                figure, level = figure.split("_")
            q = only(shared / "agreement" / name, level=level)
            found = q.standard_errors[figure] if key.endswith("_se") else getattr(q, figure).value
            assert found == near(expected), (name, key)
            checked += 1
    assert checked == 31


def test_real_data(shared):
    assert only("beliefs").alpha.value == near(0.194972)
    assert only(shared / "lewidi/HS-Brexit_train.json").alpha.value == near(0.345724)
    sbic = agree(shared / "sbic/SBIC.v2.dev.csv", item="HITId", annotator="WorkerId", label="offensiveYN")
    assert (sbic.answers, sbic.annotators, sbic.items) == (12_325, 198, 4_673)
    assert sbic.questions["offensiveYN"].alpha.value == near(0.584082)


@pytest.mark.parametrize("notation", ["11 11 11", "11 11 2."])
def test_one_label_leaves_chance_undefined(votes, notation):
    q = only(votes(notation))
    for figure in (q.alpha, q.fleiss_kappa, q.cohen_kappa, q.scott_pi):
        assert figure.value is None
        assert "one label" in figure.reason
    assert (q.pairwise.value, q.unanimous.value) == (1, 1)
    assert q.pairwise.low < 0.5


@pytest.mark.parametrize("notation", ["1 2 1", "1. 2. .1 .2"])
def test_no_item_has_two_answers(votes, notation):
    result = agree(votes(notation), detail=True).to_dict()
    figures = [result["questions"]["label"][name] for name in CONTRACT] + [result["row"]]
    assert figures == [{"value": None, "reason": "no item has two answers"}] * 7


def test_skew_is_explained(votes):
    result = agree(votes("11 11 11 11 12"))
    assert result.questions["label"].alpha.value == near(0)
    assert "80.0%" in result.summary().cells()[0][3]
    assert "skewed" in result.words()[0]


@pytest.mark.parametrize(
    ("notation", "expected"),
    [
        ("12 21", {"alpha": -0.5, "cohen_kappa": -1}),
        ("xxx yy. .xx", {"alpha": 1}),
        ("111 12. 222 22.", {"alpha": 0.625, "fleiss_kappa": 0.466667}),
        ("11 12 22 2.", {"scott_pi": 1 / 3, "cohen_kappa": 0.4, "fleiss_kappa": 0.288889}),
    ],
)
def test_small_tables(votes, notation, expected):
    q = only(votes(notation))
    assert {name: getattr(q, name).value for name in expected} == near(expected)


def test_repeated_rows_count_once(votes, caplog):
    q = only(pl.concat([votes("11 22 11 12")] * 2))
    assert (q.cohen_kappa.value, q.alpha.value) == near((0.5, 0.533333))
    assert "8 answers repeated" in caplog.text


def test_the_later_of_two_answers_counts(votes):
    frame = votes("11 22").with_columns(time=pl.lit("2024-01-01"))
    later = pl.DataFrame({"item": ["1"], "annotator": ["B"], "label": ["2"], "time": ["2024-02-01"]})
    assert only(pl.concat([later, frame])).pairwise.value == 0.5


def test_words_need_their_order(votes):
    frame = votes("11 12 22 23 33 33").with_columns(
        pl.col("label").replace({"1": "low", "2": "mid", "3": "high"})
    )
    for order in ("low,mid,high", "high,mid,low"):
        q = only(frame, level="ordinal", order=order)
        assert (q.alpha.value, q.weighted_kappa_quadratic.value) == near((0.763558, 0.75))
    with pytest.raises(UsageError, match="--order"):
        agree(frame, level="ordinal")


@pytest.mark.parametrize("options", [{"order": "1,2,3,4,5"}, {"level": "ordinal"}])
def test_unused_points_keep_their_room(votes, options):
    assert only(votes("11 12 22 25 55"), **options).weighted_kappa_quadratic.value == near(0.642857)


def test_na_and_none_are_labels(write):
    rows = "item,A,B\n1,NA,NA\n2,NA,yes\n3,yes,yes\n4,no,no\n5,None,no\n"
    assert only(write("wide.csv", rows)).alpha.value == near(0.5)


def test_labels_named_like_columns():
    assert only(table(["item", "item"], ["annotator", "true"], ["true", "true"])).alpha.value == near(6 / 11)


def test_real_values():
    assert only(table([0.1, 0.2], [0.5, 0.4], [0.9, 1]), level="interval").alpha.value == near(0.962594)


@pytest.mark.parametrize("level", ["ordinal", "interval", "ratio"])
def test_memory_is_linear_in_real_values(level):
    rng = np.random.default_rng(0)
    frame = table(*(rng.uniform(1, 9, (10_000, 1)) + rng.uniform(0, 1, (10_000, 2))))
    tracemalloc.start()
    alpha = only(frame, level=level).alpha
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.95 < alpha.low < alpha.value < alpha.high < 1
    assert peak < 50e6  # a matrix of the values would take 3,200e6


def test_the_ratio_distance_of_many_values_equals_the_sum_over_pairs():
    values = np.concatenate([[0], np.random.default_rng(0).lognormal(0, 4, 800)])
    distance, codes = distances.ratio(values), np.arange(801)
    expected = distance.between(codes[:, None], codes).sum(axis=1)
    assert distance.from_all(np.ones(801)) == pytest.approx(expected, rel=1e-8)


def test_masi():
    masi = distances.of_sets([["a"], ["b"], ["a", "b"], [], ["b", "c"]], masi=True)
    found = masi.between(np.array([0, 0, 3, 3, 2]), np.array([1, 2, 3, 0, 4]))
    assert found == near([1, 2 / 3, 0, 1, 8 / 9])


def test_a_thousand_annotators_on_each_item():
    q = only(table(["x"] * 900 + ["y"] * 100, ["y"] * 900 + ["x"] * 100), detail=True)
    assert (q.alpha.value, q.ceiling.accuracy.value) == pytest.approx((0.64, 0.9), abs=1e-3)


@pytest.mark.parametrize(
    ("labels", "level", "message"),
    [("ab", "ratio", "zero or more"), ((-1, 2), "ratio", "has -1"), ("ab", "ordnal", "Give nominal")],
)
def test_a_level_that_does_not_fit(labels, level, message):
    with pytest.raises(UsageError, match=message):
        agree(table(labels), level=level)


def test_each_tier_of_a_taxonomy():
    answers = [["A", "A > x"], ["A > x", "A > y"], ["B", "B"], ["B > z", "B > z"]]
    as_sets = [[json.dumps(sorted({label, label[0]})) for label in item] for item in answers]
    for frame in (table(*answers), table(*as_sets)):
        assert [tier.pairwise.value for tier in only(frame).tiers] == [1, 0.5]


def test_with_and_without_forced_answers(votes):
    status = pl.when(pl.col("label") == "n").then(pl.lit("forced")).otherwise(pl.lit("chosen"))
    q = only(votes("nn nn nn xy yx xx yy nx").with_columns(status=status))
    assert (q.pairwise.value, q.without_forced.pairwise.value) == (5 / 8, 0.5)
    assert (q.answers, q.without_forced.answers, q.without_forced.paired_items) == (16, 9, 4)


def test_anonymous_votes_have_no_cohens_kappa(votes):
    q = only(votes("11 22 11 12").drop("annotator"), detail=True)
    assert (q.annotators, q.alpha.value, q.cohen_kappa.value) == (0, near(0.533333), None)
