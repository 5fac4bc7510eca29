"""How often the 95% intervals of `agree` and `compare` hold the truth, on simulated annotators.

    python benchmarks/coverage.py [--runs 400] [--items 30 1000]

An annotator gives an item's true label with probability sqrt(level), and otherwise draws a label from the
same shares, so that alpha and the kappas equal `level`. A figure's truth is its value on 400,000 items.
Each run is a question of one long table, so that one call measures them all. Runs on which a figure is
undefined are left out of its rate.
"""

import argparse
from collections import defaultdict
from itertools import product

import numpy as np
import polars as pl

import dissensus

SHARES = {"balanced": (0.5, 0.5), "one at 10%": (0.9, 0.1), "scale, one at 10%": (0.3, 0.3, 0.3, 0.1)}
LEVELS = (0.2, 0.5, 0.8)
NOMINAL = ("alpha", "fleiss_kappa", "cohen_kappa", "ac1", "pairwise", "unanimous", "ceiling")
ORDERED = ("alpha", "weighted_kappa_linear", "weighted_kappa_quadratic", "ac2_quadratic")


def simulate(rng, truth, people, shares, level):
    """Annotations with a question for each row of `truth`."""
    shape = (*truth.shape, people)
    labels = np.where(
        rng.random(shape) < level**0.5, truth[..., None], rng.choice(len(shares), shape, p=shares)
    )
    columns = dict(zip(("question", "item", "annotator"), np.indices(shape).reshape(3, -1), strict=True))
    frame = pl.DataFrame(columns | {"value": labels.ravel()}).cast(pl.String)
    return dissensus.load(frame, order=[str(label) for label in range(len(shares))])


def figures(data, ordered):
    """For each run, its figures by name."""
    for q in dissensus.agree(data, level="ordinal" if ordered else "nominal").questions.values():
        found = {name: getattr(q, name) for name in (ORDERED if ordered else NOMINAL)}
        yield found if ordered else found | {"ceiling": q.ceiling.accuracy}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--items", type=int, nargs="+", default=[30, 1000])
    options = parser.parse_args()
    rng, held = np.random.default_rng(0), defaultdict(list)
    for (design, shares), people, level in product(SHARES.items(), (2, 3, 5), LEVELS):
        ordered = len(shares) > 2
        population = rng.choice(len(shares), (1, 400_000), p=shares)
        (truths,) = figures(simulate(rng, population, people, shares, level), ordered)
        for items in options.items:
            truth = rng.choice(len(shares), (options.runs, items), p=shares)
            for run in figures(simulate(rng, truth, people, shares, level), ordered):
                for name, figure in run.items():
                    if figure.value is not None:
                        held[design, items, name, people, level].append(
                            figure.low <= truths[name].value <= figure.high
                        )
    print("Coverage in percent, for 2, 3 and 5 annotators at levels", *LEVELS)
    for design, items, name in sorted(dict.fromkeys(key[:3] for key in held), key=lambda key: key[:2]):
        cells = [held[design, items, name, people, level] for people, level in product((2, 3, 5), LEVELS)]
        rates = " ".join(f"{100 * np.mean(cell):5.1f}" for cell in cells)
        print(f"{design:18}{items:5} {name:25}{rates}   all {100 * np.concatenate(cells).mean():.1f}")


if __name__ == "__main__":
    main()
