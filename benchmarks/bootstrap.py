"""The three weeks of J.-F. Reyes's course, replayed beside random selection, and one step on the raw pool.

python benchmarks/bootstrap.py [--encoder E] [--seeds N] [--no-raw]

The validator is simulated: it answers with the labels of final_train.jsonl, which is the pool. Those sentences were
picked for their clear stance, so it rejects none. DISSENSUS_DATA names the folder that holds stance/.
"""

import argparse
import os
import tempfile
from pathlib import Path
from statistics import mean

import polars as pl

import dissensus

WEEKS, BAR = (100, 150, 200), 0.944
BLIND = 40  # the blind sample is labelled too, so it is part of a week's examples


def read(name):
    return pl.read_ndjson(Path(os.environ["DISSENSUS_DATA"]) / "stance" / f"{name}.jsonl")


def table(path):
    return pl.read_csv(path, infer_schema=False)


def start(folder, pool, **settings):
    seeds, validation = read("seed_train"), read("seed_validation")
    known = pl.concat([seeds, validation])["text"].implode()
    test = read("final_test").filter(~pl.col("text").is_in(known))
    return dissensus.bootstrap(
        folder, labelled=seeds, validation=validation, test=test, pool=pool, **settings
    )


def replay(folder, recipe):
    """For the seeds and each week: the size of the data set, and test accuracy by bootstrap and at random."""
    pool = read("final_train")
    truth = dict(pool.select("text", "label").rows())
    run = start(folder, pool.drop("label"), size=WEEKS[0] - BLIND, steps=len(WEEKS), **recipe)
    seeds, test = table(run.data).select("text", "label"), run.data.with_name("test.csv")
    # Both draw on the pool as the first step saw it, with no repeat of a seed, validation or test sentence.
    drawn = table(run.sheet.with_name("predictions.csv")).select("text", label=pl.col("text").replace(truth))
    drawn = drawn.sample(fraction=1, shuffle=True, seed=recipe["seed"])
    first = run.versions[0].test["accuracy"].value
    rows = [(seeds.height, first, first)]
    for following in (*WEEKS[1:], BLIND):
        table(run.sheet).with_columns(answer=pl.col("text").replace(truth)).write_csv(run.sheet)
        run = dissensus.bootstrap(folder, size=following - BLIND)
        version = run.versions[-1]
        data = pl.concat([seeds, drawn.head(version.size - seeds.height)])
        model = dissensus.train(data, folder / "random", method="fewshot", **recipe).model
        at_random = dissensus.evaluate(model, test).scores["accuracy"].value
        rows.append((version.size, version.test["accuracy"].value, at_random))
    return rows, table(test).height


def summary(scores):
    above = sum(score > BAR for score in scores)
    return f"{mean(scores):.3f} ({' '.join(f'{score:.3f}' for score in scores)}; {above} above {BAR})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--no-raw", action="store_true")
    given = parser.parse_args()
    runs = []
    for seed in range(given.seeds):
        with tempfile.TemporaryDirectory() as folder:
            rows, tested = replay(Path(folder), {"encoder": given.encoder, "seed": seed})
        runs.append(rows)
    for week, rows in enumerate(zip(*runs, strict=True)):
        sizes, ours, at_random = zip(*rows, strict=True)
        name, items = f"week {week}" if week else "seeds", "/".join(map(str, sizes))
        print(
            f"{name}: {items} items; accuracy on {tested}: bootstrap {summary(ours)}, random {summary(at_random)}"
        )
    if not given.no_raw:
        with tempfile.TemporaryDirectory() as folder:
            step = start(folder, read("pool").select("text"), encoder=given.encoder).steps[0]
        print(
            f"raw pool: predicted {step.pool}, left out {step.left_out}, asked {step.asked}, {step.thresholds}"
        )
