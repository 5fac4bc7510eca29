"""The demo's simulated annotators: two camps, and one who is careless."""

import random

import polars as pl

STRICT = [f"simulated-{number}" for number in (1, 3, 5, 7)]
BROAD = [f"simulated-{number}" for number in (2, 4, 6, 8)]
CARELESS = "simulated-9"

# The broad camp takes these kinds of sentence for beliefs too, whatever the guidelines say.
_ALSO_BELIEFS = {"hypothetical", "recommendation", "coreference", "restrictive", "reported", "variable"}


def simulate(sentences: pl.DataFrame, slips: float, seed: int) -> pl.DataFrame:
    """Everyone's answers to rows of the starter set. `slips` is how often a careful annotator errs.
    Their `field` goes with their camp, and their `region` with nothing."""
    rng = random.Random(seed)
    rows = []
    for place, annotator in enumerate([*STRICT, *BROAD, CARELESS]):
        profile = ("agronomy" if annotator in BROAD else "linguistics", ("north", "south")[place % 2])
        for item, label, case in sentences.select("item", "label", "case").iter_rows():
            view = label == "yes" or (annotator in BROAD and case in _ALSO_BELIEFS)
            erred = rng.random() < (0.45 if annotator == CARELESS else slips)
            rows.append((item, annotator, "yes" if view != erred else "no", *profile))
    return pl.DataFrame(rows, ["item", "annotator", "belief", "field", "region"], orient="row")
