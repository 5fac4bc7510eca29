import itertools

import polars as pl
import pytest

import dissensus

THINGS = ["rice", "wheat", "price", "rain", "tank"]


@pytest.fixture(scope="session")
def opinions():
    def opinions(*things):
        rows = itertools.product(things or THINGS, ["is", "was", "is very", "was very"], ["good", "bad"])
        return pl.DataFrame([(f"the {a} {b} {c}", c) for a, b, c in rows], ["text", "label"], orient="row")

    return opinions


@pytest.fixture(scope="session")
def camps(opinions):
    """Simulated annotators: the four on the left say yes to what is good, and the three on the right to what is bad."""

    def camps(*things, left="ABCD", right="EFG"):
        names = [f"person-{letter}" for letter in left + right]
        people = pl.DataFrame({"annotator": names, "politics": ["left"] * len(left) + ["right"] * len(right)})
        agrees = (pl.col("label") == "good") == (pl.col("politics") == "left")
        answers = opinions(*things).join(people, how="cross")
        return answers.with_columns(label=pl.when(agrees).then(pl.lit("yes")).otherwise(pl.lit("no")))

    return camps


@pytest.fixture(scope="session")
def trained(tiny, tmp_path_factory):
    def trained(data, **settings):
        folder = tmp_path_factory.mktemp("trained") / "model"
        return dissensus.train(data, folder, **{"encoder": tiny, "batch": 4, "epochs": 10} | settings).model

    return trained


@pytest.fixture(scope="session")
def personal(camps, trained):
    return trained(camps("rice", "wheat", "price"), profile="politics")
