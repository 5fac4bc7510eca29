import json

import numpy as np
import polars as pl
import pytest

import dissensus
from dissensus import DataError, UsageError
from dissensus.models.encoder import Encoder

NEW = pl.DataFrame({"item": [1, 2], "text": ["the rain is good", "the rain is bad"]})


def yes(model, who=None):
    return dissensus.predict(model, NEW, as_=who).frame["p(yes)"].to_numpy()


def test_with_ids_the_default_keeps_each_persons_view(personal, camps):
    assert json.loads((personal / "dissensus.json").read_text())["recipe"]["views"] == "annotator"
    assert yes(personal, "person-A") == pytest.approx([1, 0], abs=0.2)
    assert yes(personal, "person-G") == pytest.approx([0, 1], abs=0.2)
    assert yes(personal) == pytest.approx([4 / 7, 3 / 7], abs=0.06)
    result = dissensus.evaluate(personal, camps("rain"))
    assert result.scores["annotator_macro_f1"].value == 1
    assert {name: own.count for name, own in result.questions["label"].groups["politics"].items()} == {
        "left": 32,
        "right": 24,
    }


def test_the_populations_view_is_the_soft_model_to_the_bit(personal, camps, trained):
    soft = trained(camps("rice", "wheat", "price"), views="soft")
    for name in ("model.safetensors", "head.safetensors"):
        assert (soft / name).read_bytes() == (personal / name).read_bytes()
    with pytest.raises(UsageError, match="speaks for no one"):
        yes(soft, "person-A")


def test_a_stranger_gets_the_view_of_their_profile_or_else_of_the_population(personal, camps, caplog):
    assert (yes(personal, "someone-else") == yes(personal)).all()
    assert "gives the population's" in caplog.text
    strangers = camps("rain", left="X", right="Y")
    assert dissensus.evaluate(personal, strangers).scores["annotator_accuracy"].value == 1
    assert dissensus.evaluate(personal, strangers.drop("politics")).scores["annotator_accuracy"].value == 0.5
    mixed = dissensus.evaluate(personal, camps("rain", left="AX", right="Y").drop("politics"))
    assert {k: v.count for k, v in mixed.questions["label"].groups["met in training"].items()} == {
        "no": 16,
        "yes": 8,
    }


@pytest.mark.parametrize(
    "population",
    [
        ["politics=left:0.25", "Politics = RIGHT:0.75"],
        "politics=left:25%,politics=right:75%",
        {"politics=left": 1, "politics=right": 3},
        "shares.csv",
    ],
)
def test_a_population_is_the_mixture_of_its_profiles(personal, population, write, tmp_path, monkeypatch):
    write("shares.csv", "Politics;Share\nleft;0,25\nright;0,75\n")
    monkeypatch.chdir(tmp_path)
    mixture = 0.25 * yes(personal, "politics=left") + 0.75 * yes(personal, "politics=right")
    frame = dissensus.predict(personal, NEW, as_=population).frame
    assert frame["p(yes)"].to_numpy() == pytest.approx(mixture, abs=1e-5)
    assert frame["contested"].to_numpy() == pytest.approx(2 * mixture * (1 - mixture), abs=1e-5)
    assert frame["label"].to_list() == ["no", "yes"]


@pytest.mark.parametrize(
    ("who", "cause"),
    [
        ("politics=lefd", 'Did you mean "left"'),
        ("politic=left", 'Did you mean "politics"'),
        (["politics=left:0.5", "politics=right"], "a share"),
        ("politics=left:-1", "a share"),
    ],
)
def test_a_mistyped_profile_is_refused(personal, who, cause):
    with pytest.raises(UsageError, match=cause):
        yes(personal, who)


def test_a_profile_model_serves_new_people_and_holds_no_personal_view(camps, trained):
    model = trained(camps("rice", "wheat", "price"), profile="politics", views="profile")
    assert (
        dissensus.evaluate(model, camps("rain", left="X", right="Y")).scores["annotator_accuracy"].value == 1
    )
    assert (yes(model, "person-G") == yes(model)).all()


