import json

import krippendorff
import numpy as np
import polars as pl
import pytest

from dissensus import agree


def spans(*items, text="x" * 20):
    rows = [
        (
            str(i),
            f"A{a}",
            text,
            json.dumps([dict(zip(("start", "end", "label"), s, strict=True)) for s in marked]),
        )
        for i, item in enumerate(items)
        for a, marked in enumerate(item)
    ]
    frame = pl.DataFrame(rows, ["item", "annotator", "text", "label"], orient="row")
    return agree(frame if text else frame.drop("text")).questions["label"]


def test_same_boundaries_with_other_labels():
    q = spans([[(0, 4, "a")], [(0, 4, "b")]], [[(5, 9, "b")], [(5, 9, "a")]])
    assert (q.boundary_f1.value, q.overlap_f1.value, q.label_alpha.value) == pytest.approx((1, 1, -0.5))


def test_same_labels_with_other_boundaries():
    q = spans([[(0, 4, "a")], [(2, 6, "a")]], [[(5, 9, "b"), (12, 14, "a")], [(5, 9, "b")]])
    assert (q.boundary_f1.value, q.overlap_f1.value, q.label_alpha.value) == pytest.approx(
        (2 / 5, 12 / 18, 1)
    )


def test_alpha_is_that_of_the_characters():
    rng = np.random.default_rng(0)
    starts, kinds = rng.integers(0, 12, (8, 3)), rng.integers(0, 3, (8, 3))
    items = [
        [[(int(s), int(s) + 7, str(k))] * bool(k) for s, k in zip(*item, strict=True)]
        for item in zip(starts, kinds, strict=True)
    ]
    inside = (np.arange(20) >= starts[..., None]) & (np.arange(20) < starts[..., None] + 7)
    characters = (inside * kinds[..., None]).transpose(1, 0, 2).reshape(3, -1)
    assert spans(*items).alpha.value == pytest.approx(
        krippendorff.alpha(characters, level_of_measurement="nominal")
    )


def test_without_the_text_only_alpha_is_undefined():
    q = spans([[(0, 4, "a")], [(0, 4, "a")]], text="")
    assert (q.alpha.value, q.boundary_f1.value) == (None, 1)
    assert "text" in q.alpha.reason


def test_nothing_marked():
    q = spans([[], []], [[(0, 1, "a")]])
    assert (q.pairwise.value, q.boundary_f1.value, q.alpha.value) == (1, None, None)
