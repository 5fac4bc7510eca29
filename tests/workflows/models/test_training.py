import itertools
import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import dissensus
from dissensus import DataError, UsageError


def opinions(*things):
    rows = itertools.product(things, ["is", "was", "is very", "was very"], ["good", "bad"])
    return pl.DataFrame([(f"the {a} {b} {c}", c) for a, b, c in rows], ["text", "label"], orient="row")


TRAIN, TEST = opinions("rice", "wheat", "price"), opinions("rain")
QUICK = {"batch": 4, "epochs": 12}


@pytest.fixture(scope="module")
def model(tiny, tmp_path_factory):
    return dissensus.train(TRAIN, tmp_path_factory.mktemp("trained") / "model", encoder=tiny, **QUICK).model


def test_train_evaluate_and_predict_from_the_command_line(cli, tiny, tmp_path):
    TRAIN.rename({"text": "body", "label": "tone"}).write_csv(tmp_path / "train.csv")
    TEST.rename({"text": "body", "label": "tone"}).write_csv(tmp_path / "test.csv")
    recipe = ["--encoder", tiny, "--batch", 4, "--positive", "good", "--text", "body", "--label", "tone"]
    assert (
        cli("train", tmp_path / "train.csv", "--out", tmp_path / "m", *recipe, "--json").json["items"] == 24
    )
    scores = cli("evaluate", tmp_path / "m", tmp_path / "test.csv", "--json").json
    assert (scores["f1"]["value"], scores["positive"], scores["seen_in_training"]) == (1, "good", 0)
    assert cli("predict", tmp_path / "m", tmp_path / "test.csv", "--out", tmp_path / "p.csv").code == 0
    said = pl.read_csv(tmp_path / "p.csv")
    assert said.columns[:4] == ["item", "question", "label", "confidence"]
    assert sorted(said.select("body", "label").rows()) == sorted(TEST.rows())


def test_a_model_is_safetensors_json_and_a_card_with_no_path_or_name(tiny, tmp_path):
    answers = TRAIN.join(pl.DataFrame({"annotator": ["5f3c9a1b7e2d", "annotator-2"]}), how="cross")
    folder = dissensus.train(answers, tmp_path / "m", encoder=tiny, epochs=1).model
    assert {path.suffix for path in folder.iterdir()} == {".safetensors", ".json", ".md"}
    for secret in (b"5f3c9a1b7e2d", b"home-of-someone", tmp_path.name.encode()):
        assert not any(secret in path.read_bytes() for path in folder.iterdir())


def test_the_same_seed_gives_the_same_model_in_any_row_order(model, tiny, tmp_path):
    def weights(folder):
        return (folder / "model.safetensors").read_bytes()

    assert weights(dissensus.train(TRAIN.reverse(), tmp_path / "m", encoder=tiny, **QUICK).model) == weights(
        model
    )
    assert weights(dissensus.train(TRAIN, tmp_path / "m", encoder=tiny, seed=1, **QUICK).model) != weights(
        model
    )


def test_evaluate_says_when_items_were_in_training(model, cli, tmp_path):
    pl.concat([TEST, TRAIN.head(3).with_columns(pl.col("text").str.to_uppercase())]).write_csv(
        tmp_path / "t.csv"
    )
    assert "3 of these items were in the training data" in cli("evaluate", model, tmp_path / "t.csv").out
    assert cli("evaluate", model, tmp_path / "t.csv", "--json").json["seen_in_training"] == 3


def test_scores_follow_the_majority_the_shares_and_the_single_answers(model):
    texts = ["the rain is good"] * 3 + ["the rain is bad"] * 2
    data = pl.DataFrame(
        {"text": texts, "annotator": [*"ABCAB"], "label": ["Good", "Good", "Bad", "Good", "Bad"]}
    )
    chances = dict(dissensus.predict(model, data).frame.select("text", "p(good)").rows())
    good, bad = (-np.log([chances[text], 1 - chances[text]]) for text in (texts[0], texts[-1]))
    result = dissensus.evaluate(model, data)
    assert (result.items, result.ties, result.scores["accuracy"].value) == (1, 1, 1)
    assert result.scores["cross_entropy"].value == pytest.approx(
        (good @ [2 / 3, 1 / 3] + bad.mean()) / 2, rel=0.01
    )
    assert result.scores["annotator_cross_entropy"].value == pytest.approx(
        (good @ [2, 1] + bad.sum()) / 5, rel=0.01
    )
    assert result.scores["annotator_macro_f1"].value == pytest.approx((2 / 3 + 1 / 2) / 2)


