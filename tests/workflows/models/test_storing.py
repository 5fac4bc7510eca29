from pathlib import Path

import polars as pl
import pytest

import dissensus
from dissensus import DataError
from dissensus.models import checkpoints, fit


def test_a_model_of_format_1_says_what_it_said():
    model = Path(__file__).parents[2] / "fixtures/model-format-1"
    data = pl.DataFrame(
        {"text": ["the rice is bad", "the rice is good"], "label": ["bad", "good"], "focus": "is"}
    )
    said = dissensus.predict(model, data).frame.sort("text")["p(bad)"].to_list()
    assert said == pytest.approx([0.959008, 0.031777], abs=0.005)  # bf16, where the processor has it
    assert dissensus.evaluate(model, data).scores["f1"].value == 1


@pytest.mark.parametrize(
    ("settings", "steps"),
    [
        ({}, 7),
        ({"head_epochs": 2, "plain": True}, 3),
        ({"views": "separate", "annotators": "person-A,person-E"}, 15),
    ],
)
def test_interrupted_training_resumes_to_the_same_model(
    camps, trained, monkeypatch, caplog, tmp_path, settings, steps
):
    data, settings = camps("rice", "wheat"), settings | {"epochs": 3}
    whole = trained(data, **settings)
    monkeypatch.setenv("DISSENSUS_CACHE", str(tmp_path))
    monkeypatch.setattr(checkpoints.Checkpoint, "is_due", True)
    losses, loss = [], fit._loss

    def counted(*given):
        losses.append(loss(*given))
        if len(losses) == steps + 1:
            raise KeyboardInterrupt
        return losses[-1]

    monkeypatch.setattr(fit, "_loss", counted)
    with pytest.raises(KeyboardInterrupt):
        trained(data, **settings)
    resumed = trained(data, **settings)
    assert "Resuming" in caplog.text
    assert len(losses) - 1 == 4 * (3 + settings.get("head_epochs", 0)) * (1 + ("views" in settings))
    for path in whole.rglob("*.safetensors"):
        assert path.read_bytes() == (resumed / path.relative_to(whole)).read_bytes()
    assert not list((tmp_path / "training").iterdir())


def test_the_head_learns_alone_and_then_with_the_last_layer(opinions, trained, tiny):
    from safetensors.numpy import load_file

    model = trained(opinions("rice"), plain=True, head_epochs=1, epochs=1, frozen=-1, marks="<t> </t>")
    before, after = (load_file(folder / "model.safetensors") for folder in (tiny, model))
    changed = {".".join(name.split(".")[:3]) for name in before if (before[name] != after[name]).any()}
    assert changed == {"encoder.layer.1", "pooler.dense.weight", "pooler.dense.bias"}


@pytest.mark.parametrize("labels", [2, 3])
def test_setfit_loads_an_exported_model_and_gives_the_same_probabilities(
    opinions, trained, cli, tmp_path, labels
):
    from setfit import SetFitModel

    data = pl.concat(
        [opinions("rice"), pl.DataFrame({"text": ["rain", "the rain"], "label": "none"})[: 2 * labels - 4]]
    )
    model = trained(data, method="fewshot", epochs=2)
    assert cli("export", model, "--format", "setfit", "--out", tmp_path / "s").code == 0
    ours, theirs = dissensus.predict(model, data).frame, SetFitModel.from_pretrained(str(tmp_path / "s"))
    assert list(theirs.predict(ours["text"].to_list())) == ours["label"].to_list()
    chances = theirs.predict_proba(ours["text"].to_list(), as_numpy=True)
    assert chances == pytest.approx(ours.select(r"^p\(.*$").to_numpy(), abs=0.02)  # bf16, as above
    with pytest.raises(DataError, match="is not a model"):
        dissensus.predict(tmp_path / "s", data)
