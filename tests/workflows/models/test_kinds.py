import itertools
import json

import polars as pl
import pytest

import dissensus
from dissensus import DataError

CROPS = ["rice", "wheat", "rain"]


def test_a_scale_is_learned_and_scored_as_ordered(trained):
    points = {"very bad": 1, "bad": 2, "good": 4, "very good": 5}
    rows = [(f"the {crop} is {how}", str(point)) for crop in CROPS for how, point in points.items()]
    data = pl.DataFrame(rows, ["text", "label"], orient="row")
    model = trained(data, order="1,2,3,4,5", epochs=60)
    frame = dissensus.predict(model, data).frame.join(data, on="text", suffix="_true")
    assert (frame["mean"] - frame["label_true"].cast(int)).abs().max() < 0.8
    near, far = (data.with_columns(pl.col("label").replace("5", wrong)) for wrong in ("4", "1"))
    near, far = (dissensus.evaluate(model, part).scores for part in (near, far))
    assert near["accuracy"].value == far["accuracy"].value == 0.75
    assert near["wasserstein"].value < far["wasserstein"].value
    assert near["spearman"].value > 0.8 > far["spearman"].value


def test_sets_of_labels_with_the_empty_set(trained):
    sets = [some for size in range(3) for some in itertools.combinations(["rice", "wheat"], size)]
    rows = [
        (f"{who} hope {' and '.join(some)}", json.dumps(some))
        for who in ("farmers", "traders")
        for some in sets
    ]
    data = pl.DataFrame(rows, ["text", "label"], orient="row")
    model = trained(data, epochs=100)
    assert sorted(dissensus.predict(model, data).frame.select("text", "label").rows()) == sorted(rows)
    result = dissensus.evaluate(model, data)
    assert (result.scores["micro_f1"].value, result.baseline["micro_f1"].value) == (1, 2 / 3)


def spans(text, **labels):
    found = [(text.index(words), words, label) for label, words in labels.items()]
    return json.dumps(
        [{"start": at, "end": at + len(words), "label": label} for at, words, label in sorted(found)]
    )


def test_spans_may_overlap_and_lie_past_an_emoji_a_window_and_a_focus(trained):
    texts = [
        (f"{'🌾 , ' * n}farmers hope that {crop} is very good .", crop) for n in (0, 1, 20) for crop in CROPS
    ]
    rows = [("the price", t, "hope", spans(t, crop=crop, claim=f"{crop} is very good")) for t, crop in texts]
    data = pl.DataFrame(rows, ["topic", "text", "focus", "label"], orient="row")
    model = trained(data, text=["topic", "text"], epochs=80, rate=0.003)
    said = dict(dissensus.predict(model, data).frame.select("text", "label").rows())
    for _, text, _, marked in rows:
        assert sorted(map(str, json.loads(said[text]))) == sorted(map(str, json.loads(marked)))
    result = dissensus.evaluate(model, data)
    assert result.scores["micro_f1"].value == 1
    assert result.baseline["accuracy"].value > 0.5 > result.baseline["micro_f1"].value > 0


def test_a_span_past_the_end_of_its_text_is_refused(trained):
    data = pl.DataFrame({"text": ["rice"], "label": ['[{"start": 9, "end": 12, "label": "crop"}]']})
    with pytest.raises(DataError, match="past the end"):
        trained(data)


def test_several_questions_of_several_kinds_in_one_model(opinions, trained, cli, tmp_path):
    data = opinions("rice", "wheat").with_columns(
        # One question is left open on some items.
        tense=pl.when(~pl.col("text").str.contains("wheat.*very")).then(
            pl.col("text").str.extract("(is|was)")
        ),
        crop=pl.col("text").map_elements(lambda text: spans(text, crop=text.split()[1]), pl.String),
    )
    model = trained(data, label=["label", "tense", "crop"], epochs=50, rate=0.002)
    data.write_csv(tmp_path / "t.csv")
    found = cli("evaluate", model, tmp_path / "t.csv", "--json").json
    assert {name: (own["items"], own["macro_f1"]["value"]) for name, own in found["questions"].items()} == {
        "crop": (16, 1),
        "label": (16, 1),
        "tense": (12, 1),
    }
    assert found["cross_entropy"]["value"] == pytest.approx(
        sum(own["cross_entropy"]["value"] for own in found["questions"].values()) / 3
    )
    assert dissensus.predict(model, data).frame["question"].value_counts()["count"].to_list() == [16] * 3
    assert set(dissensus.predict(model, data, question="Tense").frame["label"]) == {"is", "was"}
    assert list(dissensus.evaluate(model, data, question="tense").questions) == ["tense"]


def test_fewshot_with_a_target_as_second_field(trained):
    rows = [(f"the {crop} is {how}", crop, how) for crop in CROPS for how in ("good", "bad")]
    data = pl.DataFrame(rows, ["text", "target", "label"], orient="row")
    model = trained(data, method="fewshot", text=["text", "target"], epochs=None)
    assert dissensus.evaluate(model, data).scores["accuracy"].value == 1


def test_the_persuasion_files_and_chaosnli_are_read_as_they_are(shared):
    labels, marked = (dissensus.load(shared / f"persuasion/training_set_task{task}.txt") for task in (1, 2))
    assert [(d.items.height, d.question("labels").kind) for d in (labels, marked)] == [
        (688, "multi"),
        (688, "spans"),
    ]
    pairs = dissensus.load(shared / "chaosnli/chaosNLI_snli.jsonl")
    assert (pairs.items.height, pairs.counted.height, pairs.fields) == (
        1514,
        151_400,
        ("premise", "hypothesis"),
    )
