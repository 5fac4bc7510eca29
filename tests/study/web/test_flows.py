"""The process of a careful study, in Chromium."""

import json

import httpx
import polars as pl
from playwright.sync_api import expect

import dissensus

PROFILE = """
consent: We study **reading**.
profile:
  camp: {prompt: Which camp, options: [Left, Right]}
  age: {prompt: How old, kind: text}
  values: {kind: multi, options: [Care, Fairness]}
"""


def key(tab, right=True):
    return "2" if tab.text.endswith("No") == right else "1"


def test_consent_then_a_survey_that_is_asked_once(make, visit):
    study = make(PROFILE)
    tab = visit(study, "a")
    tab.sees("how long you spend on each item")
    tab.is_accessible()
    tab.click("I do not agree")
    tab.sees("You have not joined")
    tab.page.reload()
    tab.click("I agree")
    tab.is_accessible()
    tab.press("2", "ArrowDown", "-", "Enter")
    again = visit(study, "a")
    again.sees("Item 1")
    assert study.data.annotators.rows(named=True) == [{"annotator": "a", "camp": "Right"}]


def test_a_test_with_limited_attempts(make, visit, keyed):
    tab = visit(make("qualification: {items: key.csv, attempts: 2}", key=keyed(2)), "a")
    for words in ("Attempts left: 1", "Your score is 0.50"):
        tab.press(key(tab), "Enter")
        tab.press(key(tab, right=False), "Enter")
        tab.sees(words)
        expect(tab.page.get_by_text("Because of")).to_have_count(0)
        tab.click("Continue")
    tab.sees("This study ends here")


def test_training_with_feedback_on_a_miss(make, visit, keyed):
    traffic = []
    tab = visit(
        make("qualification: {items: key.csv, kind: training}", key=keyed(6)), "a", watch=traffic.append
    )
    assert not any("Because of" in response.text() for response in traffic if response.ok)
    tab.press(key(tab, right=False), "Enter")
    tab.sees("Because of")
    tab.is_accessible()
    tab.press("Enter")
    tab.sees("Qualification: 2 of 6")
    for _ in range(5):
        tab.press(key(tab), "Enter")
    tab.sees("Your score is 0.67")
    tab.click("Continue")
    tab.sees("Item 1")


def test_gold_pauses_someone_and_the_lead_excludes_them(make, visit, keyed):
    study = make("overlap: 1\ngold: {items: key.csv, rate: 0.5, after: 2}", items=9, key=keyed(8))
    tab = visit(study, "careless")
    while tab.page.locator("#desk").is_visible():
        tab.press(key(tab, right=False), "Enter")
    tab.sees("Your work is paused")
    lead = visit(study, "lead", "lead")
    lead.click("Resume or exclude them", "link")
    lead.click("Exclude")
    lead.sees("excluded")
    assert set(study.said("status", counted=False)) == {("excluded",), ("gold",)}
    study.person("careful").work(lambda item: {"q": "No" if item["fields"]["text"].endswith("No") else "Yes"})
    assert study.said("annotator") == [("careful",)] * 9


def test_a_reviewer_confirms_overrules_and_asks_with_one_key_each(make, visit):
    items = [{"text": f"Text {n}.", "paragraph": f"Around it. Text {n}."} for n in range(3)]
    study = make("overlap: 1\ncontext: paragraph\nquestions: {q: {options: [Yes, No], justify: true}}", items)
    person = study.person("a")
    while item := person.next()["item"]:
        person.answer(item, reasons={"q": "It says so"})
    tab = visit(study, "r1", "reviewer")
    tab.sees("Around it.")
    tab.sees("It says so")
    tab.is_accessible()
    tab.press("Enter", "m")
    tab.page.keyboard.type("It is ironic")
    tab.press("Escape", "2", "s")
    tab.sees("Nothing to review")
    assert sorted(study.data.verdicts["value"]) == ["No", "Yes"]
    for name in ("r2", "r3"):
        visit(study, name, "reviewer").press("2")
    assert sorted(study.data.verdicts["value"]) == ["No", "No", "Yes"]
    lead = visit(study, "lead", "lead")
    lead.click("Review", "link")
    lead.sees("It is ironic")


def test_every_kind_of_question_can_be_reviewed_and_shown_to_the_lead(make, visit):
    kinds = """
overlap: 2
questions:
  own: {options_from: choices}
  size: {kind: scale, options: [1, 2, 3]}
  many: {kind: multi, options: {P: [x], Q: [y]}}
  marks: {kind: spans, options: [A]}
  words: {kind: text}
"""
    study = make(kinds, [{"text": f"Some words {n}", "choices": "left|right"} for n in range(2)])
    lead = study.person("lead", "lead")
    marks = [{"start": 5, "end": 10, "label": "A"}]
    for name, size in (("a", 1), ("b", 3)):
        said = {"own": "left", "size": size, "many": ["x"], "marks": marks, "words": f"Free text of {name}"}
        study.person(name).work(lambda item, said=said: said)
        for page in (
            "items",
            "disputed",
            "review",
            "figures/consensus",
            "figures/audit",
            "figures/diagnosis",
        ):
            lead.ok("GET", f"/lead/{page}")
    tab = visit(study, "reviewer", "reviewer")
    tab.sees("Free text of b")
    expect(tab.page.locator(".span")).to_have_text("words")
    tab.press("Enter", "2", "Enter")  # the votes on size tie, so it has to be answered
    verdicts = dict(study.data.verdicts.select("question", "value").rows())
    assert verdicts == {"own": "left", "size": "2", "many": '["P > x"]', "marks": json.dumps(marks)}
    tab.press("b", "2", "Enter")
    assert study.data.verdicts.filter(question="own")["value"].to_list() == ["right"]
    assert "overruled 1 of 1" in lead.ok("GET", "/lead/review")


