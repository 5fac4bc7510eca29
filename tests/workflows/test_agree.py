import polars as pl
import pytest

from dissensus import Annotations, agree
from dissensus.core.question import Question

ROWS = """item,annotator,topic,stance,source,event,side
1,a,yes,for,blog,vote,left
1,b,yes,for,blog,vote,left
1,c,yes,for,blog,vote,right
2,a,yes,for,blog,march,left
2,b,yes,against,blog,march,left
2,c,yes,against,blog,march,right
3,a,no,against,news,vote,left
3,b,yes,against,news,vote,left
3,c,no,against,news,vote,right
4,a,no,for,news,vote,left
4,b,no,for,news,vote,left
4,c,,,news,vote,right
5,c,,,news,vote,right
"""
COLUMNS = ("--label", "topic", "--label", "stance", "--profile", "side")


@pytest.fixture
def path(write):
    return write("answers.csv", ROWS)


def test_the_json_of_the_contract(cli, path):
    found = cli("agree", path, *COLUMNS, "--json").json
    assert (found["items"], found["annotators"], found["answers"]) == (4, 3, 22)
    assert (found["row"]["value"], found["average_unanimous"]["value"]) == (0.5, 0.75)
    for name in ("alpha", "fleiss_kappa", "cohen_kappa", "ac1", "pairwise", "unanimous"):
        assert found["questions"]["stance"][name].keys() == {"value", "low", "high"}
    assert "pairs" not in found
    assert "alpha_masi" not in found["questions"]["stance"]


def test_each_pair_with_its_average_and_row(cli, path):
    pairs = cli("agree", path, *COLUMNS, "--detail", "--json").json["pairs"]
    assert [(pair["annotators"], pair["items"]) for pair in pairs] == [
        (["a", "b"], 4),
        (["a", "c"], 3),
        (["b", "c"], 3),
    ]
    assert (pairs[0]["agreement"], pairs[0]["average"], pairs[0]["row"]) == (
        {"stance": 0.75, "topic": 0.75},
        0.75,
        0.5,
    )


@pytest.mark.parametrize("by", [("--by", "source", "--by", "Event"), ("--by", "source,event")])
def test_distributions_by_two_columns(cli, path, by):
    groups = cli("agree", path, *COLUMNS, *by, "--question", "stance", "--json").json["groups"]
    assert [(*group["group"].values(), group["shares"]["for"]) for group in groups] == [
        ("blog", "march", pytest.approx(1 / 3)),
        ("blog", "vote", 1),
        ("news", "vote", 0.4),
    ]


def test_distributions_by_profile(path):
    left, right = agree(path, label="topic", profile="side", by="side").groups
    assert (left.annotators, left.pairwise.value, right.answers, right.alpha.value) == (2, 0.75, 3, None)


def test_the_default_view_is_short_and_the_detail_is_whole(cli, path):
    assert len(cli("agree", path, *COLUMNS).out.splitlines()) < 16
    detail = cli("agree", path, *COLUMNS, "--detail", "--by", "source").out
    for words in (
        "Scott's pi",
        "Gwet's AC1",
        "a and b",
        "Whole row",
        "majority of the others: topic",
        "blog",
    ):
        assert words in detail


def test_an_unknown_column_is_named(cli, path):
    run = cli("agree", path, *COLUMNS, "--by", "sorce")
    assert (run.code, 'Did you mean "source"?' in run.err) == (2, True)


def test_too_many_groups_are_refused(cli, write):
    path = write("wide.csv", "item,annotator,label,url\n" + "".join(f"{i},a,x,u{i}\n" for i in range(600)))
    assert "600 groups" in cli("agree", path, "--by", "url").err


def test_the_set_level_reads_bars(votes):
    frame = votes("12 22 33").with_columns(pl.col("label").replace({"1": "a|b", "2": "b|a", "3": "c"}))
    assert agree(frame, level="set").questions["label"].alpha.value == 1


def test_a_level_applies_to_the_questions_that_it_fits(votes, caplog):
    frame = votes("12 22 33").with_columns(tone=pl.lit("calm"))
    levels = {
        name: q.level for name, q in agree(frame, label=["label", "tone"], level="interval").questions.items()
    }
    assert levels == {"label": "interval", "tone": "nominal"}
    assert "It is taken at the nominal level" in caplog.text


def test_only_the_latest_round_counts_and_is_named(votes):
    first = votes("12 12").with_columns(round=pl.lit("r1"), question=pl.lit("dropped"))
    result = agree(
        pl.concat([first, votes("11 22").with_columns(round=pl.lit("r2"), question=pl.lit("kept"))])
    )
    assert (list(result.questions), result.row.value) == (["kept"], 1)
    assert "from round r2" in result.view()[0]


def test_options_of_a_round_that_no_longer_counts_leave_ac1_alone(votes):
    rounds = {"r1": (Question("label", options=("a", "b")),), "r2": (Question("label", options=("x", "y")),)}
    answers = (
        votes("xx xy yy")
        .rename({"label": "value"})
        .with_columns(question=pl.lit("label"), round=pl.lit("r2"))
    )
    assert agree(Annotations.of(rounds, answers)).questions["label"].ac1.value == pytest.approx(1 / 3)