def test_ages_are_cut_into_thirds_so_that_a_new_age_is_served(camps, trained):
    data = camps("rice", "wheat", left="ABC", right="DEFGHI")
    model = trained(
        data.with_columns(age=20 + 5 * pl.col("annotator").rank("dense")), profile="age", views="profile"
    )
    assert yes(model, "age=19")[0] > 0.5 > yes(model, "age=61.5")[0]


@pytest.mark.parametrize("prepend", [False, True])
def test_separate_models_speak_alone_and_together(camps, trained, prepend, cli, tmp_path):
    data = camps("rice", "wheat", "price")
    model = trained(
        data, views="separate", annotators="person-A,person-E", profile="politics", prepend=prepend
    )
    left, right = yes(model, "person-A"), yes(model, "politics=right")
    assert np.r_[left, right] == pytest.approx([1, 0, 0, 1], abs=0.3)
    assert yes(model) == pytest.approx((left + right) / 2, abs=1e-5)
    assert (b"politics: left" in (model / "dissensus.json").read_bytes()) == prepend
    assert "left" not in (model / "README.md").read_text().replace("left out", "")


def test_separate_models_keep_no_profile_unasked(camps, trained):
    data = dissensus.load(camps("rice"), profile="politics", annotators="person-A,person-E")
    about = json.loads((trained(data, views="separate", epochs=1) / "dissensus.json").read_text())
    assert (about["people"]["columns"], len(about["people"]["traits"])) == ({}, 2)


def test_multilabel_views_give_every_label_that_someone_gave(trained):
    votes = {"the rice is good": "aaab", "the rain is bad": "cccc"}
    data = pl.DataFrame(
        [(t, t, v) for t, some in votes.items() for v in some], ["item", "text", "label"], orient="row"
    )
    model = trained(data, views="multilabel", epochs=100)
    assert dissensus.predict(model, data).frame.sort("item")["label"].to_list() == ['["c"]', '["a", "b"]']
    assert dissensus.evaluate(model, data).scores["set_f1"].value == 1


def test_a_verdict_stays_the_label_beside_the_views(camps, trained):
    data = camps("rice", "wheat").with_columns(
        verdict=pl.col("text").str.ends_with("bad").replace_strict({True: "yes", False: "no"})
    )
    model = trained(data)
    assert dissensus.predict(model, NEW).frame["label"].to_list() == ["no", "yes"]
    assert yes(model, "person-A")[0] > 0.5


def test_an_item_is_encoded_once_however_many_answered_it(camps, trained, monkeypatch):
    texts, forward = [], Encoder.forward
    monkeypatch.setattr(Encoder, "forward", lambda self, some: texts.extend(some) or forward(self, some))
    model = trained(camps("rice"), epochs=1)
    texts.clear()
    dissensus.evaluate(model, camps("rain"))
    assert len(texts) == 8


def test_the_folder_holds_no_name_and_no_value_that_few_people_have(camps, trained):
    data = camps("rice").with_columns(mail=pl.col("annotator").str.replace("person", "box") + "@example.org")
    model = trained(data, profile=["politics", "mail"], epochs=1)
    for path in model.iterdir():
        assert b"person-" not in path.read_bytes() and b"example.org" not in path.read_bytes()


def test_views_do_not_depend_on_the_order_of_rows(personal, camps, trained):
    again = trained(camps("rice", "wheat", "price").reverse(), profile="politics")
    assert (again / "views.safetensors").read_bytes() == (personal / "views.safetensors").read_bytes()


@pytest.mark.parametrize(
    ("change", "settings", "error", "cause"),
    [
        (lambda data: data.drop("annotator"), {"views": "annotator"}, DataError, "who gave each answer"),
        (lambda data: data, {"views": "profile"}, DataError, "--profile COLUMN"),
        (lambda data: data, {"views": "anotator"}, UsageError, 'Did you mean "annotator"'),
        (lambda data: data, {"views": "annotator", "labels": "votes:0.5"}, UsageError, "takes no --labels"),
        (lambda data: data, {"prepend": True}, UsageError, "--views separate"),
        (lambda data: data, {"views": "separate"}, UsageError, "at most 8"),
    ],
)
def test_views_that_the_data_cannot_give_are_refused(camps, trained, change, settings, error, cause):
    with pytest.raises(error, match=cause):
        trained(change(camps("rice", left="ABCDXY")), **settings)