def test_prolific_from_the_link_to_the_approval_list(make, visit, keyed):
    codes = "prolific: {quota: 2, finished: DONE1, screened_out: OUT2}\n"
    study = make(codes + "qualification: {items: key.csv, size: 1, attempts: 1}", items=5, key=keyed(2))
    link = dissensus.invite(study.folder, for_prolific=True).prolific
    path = httpx.URL(link.partition("?")[0]).path + "?PROLIFIC_PID={}&STUDY_ID=x&SESSION_ID={}"
    for participant, right, code in (("good", True, "DONE1"), ("poor", False, "OUT2")):
        tab = visit(study, path=path.format(participant, f"s{code}"))
        tab.press(key(tab, right), "Enter")
        tab.click("Continue")
        if right:
            tab.sees("Item 1 of 2")
            tab.press("1", "Enter", "1", "Enter")
        back = tab.page.get_by_role("link", name="Return to Prolific")
        expect(back).to_have_attribute("href", f"https://app.prolific.com/submissions/complete?cc={code}")
    tab.is_accessible()
    visit(study, path=path.format("good", "guess")).sees("has already started")
    lead = visit(study, "lead", "lead")
    lead.click("People", "link")
    lead.click("The ids to approve", "link")
    assert lead.page.locator("body").inner_text().split() == ["good"]


def test_a_whole_study(make, visit, keyed, tmp_path):
    more = "overlap: 2\nself_review: true\nqualification: {items: key.csv}\n"
    more += "questions: {q: {options: [Yes, No], justify: true}}"
    study = make(PROFILE + more, items=2, key=keyed(2), guidelines="Read each text.")

    def answer(tab, choice):
        tab.press(choice)
        tab.page.keyboard.type("My reason")
        tab.press("Enter")

    tabs = {name: visit(study, name) for name in ("one", "two")}
    for tab, choice in zip(tabs.values(), "12", strict=True):
        tab.click("I agree")
        tab.press(choice, "Enter")
        for _ in range(2):
            answer(tab, key(tab))
        tab.click("Continue")
        for _ in range(2):
            answer(tab, choice)
        tab.press("Enter", "Enter")  # self-review keeps both
        tab.sees("All done" if choice == "2" else "Back to my answers")

    lead = visit(study, "lead", "lead")
    lead.click("Disputed items", "link")
    lead.page.get_by_label("sarcasm").first.check()
    lead.sees("Saved")
    lead.click("Next round", "link")
    lead.sees("sarcasm")
    lead.page.get_by_label("Guidelines").fill("Read each text.\n\nTake sarcasm as meant.")
    lead.page.get_by_label("Round's name").fill("refined")
    lead.click("Save and open")

    for name, tab in tabs.items():
        tab.page.reload()
        expect(tab.page.locator("dialog ins")).to_have_text("Take sarcasm as meant.")
        tab.click("Continue")
        tab.sees("Item 1")
        expect(tab.page.locator("input:checked")).to_have_count(0)
        answer(tab, "1")
        answer(tab, "1" if name == "one" else "2")
        expect(tab.page.get_by_placeholder("Why?")).to_have_value("My reason")
        tab.press("Enter", "1", "Enter")  # at self-review the second person finds their slip
    lead.click("Rounds compared", "link")
    lead.sees("refined")
    visit(study, "reviewer", "reviewer").press("Enter", "2")

    dissensus.export(study.folder, out=tmp_path / "out.csv")
    table = pl.read_csv(tmp_path / "out.csv")
    assert table["round"].to_list() == ["pilot"] * 4 + ["refined"] * 4
    assert table["value"].to_list()[4:] == ["Yes"] * 4 and table["rechecked"].all()
    assert set(table["verdict"]) == {"Yes", "No"} and set(table["annotator"].str.head(4)) == {"A001", "A002"}
    assert study.data.answers.filter(round="refined", annotator="two", value="No")["revision"].to_list() == [
        1
    ]


def test_every_page_of_the_lead_opens_and_is_accessible(harbour, visit):
    study = harbour(count=12)
    for name in "abc":
        said = {"political": "Yes", "stance": "Oppose", "council": "Mixed"}
        study.person(name).work(lambda item, n=name, s=said: s if hash_of(n, item) else {"political": "No"})
    lead = visit(study, "lead", "lead")
    expect(lead.page.locator("#figures")).to_contain_text("stance")
    base = lead.page.url.removesuffix("/lead")
    links = lead.page.locator("nav a").evaluate_all("links => links.map(link => link.href)")
    for link in [*links, base + "/lead/item?name=SECRET-1"]:
        assert lead.page.goto(link).status == 200, link
        lead.is_accessible()
    lead.click("People", "link")
    lead.page.get_by_label("Names").fill("new")
    lead.click("Make links")
    lead.page.goto(lead.page.locator("#links code").inner_text())
    lead.sees("All done")
    lead.page.goto(base + "/lead")  # the lead is still signed in
    lead.click("Close")
    lead.sees("closed")


def hash_of(name, item):
    return (ord(name) * int(item["fields"]["comment"].split()[1])) % 4
