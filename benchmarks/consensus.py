"""Accuracy of each way to aggregate, on nine public crowd sets and on simulated crowds.

DISSENSUS_DATA=... python benchmarks/consensus.py
"""

import logging
import os
from pathlib import Path

import numpy as np
import polars as pl

import dissensus

METHODS = ["vote", "dawid-skene", "mace", "ensemble"]
SETS = ["bluebird", "rte", "trec", "cf", "sp", "zencrowd", "product", "sentiment", "adult"]
# Items, annotators, answers to an item, labels, and what sets the crowd apart.
CROWDS = {
    "equal skill": (1000, 50, 5, 2, {"skill": (0.5, 0.5)}),
    "unequal skill": (1000, 50, 5, 3, {}),
    "half spam": (1000, 50, 7, 4, {"spam": 0.5}),
    "own confusions": (1000, 20, 5, 4, {"lean": 0.3}),
    "hard items": (1000, 30, 5, 3, {"hard": 0.3}),
    "rare label": (2000, 40, 3, 2, {"skew": 9}),
    "long tail": (1000, 30, 3, 8, {"skew": 30}),
    "few answers each": (500, 700, 4, 4, {}),
    "20 labels": (1000, 100, 4, 20, {}),
    "small panel": (40, 3, 3, 3, {"skill": (0.5, 0.8)}),
    "big panel": (60, 25, 25, 5, {"skill": (0.05, 0.4)}),
}


def simulate(seed, items, people, overlap, labels, skill=(0.2, 0.9), spam=0, lean=100, hard=0, skew=1):
    """Each annotator knows the label with some chance, and otherwise guesses in a way of their own."""
    random = np.random.default_rng(seed)
    shares = np.geomspace(skew, 1, labels)
    truth = random.choice(labels, items, p=shares / shares.sum())
    item = np.repeat(np.arange(items), overlap)
    who = random.random((items, people)).argsort(axis=1)[:, :overlap].ravel()
    knows = (random.uniform(*skill, people) * (random.random(people) >= spam))[who]
    knows = knows * np.where(random.random(items) < hard, 0.2, 1)[item]
    guesses = random.dirichlet(np.full(labels, lean), (people, labels))[who, truth[item]]
    guess = (guesses.cumsum(axis=1) < random.random((len(item), 1))).sum(axis=1)
    label = np.where(random.random(len(item)) < knows, truth[item], guess)
    answers = pl.DataFrame({"item": item, "annotator": who, "label": label})
    return answers, pl.DataFrame({"item": np.arange(items), "truth": truth})


def accuracy(answers, truth, method):
    """The vote gets an even share of the credit for a tie, so that the labels' order cannot help it."""
    found = dissensus.aggregate(answers, method="soft" if method == "vote" else method).frame
    rows = found.join(truth.cast(pl.String), on="item")
    if method != "vote":
        return (rows["label"] == rows["truth"]).mean()
    shares = rows.select("^p\\(.*$")
    leaders = np.isclose(shares.to_numpy(), rows["confidence"].to_numpy()[:, None])
    right = np.array(shares.columns) == np.array([f"p({label})" for label in rows["truth"]])[:, None]
    return ((leaders & right).sum(axis=1) / leaders.sum(axis=1)).mean()


def table(rows):
    print(f"\n{'':18}" + "".join(f"{method:>13}" for method in METHODS))
    for name, scores in {**rows, "mean": np.mean(list(rows.values()), axis=0)}.items():
        print(f"{name:18}" + "".join(f"{score:13.4f}" for score in scores))
    print(f"The ensemble's worst margin over the vote: {min(s[-1] - s[0] for s in rows.values()):+.4f}")


def main():
    logging.disable(logging.WARNING)
    folder = Path(os.environ["DISSENSUS_DATA"], "crowd")
    real = {name: (folder / name / "label.csv", pl.read_csv(folder / name / "truth.csv")) for name in SETS}
    table({name: [accuracy(*crowd, method) for method in METHODS] for name, crowd in real.items()})
    rows = {}
    for name, (*sizes, traits) in CROWDS.items():
        crowds = [simulate(seed, *sizes, **traits) for seed in range(10)]
        rows[name] = [np.mean([accuracy(*crowd, method) for crowd in crowds]) for method in METHODS]
    table(rows)


if __name__ == "__main__":
    main()
