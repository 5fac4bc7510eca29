import json
import re

import numpy as np
import polars as pl
import pytest

import dissensus
from dissensus import DataError, UsageError
from dissensus.models.checkpoints import Job
from dissensus.workflows import folds, holdout, tune
from dissensus.workflows.recipe import plan_for


@pytest.fixture(scope="module")
def model(opinions, trained):
    return trained(opinions("rice", "wheat", "price"))


@pytest.fixture
def quick(tiny):
    return {"encoder": tiny, "batch": 4, "epochs": 5}


def test_the_baseline_is_the_training_majority_and_the_ceiling_is_that_of_agree(personal, camps):
    data = camps("rain", left="ABC", right="EFG").sample(fraction=0.8, seed=1)
    result = dissensus.evaluate(personal, data)
    assert result.ceiling["annotator_accuracy"].value == pytest.approx(
        dissensus.agree(data, detail=True).to_dict()["questions"]["label"]["ceiling"]["accuracy"]["value"]
    )
    assert result.baseline["annotator_accuracy"].value == pytest.approx((data["label"] == "no").mean())
    assert result.baseline["annotator_cross_entropy"].value == pytest.approx(np.log(2))


def test_folds_keep_duplicates_and_documents_together_and_balance_the_labels(opinions):
    data = pl.concat([opinions(), opinions().with_columns(pl.col("text").str.to_uppercase() + "!")])
    plan = plan_for(
        data.with_columns(document=pl.col("text").str.to_lowercase().str.extract(r"the (\w+)")), {}
    )
    items = plan.data.items.with_columns(text=pl.col("text").str.to_lowercase().str.strip_chars("!"))
    for group, column in ((None, "text"), ("document", "document")):
        parts = items.with_columns(fold=folds.item_folds(plan, 5, group))
        assert parts.group_by(column).agg(pl.col("fold").n_unique())["fold"].max() == 1
    assert parts.group_by("fold", pl.col("text").str.ends_with("good")).len()["len"].to_list() == [8] * 10


def test_cross_validation_cannot_learn_labels_that_only_duplicates_share(opinions, quick):
    noise = opinions().with_columns(label=np.random.default_rng(0).choice(["a", "b"], 40))
    result = dissensus.evaluate(pl.concat([noise] * 4), folds=2, **quick | {"rate": 0.003})
    assert (result.items, result.seen_in_training) == (160, 0)
    assert result.scores["accuracy"].value < 0.7


def test_runs_are_compared_item_by_item(opinions, tiny, cli, tmp_path):
    opinions().write_csv(tmp_path / "t.csv")
    opinions("rice", "rain").write_csv(tmp_path / "other.csv")
    common = ["--folds", 2, "--encoder", tiny, "--batch", 4, "--epochs", 8, "--json", "--out"]
    good = cli("evaluate", tmp_path / "t.csv", *common, tmp_path / "good").json
    spread = good["spread"]["cross_entropy"]
    assert (good["accuracy"]["value"], good["folds"]) == (1, 2)
    assert (spread["mean"], spread["sd"]) == pytest.approx(
        (np.mean(spread["folds"]), np.std(spread["folds"], ddof=1))
    )
    assert set(pl.read_csv(tmp_path / "good/predictions.csv")["fold"]) == {1, 2}
    cli(
        "evaluate",
        tmp_path / "t.csv",
        *common,
        tmp_path / "idle",
        "--rate",
        1e-9,
        "--head-rate",
        1e-9,
        "--seed",
        3,
    )
    cli("evaluate", tmp_path / "other.csv", *common, tmp_path / "other")
    found = cli("compare", *(tmp_path / name for name in ("good", "idle", "other")), "--json").json
    idle, other = (found["differences"][str(tmp_path / name)]["cross_entropy"] for name in ("idle", "other"))
    assert idle["difference"]["value"] == pytest.approx(np.log(2) - good["cross_entropy"]["value"], abs=1e-4)
    assert (idle["p"], other["p"], found["resamples"]) == (pytest.approx(2 / 10_001), None, 10_000)


def test_profile_views_are_cross_validated_on_people_who_were_left_out(camps, quick, monkeypatch):
    trials, held_out = [], folds.held_out
    monkeypatch.setattr(folds, "held_out", lambda *given: trials.append(held_out(*given)) or trials[-1])
    result = dissensus.evaluate(camps(), folds=2, views="profile", profile="politics", **quick)
    strangers = sum(int((~trial.questions[0].met).sum()) for trial in trials)
    assert sum(own.count for own in result.questions["label"].annotators.values()) == strangers < 40 * 7
    assert result.scores["annotator_accuracy"].value > 0.9


def test_whether_profiles_help_is_tested_on_the_same_strangers(camps, quick, tmp_path):
    for name, settings in (("soft", {"strangers": True}), ("profile", {}), ("annotator", {})):
        dissensus.evaluate(
            camps(), folds=2, views=name, profile="politics", out=tmp_path / name, **quick, **settings
        )
    _, profile, annotator = runs = [str(tmp_path / name) for name in ("soft", "profile", "annotator")]
    gaps = dissensus.compare(*runs).differences
    assert gaps[profile]["annotator_accuracy"].p < 0.01
    assert (gaps[annotator]["annotator_accuracy"].p, gaps[annotator]["accuracy"].p is None) == (None, False)


