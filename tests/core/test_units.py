import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dissensus.core.annotations import Annotations
from dissensus.core.question import Question, encode_set
from dissensus.core.units import said_on, value_of, words


def said(question, *values, text=""):
    answers = pl.DataFrame({"item": "1", "question": "q", "value": values})
    return said_on(
        Annotations.of([question], answers, items=pl.DataFrame({"item": ["1"], "text": [text]})), question
    )


@pytest.mark.parametrize("parts", [["don", "'", "t"], ["米", "价", "ok"], ["किसान", "।"], ["مُزارع", "؟"]])
def test_words_in_several_scripts(parts):
    text = "".join(parts)
    assert [text[start:end] for start, end in words(text)] == parts


def test_each_option_of_a_set_has_its_own_majority_and_a_child_counts_for_its_parent():
    question = Question("q", "multi", ("a", "a > x", "b"))
    found = said(question, encode_set(["a > x"]), encode_set(["a"]))
    assert np.array_equal(found.labels, [[1, np.nan, 0]], equal_nan=True)
    assert (found.ties, found.shares.tolist()) == (1, [[1, 0.5, 0]])


@given(st.text("ab é,🌾米", min_size=1).filter(str.strip), st.integers(0, 1000))
def test_spans_and_words_say_the_same(text, seed):
    question = Question("q", "spans", ("x", "y"), field="text")
    held = np.random.default_rng(seed).random((len(words(text)), 2)) < 0.5
    assert (said(question, value_of(question, held, text), text=text).labels == held).all()
