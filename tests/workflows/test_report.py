import json
import re
import shutil

import numpy as np
import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from dissensus import DataError, load, report
from dissensus.report.page import Section
from dissensus.stats.small_groups import without_small_groups

HOSTILE = "</text><script>document.title='run'</script>"
FAITHS = ["common"] * 4 + ["usual"] * 3 + ["plain"] * 3 + ["rare-faith"]


@pytest.fixture(scope="module")
def answers():
    """Simulated annotators, of whom the first three hold a view of their own."""
    rng, rows = np.random.default_rng(0), []
    for round, noise in (("r1", 0.4), ("r2", 0.05)):
        for item, who in np.ndindex(30, len(FAITHS)):
            said = int(rng.integers(3) if rng.random() < noise else item + (who < 3 and item % 2)) % 3
            values = {
                "stance": ["constructor", "=1+1", HOSTILE][said],
                f"marks-{round}": json.dumps([{"start": said, "end": 6, "label": "claim"}]),
            }
            about = (round, f"مرحبا {HOSTILE} {item}", ["blog", "news"][item % 2], FAITHS[who])
            rows += [(str(item), f"worker-{who}", *pair, *about) for pair in values.items()]
    return pl.DataFrame(
        rows, ["item", "annotator", "question", "value", "round", "text", "source", "faith"], orient="row"
    )


@pytest.fixture(scope="module")
def made(answers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    extra = [Section("Appendix", ["More words."])]
    return report(answers, folder / "report.html", tables=folder / "tables", profile="faith", extra=extra)


def test_it_has_every_chart(made):
    captions = " ".join(re.findall("<figcaption[^>]*>(.*?)<", made.html))
    for words in (
        "each pair",
        "Confusions",
        "by source",
        "by faith",
        "Map of",
        "each round",
        "Change in alpha",
    ):
        assert words in captions
    assert made.sections[-1] == "Appendix"
    assert "Only in r1: marks-r1." in made.html
    stacked = re.search('<svg role="img" aria-label="Answers by source: stance".*?</svg>', made.html)[0]
    assert ">constructor<" in stacked


def test_no_name_and_no_small_group_leaves(made):
    everything = made.html + "".join(path.read_text(encoding="utf-8") for path in made.tables.iterdir())
    assert "A01" in everything
    assert "worker-" not in everything
    assert "rare-faith" not in everything


def test_the_page_in_a_browser(made):
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page, requests = browser.new_page(viewport={"width": 400, "height": 800}), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(made.out.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert requests == [made.out.as_uri()]
        assert page.locator("script, body [style]").count() == 0
        assert page.get_by_text(HOSTILE).count() > 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            ink = "element => getComputedStyle(element).fill + '|' + getComputedStyle(document.body).color"
            assert len(set(page.locator("svg text").first.evaluate(ink).split("|"))) == 1
        assert Axe().run(page, context="header, #s1, #s2").response["violations"] == []
        browser.close()


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("aaabbb", "aaabbb"),
        ("aaaabbbx", "aaaa****"),  # else the total less a and b would give x
        ("aaabbbxyz", "aaabbb***"),
        ("aaaabbb.", "aaaa****"),
        ("aaabbb...", "aaabbb..."),
        ("aaaaax", None),
    ],
)
def test_small_groups_are_pooled(values, expected):
    rows = [("1", f"p{who}", "yes", None if value == "." else value) for who, value in enumerate(values)]
    data = load(pl.DataFrame(rows, ["item", "annotator", "label", "side"], orient="row"), profile="side")
    side = without_small_groups(data).annotators.get_column("side", default=None)
    assert expected == (None if side is None else "".join(side.replace("all others", "*").fill_null(".")))


def test_a_group_is_small_if_few_of_it_answered_one_question():
    rows = [
        ("1", f"p{who}", q, "yes", "aaaabbbccc"[who])
        for q, count in (("q1", 10), ("q2", 8))
        for who in range(count)
    ]
    frame = pl.DataFrame(rows, ["item", "annotator", "question", "value", "side"], orient="row")
    assert set(without_small_groups(load(frame, profile="side")).annotators["side"]) == {"a", "all others"}


def test_a_report_on_one_small_group_is_refused(answers):
    with pytest.raises(DataError, match="leaves 1 annotator"):
        report(answers, profile="faith", where="faith=rare-faith")


def test_a_profile_or_a_name_in_a_hidden_column_stays_hidden():
    rows = [
        (str(i), f"worker-{i % 2}", "xy"[i % 3 % 2], f"faith-{i % 2}", f"worker-{i % 2}") for i in range(20)
    ]
    frame = pl.DataFrame(rows, ["item", "annotator", "label", "faith", "batch"], orient="row")
    assert "faith-0" not in report(frame).html
    assert "worker-0" not in report(frame, by="batch").html


def test_the_command_with_names_and_in_any_row_order(cli, votes, tmp_path):
    frame = votes("xxy xyy yyy xxx").with_columns(annotator="worker-" + pl.col("annotator"))
    frame.write_csv(tmp_path / "a.csv")
    run = cli("report", tmp_path / "a.csv", "--out", tmp_path / "a.html", "--identify", "--json")
    assert run.json["out"] == str(tmp_path / "a.html")
    assert "worker-A" in (html := (tmp_path / "a.html").read_text(encoding="utf-8"))
    assert report(frame.reverse(), identify=True).html == html


@pytest.mark.parametrize("shape", ["anonymous", "one annotator", "one label", "sets", "no answers"])
def test_any_data_gets_a_page(votes, shape):
    frame = {
        "anonymous": votes("xxy xyy yyy").drop("annotator"),
        "one annotator": votes("x y x"),
        "one label": votes("xx xx"),
        "sets": votes("xy xx yy").with_columns(pl.col("label").replace({"x": '["a", "b"]', "y": "[]"})),
        "no answers": votes(".. .."),
    }[shape]
    html = report(frame).html
    assert "Answers that count" in html
    assert not re.search(r"\b(nan|NaN|None)\b", html)


def test_what_is_not_ours_is_not_replaced(cli, votes, write, tmp_path):
    votes("xy xx").write_csv(tmp_path / "a.csv")
    mine = write("mine.html", "mine")
    assert cli("report", tmp_path / "a.csv", "--out", mine).code == 1
    assert cli("report", tmp_path / "a.csv", "--out", tmp_path / "a.pdf").code == 2
    assert (
        cli("report", tmp_path / "a.csv", "--out", tmp_path / "t/a.html", "--tables", tmp_path / "t").code
        == 2
    )
    assert mine.read_text() == "mine"


def test_review_and_self_review_on_real_data(shared):
    assert "overruled 471 of 1,009" in report("beliefs").html
    assert re.search(r"withdrew [\d,]+ of [\d,]+ labels", report(shared / "varierr/varierr.json").html)
