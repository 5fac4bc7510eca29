import polars as pl
import pytest

import dissensus


def answers(label, *people):
    return pl.DataFrame({"item": "i0", "text": "Text 0", "annotator": people, "q": label})


def test_an_export_keeps_the_order_of_rounds_that_have_no_times(make, tmp_path):
    study, copy = make(round=None), make(round=None, name="copy")
    for round, label in (("spring", "Yes"), ("autumn", "No")):
        dissensus.import_answers(study.folder, answers(label, "a", "b"), round=round)
    dissensus.import_answers(copy.folder, dissensus.export(study.folder, out=tmp_path / "e.csv").out)
    assert copy.said("round", "value") == [("autumn", "No")] * 2


def test_the_people_of_two_exports_stay_apart(make, tmp_path):
    both = make(name="both")
    for label in ("Yes", "No"):
        study = make(name=label)
        dissensus.import_answers(study.folder, answers(label, f"{label}-1", f"{label}-2"))
        dissensus.import_answers(both.folder, dissensus.export(study.folder, out=tmp_path / "e.csv").out)
    assert both.said("value") == [("No",), ("No",), ("Yes",), ("Yes",)]


def test_a_studys_own_export_adds_nobody_and_brings_nobody_back(make, tmp_path):
    study = make()
    dissensus.import_answers(study.folder, answers("Yes", "a", "b"))
    file = dissensus.export(study.folder, out=tmp_path / "e.csv").out
    dissensus.forget(study.folder, "b")
    assert dissensus.import_answers(study.folder, file).answers == 0
    assert study.said("annotator") == [("a",)]


def test_a_column_named_after_a_profile_question_is_a_profile(make):
    study = make("profile: {camp: {options: [Left, Right]}}")
    dissensus.import_answers(study.folder, answers("Yes", "a", "b").with_columns(camp=pl.lit("Left")))
    assert (study.data.annotators["camp"].to_list(), study.data.hidden) == (["Left"] * 2, [])


def test_a_mistyped_event_is_noted_and_can_be_corrected_until_the_item_is_served(harbour, caplog):
    study = harbour(count=1, event="vot")
    assert "No rule or passage names the event 'vot'" in caplog.text
    for event in ("vote", "strike"):
        dissensus.add(study.folder, study.data.items.drop("focus").with_columns(event=pl.lit(event)))
        study.person("a").next()
        assert study.data.items["event"].to_list() == ["vote"]


def test_sets_do_not_fit_a_choice_and_the_message_says_what_would(make):
    with pytest.raises(dissensus.DataError, match="kind: multi"):
        dissensus.import_answers(make().folder, answers('["Yes", "No"]', "a"))