def test_soft_views_learn_the_shares_of_the_votes_ties_included(tiny, tmp_path):
    votes = {"the rice is good": "aaab", "the rain is bad": "bbcc"}
    data = pl.DataFrame(
        [(t, t, v) for t, some in votes.items() for v in some], ["item", "text", "label"], orient="row"
    )
    model = dissensus.train(data, tmp_path / "m", encoder=tiny, views="soft", epochs=150).model
    chances = dissensus.predict(model, data).frame.sort("item").select("p(a)", "p(b)", "p(c)").to_numpy()
    assert np.allclose(chances, [[0, 0.5, 0.5], [0.75, 0.25, 0]], atol=0.06)


def test_a_label_that_the_model_never_saw_counts_against_it(model):
    result = dissensus.evaluate(
        model, pl.concat([TEST, pl.DataFrame({"text": ["rain"] * 2, "label": "neither"})])
    )
    assert (result.scores["accuracy"].value, result.scores["cross_entropy"].value) == (0.8, None)


def test_the_focus_tells_two_readings_of_one_text_apart_unless_left_unmarked(tiny, tmp_path):
    texts = [
        f"{who} hope that the think tank is {how}"
        for who in ("farmers", "traders")
        for how in ("good", "bad")
    ]
    data = pl.DataFrame(
        {"text": texts * 2, "focus": ["hope"] * 4 + ["think"] * 4, "label": ["yes"] * 4 + ["no"] * 4}
    )
    for mark, accuracy in ((False, 0.5), (True, 1)):
        model = dissensus.train(data, tmp_path / "m", encoder=tiny, mark=mark, batch=4).model
        assert dissensus.evaluate(model, data).scores["accuracy"].value == accuracy
    bare = pl.DataFrame({"item": [1, 2], "text": [texts[0], texts[0].replace("hope", "and")]})
    assert dissensus.predict(model, bare).frame["label"].to_list() == ["yes", "no"]


def test_an_item_with_no_text_gets_no_label(model):
    items = pl.DataFrame({"item": [1, 2], "text": ["the rain is good", None]})
    assert dissensus.predict(model, items).frame["label"].to_list() == ["good", None]


@pytest.mark.parametrize(
    ("data", "options", "error", "cause"),
    [
        (TRAIN.filter(label="good"), {}, DataError, "two labels or more"),
        (TRAIN.drop("text").with_row_index("item"), {}, DataError, "no text"),
        (TRAIN.drop("label"), {}, DataError, "--label COLUMN"),
        (TRAIN, {"epochs": 0}, UsageError, "above 0"),
        (TRAIN, {"frozen": 3}, UsageError, "has 2 layers"),
    ],
)
def test_what_cannot_be_learned_is_refused(tiny, tmp_path, data, options, error, cause):
    with pytest.raises(error, match=cause):
        dissensus.train(data, tmp_path / "m", encoder=tiny, **options)
    assert not list(tmp_path.iterdir())


def test_a_damaged_or_newer_model_is_refused(model, tmp_path):
    copy = Path(shutil.copytree(model, tmp_path / "m"))
    (copy / "head.safetensors").write_bytes(b"cut")
    with pytest.raises(DataError, match="damaged"):
        dissensus.predict(copy, TEST)
    (copy / "dissensus.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(DataError, match="newer Dissensus"):
        dissensus.predict(copy, TEST)


def test_a_real_encoder_learns_from_a_few_rows(tmp_path):
    pleased = ["A superb harvest.", "We loved the market.", "Delighted with it.", "Excellent seed."]
    upset = ["A dreadful harvest.", "We hated the market.", "Disgusted with it.", "Terrible seed."]
    data = pl.DataFrame({"text": pleased + upset, "label": ["yes"] * 4 + ["no"] * 4})
    model = dissensus.train(data, tmp_path / "m", encoder="sentence-transformers/all-MiniLM-L6-v2").model
    new = pl.DataFrame({"item": [1, 2], "text": ["Wonderful rains.", "Awful rains."]})
    assert dissensus.predict(model, new).frame["label"].to_list() == ["yes", "no"]


def test_predictions_never_join_peoples_answers(model, write, tmp_path):
    labels = write(
        "l.csv", "item,text,annotator,label\n1,the rain is good,A,good\n1,the rain is good,B,bad\n"
    )
    said = dissensus.predict(model, labels, tmp_path / "p.csv").out
    with pytest.raises(DataError, match="nobody's answers"):
        dissensus.agree([labels, said])
