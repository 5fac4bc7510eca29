"""How often the 95% interval of `estimate` holds a corpus's true share, with a simulated, biased model.

    python benchmarks/estimates.py [--runs 500]

Each run makes a corpus in three groups, and labels a random sample. The model leans towards "yes", and more so
in each group than in the last. The truth is the share in the corpus or, where the sample is drawn apart from the
corpus, in the population of both. Width is the mean width of the interval over that from the labels alone.
A cell of 500 runs has a standard error of 1 point. It exits with 1 if a cell is outside 92% to 98%, or no narrower.
"""

import argparse
import sys
from collections import defaultdict

import numpy as np
import polars as pl
from scipy.special import expit

import dissensus

ITEMS, LEAN = 3000, np.array([0.5, 1.0, 2.0])
# The groups' shares of "yes", how far apart the model sets the labels, the labelled items, and whether
# they are drawn apart from the corpus. A model of None gives hard labels, wrong on one item in ten.
DESIGNS = {
    "good model": ((0.2, 0.3, 0.5), 3.0, 300, False),
    "weak model": ((0.2, 0.3, 0.5), 1.5, 300, False),
    "few labels": ((0.2, 0.3, 0.5), 3.0, 90, False),
    "rare label": ((0.03, 0.05, 0.08), 3.0, 300, False),
    "hard labels": ((0.2, 0.3, 0.5), None, 300, False),
    "half labelled": ((0.2, 0.3, 0.5), 3.0, 1500, False),
    "sample apart": ((0.2, 0.3, 0.5), 3.0, 300, True),
}


def run(rng, shares, gap, labelled, apart):
    """The truth and the estimate, overall and for each group."""
    group = rng.integers(3, size=ITEMS + labelled * apart)
    yes, noise = rng.random(len(group)) < np.array(shares)[group], rng.normal(size=len(group))
    p = expit(1.5 * (gap * (yes - 0.5) + noise) + LEAN[group]) if gap else yes | (noise + LEAN[group] > 2.4)
    rows = pl.DataFrame({"item": range(len(group)), "group": group, "label": np.where(yes, "yes", "no")})
    rows = rows.with_columns(text="text " + pl.col("item").cast(pl.String))
    said = {"item": rows["item"], "label": np.where(p > 0.5, "yes", "no")}
    said |= {"p(yes)": p, "p(no)": 1 - p} if gap else {}
    pool = rows.head(ITEMS).drop("label")
    found = dissensus.estimate(pl.DataFrame(said), pool, labelled=rows.tail(labelled), by="group")
    yield "overall", np.mean(shares) if apart else yes.mean(), found.labels["yes"]
    for place, part in enumerate(found.groups):
        yield "by group", shares[place] if apart else yes[group == place].mean(), part.labels["yes"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    runs, passed = parser.parse_args().runs, True
    print(f"{'':24}{'Covers':>8}{'Width':>7}{'Bias':>8}{'Model alone':>13}")
    for seed, (name, design) in enumerate(DESIGNS.items()):
        rng, cells = np.random.default_rng(seed), defaultdict(list)
        for scope, truth, found in (row for _ in range(runs) for row in run(rng, *design)):
            ours, alone = found.share, found.labels_alone
            widths = ours.high - ours.low, alone.high - alone.low
            errors = ours.value - truth, found.model_alone - truth
            cells[scope].append((ours.low <= truth <= ours.high, *widths, *errors))
        for scope, rows in cells.items():
            covers, ours, alone, bias, uncorrected = np.mean(rows, axis=0)
            passed &= 0.92 <= covers <= 0.98 and ours < alone
            print(
                f"{name:15}{scope:9}{covers:8.1%}{ours / alone:7.2f}{bias:+8.3f}{uncorrected:+13.3f}",
                flush=True,
            )
    sys.exit(int(not passed))


if __name__ == "__main__":
    main()
