import numpy as np
import polars as pl

from dissensus import load
from dissensus.stats.counts import ANONYMOUS, code, counts_of


def test_codes_do_not_depend_on_row_order(votes):
    frame = votes("xyz yy. .zx xxx").drop_nulls().rename({"label": "value"})
    first, second = code(frame), code(frame.sample(fraction=1, shuffle=True, seed=3))
    for name in ("item", "annotator", "label"):
        assert np.array_equal(getattr(first, name), getattr(second, name))
    assert first.table.toarray().tolist() == [[1, 1, 1], [0, 2, 0], [1, 0, 1], [3, 0, 0]]


def test_a_scale_keeps_its_order_and_its_unused_points(votes):
    data = load(votes("cc ca"), order="c,b,a")
    counts = counts_of(data, data.question("label"))
    assert counts.labels == ("c", "b", "a")
    assert counts.table.toarray().tolist() == [[2, 0, 0], [1, 0, 1]]


def test_anonymous_votes_count_but_have_no_annotator():
    counts = code(
        pl.DataFrame({"item": ["1", "1", "2"], "annotator": ["a", None, None], "value": list("xyy")})
    )
    assert counts.annotator.tolist() == [ANONYMOUS, 0, ANONYMOUS]
    assert (counts.sizes.tolist(), counts.named.sizes.tolist()) == ([2, 1], [1, 0])


def test_no_answers():
    empty = pl.DataFrame(schema=dict.fromkeys(["item", "annotator", "value"], pl.String))
    assert code(empty, ["x", "y"]).table.shape == (0, 2)


def test_many_names_get_their_own_codes_and_unanswered_items_none():
    names = pl.Series("item", [f"item-{n}" for n in range(20_000)])
    answers = pl.DataFrame({"item": names[::2], "annotator": names[::2], "value": "x"})
    counts = code(answers, known=names)
    assert counts.items.equals(names[::2])
    assert counts.item.tolist() == list(range(10_000))
    assert counts.annotators.gather(counts.annotator).to_list() == names[::2].to_list()
