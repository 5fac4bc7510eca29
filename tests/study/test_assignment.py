import random
from collections import Counter

import polars as pl
import pytest

import dissensus
from dissensus.study import people, work

pytestmark = pytest.mark.usefixtures("database")


def test_five_people_together_give_each_item_exactly_three(make):
    study = make(items=7)
    five = [study.person(name) for name in "abcde"]
    while held := [(person, item) for person in five if (item := person.next()["item"])]:
        for person, item in held:
            person.answer(item)
    assert Counter(study.said("item", counted=False)) == {(f"i{n}",): 3 for n in range(7)}
    assert five[0].next() == {"item": None}


def test_an_abandoned_item_returns_and_a_late_answer_is_surplus(make):
    study = make("overlap: 1", items=1)
    away, other = study.person("away"), study.person("other")
    item = away.next()["item"]
    assert away.next()["item"] == item
    assert other.next() == {"item": None, "step": "waiting"}
    study.let_leases_run_out()
    other.work()
    away.answer(item, {"q": "No"})
    assert study.said("annotator", "status", counted=False) == [("away", "surplus"), ("other", "chosen")]
    assert study.said("annotator") == [("other",)]


def test_a_late_answer_counts_if_whoever_took_its_seat_walks_away_too(make):
    study = make("overlap: 1", items=1)
    first, second = study.person("first"), study.person("second")
    item = first.next()["item"]
    study.let_leases_run_out()
    assert second.next()["item"]
    first.answer(item)
    assert study.said("annotator") == []
    study.let_leases_run_out()
    assert study.person("third").next() == {"item": None}
    assert study.said("annotator") == [("first",)]


def test_an_item_that_returns_behind_someone_still_reaches_them(make):
    study = make("overlap: 1", items=5)
    away, busy = study.person("away"), study.person("busy")
    away.next()
    assert len(busy.work()[0]) == 4
    study.let_leases_run_out()
    assert len(busy.work()[0]) == 1


def test_a_skipped_item_goes_to_others_and_not_back(make):
    study = make("overlap: 1", items=2)
    picky = study.person("picky")
    skipped = picky.next()["item"]
    picky.ok("POST", f"/api/skip/{skipped['id']}")
    assert [item["fields"] != skipped["fields"] for item in picky.work()[0]] == [True]
    assert [item["fields"] for item in study.person("other").work()[0]] == [skipped["fields"]]


def test_a_panel_gets_its_mix_on_every_item(make):
    study = make("profile: {camp: {options: [Left, Right]}}\npanel: {camp: [Left, Right]}", items=4)
    for name, camp, items in (
        ("l1", "Left", 4),
        ("l2", "Left", 4),
        ("l3", "Left", 0),
        ("x", None, 0),
        ("r", "Right", 4),
    ):
        person = study.person(name)
        assert person.next()["step"] == "profile"
        person.ok("PUT", "/api/profile", {"answers": {"camp": camp}})
        assert len(person.work()[0]) == items


def test_batches_come_one_at_a_time_in_natural_order(make):
    items = [{"text": f"{event} {n}", "event": str(event)} for n in range(4) for event in (10, 2, 1)]
    served, _ = make("batch_by: event", items).person("a").work()
    assert [item["fields"]["text"].split()[0] for item in served] == [*"11112222", *["10"] * 4]


def test_items_added_to_an_open_round_are_served_unless_it_is_over_chosen_items(make):
    study = make(items=2)
    person = study.person("a")
    person.work()
    assert dissensus.add(study.folder, pl.DataFrame({"text": ["Late"]})).round == "pilot"
    assert [item["fields"] for item in person.work()[0]] == [{"text": "Late"}]
    assert dissensus.open_round(study.folder, "small", size=2).items == 2
    assert dissensus.add(study.folder, pl.DataFrame({"text": ["Later"]})).round is None
    assert len(person.work()[0]) == 2


def test_imported_answers_take_seats(make):
    study = make("overlap: 2", items=2)
    dissensus.import_answers(study.folder, pl.DataFrame({"item": "i0", "annotator": ["x", "y"], "q": "no"}))
    assert [item["fields"]["text"] for item in study.person("a").work()[0]] == ["Text 1"]


def test_excluding_returns_items_and_resuming_never_overfills_them(make):
    study = make("overlap: 1", items=3)
    lead, careless, other = study.person("lead", "lead"), study.person("careless"), study.person("other")
    items, _ = careless.work()
    lead.ok("POST", "/lead/people", data={"name": "careless", "action": "exclude"})
    assert study.said("status", counted=False) == [("excluded",)] * 3
    assert careless.next()["step"] == "paused"
    assert careless.call("PUT", f"/api/answers/{items[0]['id']}", {"answers": {"q": "No"}}).status_code == 403
    other.work(most=1)  # and holds a second
    lead.ok("POST", "/lead/people", data={"name": "careless", "action": "resume"})
    other.work()
    assert study.said("item") == [("i0",), ("i1",), ("i2",)]
    assert Counter(study.said("annotator")) == {("other",): 2, ("careless",): 1}


def test_a_closed_round_keeps_a_late_answer_as_surplus_and_can_be_reopened(make):
    study = make(items=2)
    person = study.person("a")
    (done,), reply = person.work(most=1)
    dissensus.close_round(study.folder)
    assert person.answer(reply["item"]) == {"item": None}
    assert person.call("PUT", f"/api/answers/{done['id']}", {"answers": {"q": "No"}}).status_code == 409
    assert study.said("status", counted=False) == [("chosen",), ("surplus",)]
    dissensus.open_round(study.folder, "pilot", reopen=True)
    assert len(study.person("b").work()[0]) == 2
    assert len(study.said("item")) == 4


@pytest.mark.parametrize("seed", range(2))
def test_overlap_is_exact_after_any_mix_of_drop_outs_skips_late_answers_and_exclusions(make, seed):
    study, chance = make("overlap: 2", items=25), random.Random(seed)
    tokens = {name: study.person(name).token for name in "abcde"}
    served = {name: [] for name in tokens}
    for _ in range(300):
        name, move = chance.choice("abcde"), chance.choice([*"nnnnaaaalseerrx"])
        if move == "e":
            study.let_leases_run_out()
        with study.store.writing() as db:
            person = people.signed_in(db, tokens[name])
            if move == "n" and (item := work.next_step(db, person)["item"]):
                served[name].append(item["id"])
            elif move in "al" and served[name] and person.state == "active":
                work.submit(
                    db, person, chance.choice(served[name][-1 if move == "a" else 0 :]), {"q": "No"}, {}
                )
            elif move == "s" and served[name]:
                work.skip(db, person, served[name][-1])
            elif move in "rx":
                (people.resume if move == "r" else people.exclude)(db, person)
            most = "SELECT COUNT(*) FROM tasks WHERE state = 'done' AND standing = 'counted' GROUP BY item"
            assert max(db.column(most), default=0) <= 2
    study.let_leases_run_out()
    for name in "yz":
        study.person(name).work()
    assert Counter(study.said("item")) == {(f"i{n}",): 2 for n in range(25)}
