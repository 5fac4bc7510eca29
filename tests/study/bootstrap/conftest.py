import hashlib

import polars as pl
import pytest


@pytest.fixture(scope="session")
def opinions():
    """Sentences that end in their label. A word that the tiny encoder does not know keeps them apart."""

    def opinions(name, count):
        things = [
            "the rice is",
            "wheat was very",
            "the price was",
            "farmers think rain is",
            "that tank is very",
        ]
        rows = [
            (f"{n:04}", f"{hashlib.sha1(f'{name}{n}'.encode()).hexdigest()} {things[n % 5]} {label}", label)
            for n, label in enumerate(["good", "bad"] * (count // 2))
        ]
        return pl.DataFrame(rows, ["id", "text", "label"], orient="row")

    return opinions


@pytest.fixture(scope="session")
def quick(tiny):
    return {"encoder": tiny, "epochs": 3, "batch": 8, "rate": 0.003, "size": 6, "blind": 3}
