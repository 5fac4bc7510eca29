"""The default model and the starter model on the test set of Alexeeva et al. (2023), beside triggers alone.

python benchmarks/beliefs.py [starter] [default]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

import dissensus


def triggers_alone():
    data = dissensus.load("beliefs:test")
    rows = data.items.join(data.verdicts, on="item")
    said, true = pl.col("focus").is_not_null(), pl.col("value") == "yes"
    return rows.select(2 * (said & true).sum() / (said.sum() + true.sum())).item()


def starter(folder):
    (folder / "one.txt").write_text("Growers think that the rains will fail.")
    os.environ["DISSENSUS_CACHE"] = str(folder)  # so that it is trained now
    try:
        return dissensus.mine(folder / "one.txt", folder / "found").model
    finally:
        del os.environ["DISSENSUS_CACHE"]


def default(folder):
    return dissensus.train("beliefs", folder / "model").model


if __name__ == "__main__":
    print(f"triggers alone: F1 {triggers_alone():.3f}")
    for name in sys.argv[1:] or ["starter", "default"]:
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            model = {"starter": starter, "default": default}[name](Path(folder))
            seconds = time.perf_counter() - start
            scores = dissensus.evaluate(model, "beliefs:test").scores
        figures = ", ".join(f"{key} {scores[key]}" for key in ("f1", "precision", "recall"))
        print(f"{name}: trained in {seconds:.0f} s; {figures}", flush=True)