def test_an_item_with_no_text_is_not_scored(model, caplog):
    data = pl.DataFrame(
        {"item": [1, 2, 3], "text": ["rice is good", None, " "], "label": ["good", "good", "bad"]}
    )
    assert dissensus.evaluate(model, data).items == 1
    assert "Left out 2 items with no text" in caplog.text


def test_models_go_in_one_table_in_three_formats(personal, camps, trained, cli, tmp_path):
    majority = trained(camps("rice", "wheat", "price"), views="consensus")
    camps("rain", "tank").write_csv(tmp_path / "t.csv")
    for name, sign in (
        ("t.md", "| Macro-F1 over single answers |"),
        ("t.tex", r"\toprule"),
        ("o.csv", "Difference low"),
    ):
        found = cli(
            "compare", majority, personal, "--on", tmp_path / "t.csv", "--out", tmp_path / name, "--json"
        ).json
        assert sign in (tmp_path / name).read_text()
    gaps = found["differences"][str(personal)]
    assert (gaps["annotator_accuracy"]["difference"]["value"], gaps["accuracy"]["p"]) == (
        pytest.approx(3 / 7),
        1,
    )
    assert "--on DATA" in cli("compare", majority, personal).err


def test_options_that_would_do_nothing_are_refused(model, opinions):
    with pytest.raises(UsageError, match="--epochs would do nothing"):
        dissensus.evaluate(model, opinions(), epochs=3)
    with pytest.raises(UsageError, match="the data alone"):
        dissensus.evaluate(model, opinions(), folds=3)
    with pytest.raises(DataError, match="50 parts"):
        dissensus.evaluate(opinions(), folds=50)


def test_the_card_has_the_test_scores_and_no_annotator(camps, trained):
    card = (trained(camps("rice", "wheat"), test=camps("rain")) / "README.md").read_text()
    assert re.search(r"Macro-F1 over single answers \| 1\.000", card)
    assert "person-" not in card and "lean high" not in card


def test_tune_prunes_resumes_and_finds_a_rate_that_learns(opinions, tiny, tmp_path, monkeypatch):
    settings = {"encoder": tiny, "epochs": 1, "batch": 8, "metric": "cross_entropy"}
    first = dissensus.tune(opinions(), trials=3, **settings)
    more = dissensus.tune(opinions().reverse(), tmp_path / "m", trials=7, **settings)
    assert (more.resumed, more.trials[:3]) == (3, first.trials)
    assert None in [tried.score for tried in more.trials] and more.score < more.trials[0].score
    assert json.loads((tmp_path / "m/dissensus.json").read_text())["recipe"]["rate"] == more.best["rate"]
    monkeypatch.setenv("DISSENSUS_CACHE", str(tmp_path / "empty"))
    assert dissensus.tune(opinions(), trials=7, **settings).trials == more.trials


def test_tune_stops_within_a_trial_when_its_time_is_up(opinions, tiny, monkeypatch, caplog):
    monkeypatch.setattr(tune, "Job", lambda deadline: Job(deadline if deadline == float("inf") else 0))
    assert len(dissensus.tune(opinions(), encoder=tiny, method="fewshot").trials) == 1
    assert "time is up" in caplog.text


def test_the_held_out_items_are_in_no_part_that_teaches(opinions):
    parts = holdout.Holdout.of(plan_for(opinions(), {}), None, None)
    assert (
        parts.taught(8).sum() + (parts.parts < 0).sum() == 40 > parts.taught(8).sum() > parts.taught(4).sum()
    )
    assert not (parts.taught(4) & ~parts.taught(8)).any()


def test_a_curve_says_whether_more_labels_would_help(opinions, quick, tmp_path):
    rising = dissensus.curve(opinions(), tmp_path / "c.html", metric="cross_entropy", **quick)
    assert (rising.finding, len(rising.points)) == ("rising", 4)
    assert "<svg" in (tmp_path / "c.html").read_text()
    assert dissensus.curve(opinions(), **quick | {"epochs": 10}).finding == "flat"


def test_explain_weighs_the_deciding_word_and_slices_the_errors(model, cli, tmp_path):
    rows = [
        ("we think the rain is good", "bad"),
        ("the rain must be <b>very bad", "good"),
        ("rain was bad", "bad"),
    ]
    pl.DataFrame(rows, ["text", "label"], orient="row").write_csv(tmp_path / "t.csv")
    found = cli(
        "explain", model, tmp_path / "t.csv", "--out", tmp_path / "e.html", "--positive", "good", "--json"
    ).json
    for one in found["explained"]:
        assert max(one["words"], key=lambda word: word["weight"])["word"] == one["label"]
    assert [one["label"] != one["truth"] for one in found["explained"]] == [True, True, False]
    counts = {name: own["yes"] for name, own in found["slices"].items() if "yes" in own}
    assert {name: (own["false_positives"], own["false_negatives"]) for name, own in counts.items()} == {
        "modal verb": (0, 1),
        "first person": (1, 0),
        "trigger": (1, 0),
    }
    page = (tmp_path / "e.html").read_text()
    assert "<svg" in page and "<b>" not in page
    bare = dissensus.explain(model, pl.DataFrame({"text": ["the rice is good"]}))
    assert (bare.slices, bare.explained[0].strongest()[0].word) == ({}, "good")
