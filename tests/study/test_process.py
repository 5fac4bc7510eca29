"""Consent, qualification, gold, self-review, expert review and Prolific, by script."""

import json

import polars as pl
import pytest

import dissensus
from dissensus.study import prolific

pytestmark = pytest.mark.usefixtures("database")


def right(item):
    return {"q": "No" if item["fields"]["text"].endswith("No") else "Yes"}


def wrong(item):
    return {"q": "Yes" if right(item)["q"] == "No" else "No"}


def test_nothing_comes_before_consent(make):
    person = make("consent: We keep your answers.\nprofile: {age: {kind: text}}").person("a")
    assert person.next() == {"item": None, "step": "consent"}
    assert person.call("PUT", "/api/profile", {"answers": {"age": "40"}}).status_code == 403
    assert person.ok("POST", "/api/consent")["item"]


@pytest.mark.parametrize(("misses", "passed"), [(1, True), (2, False)])
def test_a_test_needs_nine_of_ten_and_gives_no_key(make, keyed, misses, passed):
    study = make("qualification: {items: key.csv, attempts: 1}", key=keyed(10))
    person = study.person("a")
    reply = person.next()
    for place in range(10):
        assert (
            reply["step"] == "qualification"
            and "Because" not in json.dumps(reply)
            and "feedback" not in reply
        )
        item = reply["item"]
        reply = person.answer(item, wrong(item) if place < misses else right(item))
    assert reply["result"] == {"passed": passed, "score": 1 - misses / 10, "needed": 0.9, "attempts_left": 0}
    assert reply.get("step") == (None if passed else "screened out")
    assert set(study.said("status", counted=False)) == {("qualification",)}


def test_training_explains_each_miss_and_repeats_until_kappa_is_reached(make, keyed):
    study = make("qualification: {items: key.csv, kind: training}", key=keyed(40))
    person = study.person("a")
    item = person.next()["item"]
    assert person.call("POST", f"/api/skip/{item['id']}").status_code == 409
    feedback = person.answer(item, wrong(item))["feedback"]
    assert feedback == {"key": right(item), "explanation": f"Because of {item['fields']['text'].split()[1]}."}
    assert (
        person.answer(item, right(item))["feedback"] == feedback
    )  # the answer stands once its key was shown
    first, reply = person.work(wrong, most=19)
    assert reply["result"]["score"] < 0 and reply["result"]["attempts_left"] == 2
    second, reply = person.work(lambda item: {"q": "Yes"}, most=20)
    assert reply["result"]["score"] == pytest.approx(0)
    assert len({served["fields"]["text"] for served in (item, *first, *second)}) == 40
    third, reply = person.work(right)
    assert (len(third), reply["result"]["passed"], reply["item"]["number"]) == (20, True, 1)


def test_gold_comes_at_its_rate_and_looks_like_any_item(make, keyed):
    study = make("gold: {items: key.csv, rate: 0.2}", items=40, key=keyed(20))
    items, end = study.person("a").work(right)
    gold = [item for item in items if item["fields"]["text"].startswith("Known")]
    assert end == {"item": None} and len(gold) in (9, 10) and len(items) == 40 + len(gold)
    assert {(*item, len(item["id"])) for item in items} == {("id", "round", "fields", "number", 24)}
    assert [item["number"] for item in items] == list(range(1, len(items) + 1))
    assert len(study.said("item")) == 40
    assert study.data.answers.filter(status="gold").height == len(gold)
    assert study.data.verdicts["source"].to_list() == ["gold"] * 20
    assert dissensus.open_round(study.folder, "second").items == 40


def test_gold_comes_from_the_batch_at_hand(make):
    key = "text,event,q\n" + "".join(f"{event} known {n},{event},Yes\n" for event in "ab" for n in range(9))
    items = [{"text": f"{event} {n}", "event": event} for event in "ab" for n in range(6)]
    served, _ = make("batch_by: event\ngold: {items: key.csv, rate: 0.5}", items, key=key).person("a").work()
    events = [item["fields"]["text"][0] for item in served]
    assert events == sorted(events) and len(events) > 20


