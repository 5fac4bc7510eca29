"""Bootstrapping in a study, with simulated annotators."""

import polars as pl
import pytest

import dissensus
from dissensus import DataError, UsageError, bootstrap
from dissensus.core.question import REJECTION
from dissensus.study import progress
from dissensus.workflows.study import prepare


def truth(item):
    return {"tone": item["fields"]["text"].split()[-1]}


@pytest.fixture
def seeded(make, opinions):
    def seeded(codebook, overlap=1):
        pool = opinions("pool", 60).select("text")
        study = make(
            f"overlap: {overlap}\nquestions: {{tone: {{options: {codebook}}}}}", pool.to_dicts(), None
        )
        dissensus.import_answers(study.folder, opinions("seed", 20))
        return study

    return seeded


def test_people_confirm_correct_and_reject_in_a_round(seeded, quick, caplog):
    study = seeded("[good, bad]")
    run = bootstrap(study.folder, reject=["no stance", "unclear target"], **quick)
    prepare(study.store)
    assert (run.waiting, run.versions[0].size, study.data.counted.height) == (12, 16, 20)
    assert "differ" not in caplog.text

    person = study.person("annotator-1")
    (rejected,), _ = person.work(lambda item: {REJECTION: "no stance"}, most=1)
    (changed,), _ = person.work(
        lambda item: {"tone": {"good": "bad", "bad": "good"}[truth(item)["tone"]]}, most=1
    )
    assert rejected.keys() == {"id", "round", "fields", "number"}  # and no prediction
    assert bootstrap(study.folder).waiting == 10
    person.work(truth)
    with study.store.writing() as db:
        progress.tag(db, study.data.items.filter(text=changed["fields"]["text"])["item"].item(), ["Irony"])
    run = bootstrap(study.folder)
    assert run.versions[1].sources == {"confirmed": 10, "corrected": 1, "seed": 16}
    assert (run.analyses[0].rejections, run.analyses[0].categories) == (
        {"no stance": 1},
        {"irony": 1, "untagged": 1},
    )
    assert (run.steps[1].pool, run.steps[1].checks) == (48, "bootstrap-2")
    assert study.data.question("tone").options == ("good", "bad")

    before = study.data
    assert bootstrap(study.folder, unchecked="accept", steps=2).versions[2].sources["model"] == 6
    assert study.data.answers.equals(before.answers) and study.data.verdicts.is_empty()
    assert study.data.items.equals(before.items)


def test_an_option_can_reject_and_a_tie_is_asked_again(seeded, quick):
    study = seeded("[good, bad, neither]", overlap=2)
    bootstrap(study.folder, reject="neither", contested=1, **quick)
    a, b = study.person("annotator-1"), study.person("annotator-2")
    a.work(lambda item: {"tone": "neither"}, most=2)
    (_,), _ = b.work(lambda item: {"tone": "neither"}, most=1)
    (tied, _), _ = b.work(truth, most=2)
    dissensus.close_round(study.folder)
    run = bootstrap(study.folder)
    assert (run.versions[1].labels.keys(), run.versions[1].size) == ({"bad", "good"}, 17)
    assert (run.analyses[0].rejections, REJECTION in study.data.questions) == ({"neither": 1}, False)
    asked = pl.read_parquet(run.folder / "step-2" / "asked.parquet")
    assert asked.filter(purpose="contested")["texts"].to_list() == [[tied["fields"]["text"]]]


def test_a_study_takes_its_pool_by_add_and_must_ask_the_question(seeded, opinions):
    folder = seeded("[happy, sad]").folder
    with pytest.raises(UsageError, match="dissensus add"):
        bootstrap(folder, pool=opinions("more", 2))
    with pytest.raises(DataError, match="does not ask"):
        bootstrap(folder)
