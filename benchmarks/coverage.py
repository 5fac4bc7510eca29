"""How often the 95% intervals of `agree` and `compare` hold the truth, on simulated annotators.

    python benchmarks/coverage.py [--runs 200] [--items 30 1000] [--designs balanced skewed ...]

An annotator gives an item's true label with probability sqrt(level), and otherwise draws a label from the
same shares, so that alpha and the kappas equal `level`. A figure's truth is its value on 100,000 items.
Each run is a question of one long table. Runs on which a figure is undefined are left out of its rate.
One cell of 200 runs has a standard error of 1.5 points, so the last column is the one to trust.
"""

import argparse
import json
from collections import defaultdict
from itertools import product

import numpy as np
import polars as pl

import dissensus

PEOPLE, LEVELS = (2, 3, 5), (0.2, 0.5, 0.8)
NOMINAL = ("alpha", "fleiss_kappa", "cohen_kappa", "ac1", "pairwise", "unanimous", "ceiling")
ORDERED = ("alpha", "weighted_kappa_linear", "weighted_kappa_quadratic", "ac2_linear", "ac2_quadratic")
SETS = [json.dumps(labels) for labels in ([], ["a"], ["a", "b"], ["c"])]
SPANS = [
    json.dumps([{"start": start, "end": end, "label": label} for start, end, label in spans])
    for spans in ([], [(0, 9, "a")], [(3, 9, "b"), (20, 30, "a")], [(20, 34, "b")])
]
FOUR = (0.3, 0.3, 0.3, 0.1)
# The labels, their shares, the level of measurement and the figures.
DESIGNS = {
    "balanced": (["0", "1"], (0.5, 0.5), None, NOMINAL),
    "skewed": (["0", "1"], (0.9, 0.1), None, NOMINAL),
    "scale": (["1", "2", "3", "4"], FOUR, "ordinal", ORDERED),
    "sets": (SETS, FOUR, None, ("alpha_masi", "alpha_jaccard")),
    "spans": (SPANS, FOUR, None, ("alpha", "boundary_f1", "overlap_f1", "label_alpha")),
    "change": (["0", "1"], (0.9, 0.1), None, ("alpha", "pairwise")),  # from `level` to 0.6, on the same items
}


def runs(rng, design, size, people, level):
    """The figures of each of `size[0]` runs on `size[1]` items."""
    labels, shares, measurement, names = DESIGNS[design]
    truth, shape = rng.choice(len(shares), (*size, 1), p=shares), (*size, people)
    ids = pl.DataFrame(
        dict(zip(("question", "item", "annotator"), np.indices(shape).reshape(3, -1), strict=True))
    )
    ids = ids.cast(pl.String).with_columns(text=pl.lit("x" * 40))

    def answers(level):
        codes = np.where(rng.random(shape) < level**0.5, truth, rng.choice(len(shares), shape, p=shares))
        return ids.with_columns(value=pl.Series(labels).gather(codes.ravel()))

    if design == "change":
        found = dissensus.compare(answers(level), answers(0.6)).changes[0].questions.values()
        return [{name: getattr(q, name).change for name in names} for q in found]
    found = dissensus.agree(answers(level), level=measurement).questions.values()
    return [
        {name: q.ceiling.accuracy if name == "ceiling" else getattr(q, name) for name in names} for q in found
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--items", type=int, nargs="+", default=[30, 1000])
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=["balanced", "skewed", "scale"])
    options = parser.parse_args()
    rng = np.random.default_rng(0)
    print(f"Coverage in percent, for {PEOPLE} annotators, each at levels {LEVELS}")
    for design in options.designs:
        held = defaultdict(lambda: defaultdict(list))
        for cell in product(PEOPLE, LEVELS):
            (truths,) = runs(rng, design, (1, 100_000), *cell)
            for items in options.items:
                for run in runs(rng, design, (options.runs, items), *cell):
                    for name, figure in run.items():
                        if figure.value is not None:
                            held[items, name][cell].append(figure.low <= truths[name].value <= figure.high)
        for (items, name), cells in held.items():
            rates = " ".join(f"{100 * np.mean(cell):5.1f}" for cell in cells.values())
            overall = 100 * np.concatenate(list(cells.values())).mean()
            print(f"{design:9}{items:5} {name:25}{rates}   all {overall:.1f}", flush=True)


if __name__ == "__main__":
    main()
