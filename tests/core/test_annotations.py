import polars as pl
import pytest

from dissensus.core.annotations import distinct


@pytest.mark.parametrize("size", [0, 10, 2**17 + 5])
def test_distinct_values_come_once_in_the_order_of_their_first_rows(size):
    column = (
        (pl.int_range(size, eager=True) % 70_001).cast(pl.String).append(pl.Series([None], dtype=pl.String))
    )
    assert distinct(column).equals(column.unique(maintain_order=True).drop_nulls())