def test_below_the_bar_a_person_is_paused_until_the_lead_resumes_them(make, keyed):
    study = make("gold: {items: key.csv, rate: 0.5, after: 2}", items=20, key=keyed(20))
    person, lead = study.person("a"), study.person("lead", "lead")
    items, end = person.work(wrong)
    assert end == {"item": None, "step": "paused"} and len(items) < 8
    assert items[-1]["fields"]["text"].startswith("Text")
    assert "is paused" in lead.ok("GET", "/lead")
    lead.ok("POST", "/lead/people", data={"name": "a", "action": "resume"})
    assert person.work(right)[1] == {"item": None}


def test_self_review_keeps_both_versions(make):
    study = make("self_review: true\nquestions: {q: {options: [Yes, No], justify: true}}", items=2)
    person = study.person("a")
    reply = person.next()
    assert (
        person.call("PUT", f"/api/answers/{reply['item']['id']}", {"answers": {"q": "Yes"}}).status_code
        == 422
    )
    for _ in range(2):
        reply = person.answer(reply["item"], reasons={"q": "At first"})
    for value in ("Yes", "No"):
        item = reply["item"]
        assert (reply["step"], item["answers"], item["reasons"]) == (
            "self-review",
            {"q": "Yes"},
            {"q": "At first"},
        )
        reply = person.answer(item, {"q": value}, reasons=item["reasons"], recheck=True)
        assert person.answer(item, {"q": value}, reasons=item["reasons"], recheck=True) == reply
    assert reply == {"item": None}
    history = study.said("revision", "value", "rechecked", counted=False)
    assert history == [(1, "Yes", False), (1, "Yes", False), (2, "No", True), (2, "Yes", True)]


def opine(reviewer, value, **more):
    item = reviewer.ok("POST", "/api/review/next")["item"]
    reviewer.ok("PUT", f"/api/review/answers/{item['id']}", {"answers": {"q": value}, **more})
    return item


def test_review_starts_with_the_most_doubtful_complete_item(make):
    study = make(items=8)
    reviewer = study.person("r", "reviewer")
    study.person("a").work()
    study.person("b").work()
    assert reviewer.ok("POST", "/api/review/next") == {"item": None}
    study.person("SECRET").work(lambda item: {"q": "No" if item["fields"]["text"] == "Text 5" else "Yes"})
    item = opine(reviewer, "No", rationale="The one is right.")
    assert (
        item["fields"]["text"] == "Text 5"
        and item["answers"] == {"q": "Yes"}
        and "SECRET" not in json.dumps(item)
    )
    assert [(vote["value"], vote["count"]) for vote in item["votes"]["q"]] == [("Yes", 2), ("No", 1)]
    assert study.data.verdicts.rows() == [("i5", "q", "No", "reviewer")]
    assert len(study.said("item")) == 24


@pytest.mark.parametrize(("second", "third"), [("Yes", None), ("No", "No"), ("No", "Yes")])
def test_a_second_opinion_decides_if_it_agrees_and_else_a_third(make, second, third):
    study = make("overlap: 1", items=1)
    study.person("a").work()
    one, two, three = (study.person(name, "reviewer") for name in ("r1", "r2", "r3"))
    opine(one, "Yes", second_opinion=True, rationale="PRIVATE")
    assert one.ok("POST", "/api/review/next") == {"item": None} and study.data.verdicts.is_empty()
    assert "PRIVATE" not in json.dumps(opine(two, second))
    if third:
        assert study.data.verdicts.is_empty()
        opine(three, third)
    assert three.ok("POST", "/api/review/next") == {"item": None}
    assert study.data.verdicts["value"].to_list() == [third or second]


def test_two_reviewers_get_different_items_until_one_walks_away(make):
    study = make(round=None, items=0)
    dissensus.import_answers(
        study.folder, pl.DataFrame({"text": "Only", "annotator": ["x", "y"], "q": ["Yes", "No"]})
    )
    one, two = study.person("r1", "reviewer"), study.person("r2", "reviewer")
    assert one.ok("POST", "/api/review/next")["item"]["answers"] == {}  # a tie proposes nothing
    assert two.ok("POST", "/api/review/next") == {"item": None}
    study.let_leases_run_out()
    assert two.ok("POST", "/api/review/next")["item"]


