"""The few-shot method on J.-F. Reyes's stance sentences.

    python benchmarks/fewshot.py seeds                 the default model, from the 136 seed sentences
    python benchmarks/fewshot.py setfit [ENCODER]      beside the setfit package, with the same encoder

Both times run from the encoder's name to a saved model, after one untimed run that loads the libraries.
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

import polars as pl

import dissensus

# For each size, setfit's pairs for each sentence. Its paper has 20, and with more sentences fewer are enough.
ITERATIONS = {8: 20, 64: 10}


def read(name):
    rows = pl.read_ndjson(Path(os.environ["DISSENSUS_DATA"]) / "stance" / f"{name}.jsonl")
    return rows.select("text", "label").unique("text", keep="first", maintain_order=True)


def seeds(folder):
    taught = read("seed_train")
    model = dissensus.train(taught, folder / "model", method="fewshot").model
    result = dissensus.evaluate(model, read("final_test").join(taught, on="text", how="anti"))
    print(
        f"accuracy {result.scores['accuracy']} on {result.items} sentences; {result.seen_in_training} were seen"
    )


def ours(taught, encoder, seed, folder):
    model = dissensus.train(taught, folder / "ours", method="fewshot", encoder=encoder, seed=seed).model
    return lambda scored: dissensus.evaluate(model, scored).scores["accuracy"].value


def theirs(taught, encoder, seed, folder):
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    model = SetFitModel.from_pretrained(encoder)
    quiet = {"save_strategy": "no", "show_progress_bar": False, "report_to": "none", "logging_strategy": "no"}
    iterations = ITERATIONS.get(taught.height // 2, 1)
    arguments = TrainingArguments(str(folder / "log"), num_iterations=iterations, seed=seed, **quiet)
    Trainer(
        model=model, args=arguments, train_dataset=Dataset.from_dict(taught.to_dict(as_series=False))
    ).train()
    model.save_pretrained(folder / "theirs")
    return lambda scored: (pl.Series(list(model.predict(scored["text"].to_list()))) == scored["label"]).mean()


def drawn(size, seed):
    return read("final_train").filter(pl.int_range(pl.len()).shuffle(seed).over("label") < size)


def setfit(folder, encoder="sentence-transformers/paraphrase-mpnet-base-v2"):
    for method in (ours, theirs):
        method(drawn(2, 0), encoder, 0, folder)
    for size in ITERATIONS:
        seconds, accuracy = {ours: [], theirs: []}, {ours: [], theirs: []}
        for seed in range(5):
            taught = drawn(size, seed)
            # A point of accuracy is one sentence of the test file, so the sentences not drawn are scored too.
            scored = pl.concat([read("final_test"), read("final_train")]).join(taught, on="text", how="anti")
            for method in (ours, theirs):
                start = time.perf_counter()
                score = method(taught, encoder, seed, folder)
                seconds[method].append(time.perf_counter() - start)
                accuracy[method].append(score(scored))
        print(
            f"{size} a class: {mean(seconds[ours]):.1f} s against {mean(seconds[theirs]):.1f} s, "
            f"{mean(seconds[theirs]) / mean(seconds[ours]):.1f} times as fast; "
            f"accuracy {mean(accuracy[ours]):.3f} against {mean(accuracy[theirs]):.3f}",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"seeds": seeds, "setfit": setfit}[sys.argv[1]](Path(scratch), *sys.argv[2:])
