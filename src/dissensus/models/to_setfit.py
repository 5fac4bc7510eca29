"""A model as the folder that the `setfit` package loads. That holds a pickle, which nothing here ever reads."""

import json
import pickle
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from dissensus.core.errors import DataError, note
from dissensus.models.model import Model


def write_setfit(model: Model, folder: Path) -> None:
    about, net = model.about, model.nets[0]
    lacks = {
        "several questions": len(about.taught) > 1,
        "sets of labels or spans": not about.taught[0].exclusive,
        "a focus (train with --no-mark)": bool(about.focus_words),
        "separate views": bool(about.members),
        "--plain": about.recipe.plain,
    }
    if cause := next((name for name, has in lacks.items() if has), None):
        raise DataError(
            f"SetFit's folder holds one label from the mean of a text's tokens, so it cannot hold {cause}."
        )
    if about.people.traits:
        note("SetFit's folder holds the population's view alone.")
    if len(about.fields) > 1:
        note(f"Give SetFit the fields as one text: {net.encoder.separator.join(about.fields)}")
    width, options = net.encoder.width, about.taught[0].question.options
    weights, bias = (
        part.detach().cpu().double().numpy() for part in (net.head.weight[:, :width], net.head.bias)
    )
    if len(options) == 2:  # scikit-learn keeps one row for two classes
        weights, bias = weights[1:] - weights[:1], bias[1:] - bias[:1]
    head = LogisticRegression()
    head.classes_, head.coef_, head.intercept_, head.n_features_in_ = (
        np.arange(len(options)),
        weights,
        bias,
        width,
    )
    net.encoder.save(folder)
    (folder / "model_head.pkl").write_bytes(pickle.dumps(head))
    (folder / "1_Pooling").mkdir()
    settings = {
        "config_setfit.json": {"labels": options, "normalize_embeddings": False},
        "sentence_bert_config.json": {"max_seq_length": net.encoder.window},
        "1_Pooling/config.json": {"word_embedding_dimension": width, "pooling_mode_mean_tokens": True},
        "modules.json": [
            {"idx": place, "name": str(place), "path": path, "type": f"sentence_transformers.models.{kind}"}
            for place, (path, kind) in enumerate((("", "Transformer"), ("1_Pooling", "Pooling")))
        ],
    }
    for name, content in settings.items():
        (folder / name).write_text(json.dumps(content, indent=1), encoding="utf-8")
