import polars as pl
import pytest

import dissensus
from dissensus import DataError
from dissensus.corpus.triggers import read_triggers
from dissensus.workflows import starter

REPORT = """Farmers think that the rice is good. The rain is bad. The think tank is good.

Traders think that <script>alert(1)</script> the wheat is bad. Traders swear the rain is bad.
"""


@pytest.fixture(scope="module")
def model(tiny, tmp_path_factory):
    views = [
        f"{who} think that the {what} is {how} ."
        for who in ("farmers", "traders")
        for what in ("rice", "wheat")
        for how in ("good", "bad")
    ]
    tanks = [
        f"the think tank {verb} {how} ."
        for verb in ("is", "was", "is very", "was very")
        for how in ("good", "bad")
    ]
    data = pl.DataFrame({"text": views + tanks, "focus": "think", "label": ["yes"] * 8 + ["no"] * 8})
    return dissensus.train(data, tmp_path_factory.mktemp("miner") / "model", encoder=tiny, batch=4).model


def test_mine_writes_a_table_and_a_page_where_text_stays_text(cli, model, write, tmp_path):
    write("in/=report.txt", REPORT)
    write("in/cut.pdf", "cut")
    for _ in range(2):  # its own output, inside the folder, is no document
        found = cli("mine", tmp_path / "in", "--model", model, "--out", tmp_path / "in/found", "--json").json
        assert (found["sentences"], found["candidates"], found["beliefs"]) == (5, 3, 2)
    table = pl.read_csv(tmp_path / "in/found/beliefs.csv")
    assert (
        ",".join(table.columns[:9]) == "document,page,sentence,trigger,score,topic,believer,belief,polarity"
    )
    assert set(table.select("document", "trigger").rows()) == {("'=report.txt", "think")}
    page = (tmp_path / "in/found/index.html").read_text(encoding="utf-8")
    assert "Farmers <mark>think</mark> that" in page and "cut.pdf" in page
    assert "<script" not in page and "://" not in page


def test_topics_rank_the_beliefs(model, write, tmp_path):
    sentences = [
        "Nurses think the clinic lacks drugs.",
        "We think so.",
        "Growers think the paddy needs manure.",
    ]
    path = write("a.txt", " ".join(sentences))
    found = dissensus.mine(
        path, tmp_path / "out", model=model, topic=["farming", "medicine"], threshold=0
    ).frame
    assert found["sentence"][0] == sentences[2]
    assert found.filter(topic="medicine")["sentence"][0] == sentences[0]


def test_a_users_triggers_replace_the_list_and_finding_nothing_is_no_error(model, write, tmp_path):
    def mined(words):
        triggers = write("triggers.txt", words)
        return dissensus.mine(
            write("a.txt", REPORT),
            tmp_path / "out",
            model=model,
            triggers=triggers,
            threshold=0,
            topic="rain",
        )

    assert mined("swear, swears").frame["trigger"].to_list() == ["swear"]
    assert mined("loathe").beliefs == 0


def test_with_no_model_the_starter_is_trained_once_and_named(tiny, cli, write, tmp_path, monkeypatch):
    monkeypatch.setattr(starter, "RECIPE", {"encoder": str(tiny), "epochs": 1, "batch": 256})
    first, second = (cli("mine", write("a.txt", REPORT), "--out", tmp_path / "out") for _ in range(2))
    assert "Training the starter model" in first.err and "Training" not in second.err
    assert "the starter model" in second.out and "dissensus train beliefs" in second.err


def test_a_model_of_three_labels_cannot_mine(tiny, write, tmp_path):
    data = pl.DataFrame({"text": ["rice", "wheat", "rain"], "label": [*"abc"]})
    model = dissensus.train(data, tmp_path / "m", encoder=tiny, epochs=1).model
    with pytest.raises(DataError, match="between two labels"):
        dissensus.mine(write("a.txt", REPORT), tmp_path / "out", model=model)


def test_the_starter_set_covers_the_guideline_and_fits_the_trigger_list():
    rows, triggers = pl.read_ndjson(starter.STARTER_SET, infer_schema_length=None), read_triggers()
    assert rows["text"].n_unique() == rows.height >= 800
    assert rows["case"].n_unique() == 13 and rows["case"].unique_counts().min() >= 25
    for row in rows.iter_rows(named=True):
        spans = triggers.find(row["text"])
        assert tuple(row["focus"]) in spans if row["focus"] else not spans
        assert all(row[part] in row["text"] for part in ("believer", "belief") if row[part])
        assert (row["polarity"] in ("affirmed", "negated")) == (row["label"] == "yes")


def test_the_starter_set_takes_nothing_from_the_belief_training_files(shared):
    def runs(texts):
        return {
            tuple(words[i : i + 8])
            for words in (text.lower().split() for text in texts)
            for i in range(len(words) - 7)
        }

    assert not runs(dissensus.load(starter.STARTER_SET).items["text"]) & runs(
        dissensus.load("beliefs").items["text"]
    )
