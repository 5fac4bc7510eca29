"""An analogue of the three settings of Creangă and Dinu (2024), and our default beside them.

    python benchmarks/worldview_paper.py [ENCODER]

The paper's two annotators are not in the development file of SBIC, where no two people share more than 26 posts.
So this takes its busiest liberal and its busiest conservative, and 145 posts of each: 290, as in the paper.
"""

import os
import sys
import tempfile
from pathlib import Path

import polars as pl

import dissensus

PAPER = {"plain": True, "head_epochs": 3, "head_rate": 5e-5, "epochs": 1, "rate": 2e-5, "frozen": -1}
SETTINGS = {
    "aggregated": PAPER | {"views": "consensus"},
    "separate": PAPER | {"views": "separate"},
    "separate-with-profile": PAPER | {"views": "separate", "prepend": True},
    "ours": {},
}
PROFILE = ["annotatorGender", "annotatorPolitics", "annotatorRace"]


def two_worldviews():
    data = dissensus.load(
        Path(os.environ["DISSENSUS_DATA"], "sbic/SBIC.v2.dev.csv"), label="offensiveYN", profile=PROFILE
    )
    rows = (
        data.counted.join(data.annotators, on="annotator")
        .join(data.items, on="item")
        .sort("annotator", "item")
    )
    sides = (rows.filter(pl.col("annotatorPolitics").str.contains(side)) for side in ("liberal", "cons"))
    busiest = [side.filter(annotator=side["annotator"].mode().min()).sample(145, seed=0) for side in sides]
    label = (
        pl.when(pl.col("value") == "0.0").then(pl.lit("no")).otherwise(pl.lit("yes"))
    )  # "maybe" is offensive
    return pl.concat(busiest).select("item", "post", "annotator", *PROFILE, label=label)


if __name__ == "__main__":
    encoder = sys.argv[1] if len(sys.argv) > 1 else "sentence-transformers/paraphrase-MiniLM-L3-v2"
    data = two_worldviews()
    with tempfile.TemporaryDirectory() as scratch:
        runs = [Path(scratch, name) for name in SETTINGS]
        for run, settings in zip(runs, SETTINGS.values(), strict=True):
            dissensus.evaluate(data, folds=10, out=run, encoder=encoder, profile=PROFILE, **settings)
        contest = dissensus.compare(*runs)
    for name, scores in contest.models.items():
        for score in ("f1", "annotator_macro_f1"):
            gap = contest.differences.get(name, {}).get(score)
            print(Path(name).name, score, scores[score], *([f"p {gap.p:.4f}"] if gap else []))