def test_a_repeated_round_has_the_same_items_and_people_and_shows_no_old_answer(make):
    study = make(items=5, round=None, guidelines="Keep this.\n\nDrop this.")
    dissensus.open_round(study.folder, "pilot", size=2)
    person = study.person("a")
    before, _ = person.work()
    (study.folder / "guidelines.md").write_text("Keep\nthis.\n\nAdd this.")
    dissensus.open_round(study.folder, "refined", repeat="pilot", changes="See the end.")
    lines = [{"change": "removed", "text": "Drop this."}, {"change": "added", "text": "Add this."}]
    assert person.ok("GET", "/api/round")["round"]["changes"] == {"note": "See the end.", "lines": lines}
    assert person.ok("GET", "/api/earlier/1") == {"item": None}
    assert study.person("new").next()["step"] == "not in this round"
    after, _ = person.work()
    assert [item["fields"] for item in after] == [item["fields"] for item in before]
    assert not any("answers" in item for item in after)


def test_new_consent_and_new_survey_questions_are_asked_in_a_later_round(make):
    study = make("consent: One.\nprofile: {age: {kind: text}}")
    person = study.person("a")
    person.ok("POST", "/api/consent")
    person.ok("PUT", "/api/profile", {"answers": {}})
    more = (
        "consent: Two.\nprofile: {age: {kind: text}, job: {kind: text}}\nquestions: {q: {options: [Yes, No]}}"
    )
    (study.folder / "study.yaml").write_text(more)
    dissensus.open_round(study.folder, "second")
    assert person.next()["step"] == "consent"
    person.ok("POST", "/api/consent")
    assert [question["name"] for question in person.ok("GET", "/api/round")["round"]["profile"]] == ["job"]


def test_gold_that_could_be_told_from_other_items_is_refused(make, keyed):
    with pytest.raises(dissensus.DataError, match='Only the study items have a "paragraph"'):
        make("context: paragraph\ngold: {items: key.csv}", [{"text": "A", "paragraph": "A B"}], key=keyed(2))


def test_a_participant_gets_a_code_when_the_round_closes_and_a_skipper_is_not_approved(make):
    study = make("prolific: {quota: 3, finished: DONE}")
    secret = dissensus.invite(study.folder, for_prolific=True).prolific.partition("?")[0].rpartition("/")[2]
    people = {name: study.person("placeholder") for name in ("steady", "skipper", "late")}
    for name, person in people.items():
        with study.store.writing() as db:
            person.token = prolific.arrive(db, secret, name, f"session-{name}", None)
    people["steady"].work(most=1)
    _, reply = people["skipper"].work(most=1)
    while reply["item"]:
        reply = people["skipper"].ok("POST", f"/api/skip/{reply['item']['id']}")
    dissensus.close_round(study.folder)
    assert [person.next().get("code") for person in people.values()] == ["DONE", "DONE", None]
    assert study.person("lead", "lead").ok("GET", "/lead/approve.txt") == "steady\n"


def test_a_prolific_id_alone_opens_nothing(make):
    study = make("prolific: {quota: 2, finished: DONE}")
    link = dissensus.invite(study.folder, for_prolific=True).prolific.partition("?")[0]
    study.person("invited")

    def arrive(participant, session, link=link):
        study.http.cookies.clear()
        query = {"PROLIFIC_PID": participant, "SESSION_ID": session}
        return study.http.get(link, params=query, follow_redirects=False).status_code

    assert arrive("p1", "s1", link + "0") == 401
    assert arrive("{{%PROLIFIC_PID%}}", "s1") == arrive("p1", "") == 422
    assert arrive("p1", "s1") == 303
    assert arrive("p1", "guess") == arrive("invited", "s1") == 403
    assert arrive("p1", "s1") == 303
    study.person("lead", "lead").ok("POST", "/lead/people", data={"name": "p1", "action": "revoke"})
    assert arrive("p1", "s1") == 403
