from dataclasses import replace

import polars as pl
import pytest

from dissensus import DataError, UsageError, agree, compare, load

POOR, GOOD = "12 21 11 22 " * 10, "11 22 11 22 " * 9 + "12 21 11 22"


def asking(votes, **questions):
    return pl.concat(
        votes(notation).with_columns(question=pl.lit(name)) for name, notation in questions.items()
    )


def test_two_files_with_renamed_options(cli, votes, tmp_path):
    votes(POOR).write_csv(tmp_path / "a.csv")
    votes(GOOD.replace("1", "n").replace("2", "y")).write_csv(tmp_path / "b.csv")
    found = cli("compare", tmp_path / "a.csv", tmp_path / "b.csv", "--json").json
    (step,) = found["changes"]
    alpha = step["questions"]["label"]["alpha"]
    before, after = (agree(votes(notation)).questions["label"].alpha.value for notation in (POOR, GOOD))
    assert alpha["change"]["value"] == pytest.approx(after - before)
    assert (step["paired"], alpha["change"]["low"] > 0, alpha["p"] < 0.001) == (True, True, True)
    assert [side["row"] for side in found["rounds"]] == [0.5, 0.95]
    assert "Alpha rose for label" in cli("compare", tmp_path / "a.csv", tmp_path / "b.csv").out


def test_pairing_narrows_the_interval(votes):
    before, after = votes(POOR * 3), votes(POOR * 2 + "11 " + POOR[3:])
    paired = compare(before, after).changes[0]
    apart = compare(before, after.with_columns(item="x" + pl.col("item"))).changes[0]
    widths = [step.row.change.high - step.row.change.low for step in (paired, apart)]
    assert (paired.paired, apart.paired, apart.shared_items) == (True, False, 0)
    assert widths[0] < widths[1] / 3


def test_only_shared_items_are_compared(votes):
    step = compare(votes("11 22 12 12 12 12"), votes("11 22 11")).changes[0]
    assert (step.shared_items, step.row.before.value) == (3, pytest.approx(2 / 3))


def test_the_same_ids_on_other_texts_are_other_items(votes):
    before, after = (votes(POOR).with_columns(text=word + pl.col("item")) for word in ("old", "new"))
    assert compare(before, after).changes[0].shared_items == 0
    assert compare(before, before).changes[0].shared_items == 40


def test_questions_with_no_match_are_listed(votes):
    before, after = asking(votes, kept=POOR, gone="12 " * 40), asking(votes, kept=GOOD, new=GOOD)
    step = compare(before, after).changes[0]
    assert (list(step.questions), step.only_before, step.only_after) == (["kept"], ["gone"], ["new"])
    assert (step.row.before.value, step.matched_row.before.value) == (0, 0.5)
    renamed = compare(before, after, rename="gone=new", question="new").changes[0]
    assert {name: q.before for name, q in renamed.questions.items()} == {"new": "gone"}


def test_renamed_columns_of_answers(votes):
    before, after = (
        votes(n).with_columns(pl.col("label").alias(c)).rename({"label": "q"})
        for n, c in ((POOR, "old"), (GOOD, "new"))
    )
    assert set(compare(before, after, label=["q", "new"], rename={"old": "new"}).changes[0].questions) == {
        "q",
        "new",
    }


def test_merged_options_count_as_one_before(votes):
    step = compare(votes("11 23 32"), votes("11 22 22"), rename=["3=2"]).changes[0]
    assert step.row.before.value == 1


def test_the_order_of_a_scale_follows_renamed_options(votes):
    result = compare(votes("aa am mz zz"), votes("ll lm mh hh"), rename=["a=l", "z=h"], order="l,m,h")
    change = result.changes[0].questions["label"]
    assert (change.level, change.alpha.change.value) == ("ordinal", 0)


def test_rounds_match_by_prompt_and_show_the_guidelines_diff(votes):
    rounds = [asking(votes, q1=POOR, q2=GOOD), asking(votes, q1=GOOD, q2=GOOD)]
    data = load(pl.concat(part.with_columns(round=pl.lit(f"r{n}")) for n, part in enumerate(rounds, 1)))
    prompts = {"r1": ("Stance?", "Topic?"), "r2": ("Topic?", "Stance?")}
    asked = {
        r: tuple(replace(q, prompt=p) for q, p in zip(data.rounds[r], prompts[r], strict=True))
        for r in prompts
    }
    result = compare(
        replace(data, rounds=asked, guidelines={"r1": "Read.\nGuess.", "r2": "Read.\nAsk <us>."})
    )
    assert {name: q.before for name, q in result.changes[0].questions.items()} == {"q2": "q1", "q1": "q2"}
    assert "-Guess.\n+Ask &lt;us&gt;.</pre>" in result._repr_html_()


def test_what_cannot_be_compared(votes):
    with pytest.raises(DataError, match="nothing to compare"):
        compare(votes(POOR))
    with pytest.raises(UsageError, match='earlier data has no question or option "lable"'):
        compare(votes(POOR), votes(GOOD), rename="lable=label")
    with pytest.raises(UsageError, match="OLD=NEW"):
        compare(votes(POOR), votes(GOOD), rename="label")
    assert compare(votes("1 2"), votes(GOOD)).changes[0].row.change.reason == "no item has two answers"
