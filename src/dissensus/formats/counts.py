"""Counts of votes, with no annotators, as anonymous answers."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from dissensus.core.annotations import Annotations
from dissensus.core.errors import DataError
from dissensus.core.question import Question, in_order
from dissensus.files.sheet import Sheet
from dissensus.formats.columns import Columns
from dissensus.formats.table import read_answers

MOST_VOTES, MOST_IN_ALL = 10_000, 20_000_000  # for one label of one item, and in a file
QUESTION = "label"


def read_counts(sheet: Sheet, given: Columns, names: Sequence[str]) -> Annotations:
    """A table with a column for each label, which holds its number of votes."""
    columns = [*dict.fromkeys(map(sheet.need, names))]
    cells = pl.col(*columns).fill_null("0").str.strip_chars().str.replace(r"[.,]0$", "")
    counts = sheet.frame.select(cells.cast(pl.Int64, strict=False))
    for column in counts:
        wrong = ~column.is_between(0, MOST_VOTES).fill_null(False)
        sheet.refuse(pl.lit(wrong), f'column "{column.name}" holds no whole number from 0 to {MOST_VOTES:,}.')
    # Each row is read as one answer, its own number, so that its item is found as in any other table.
    numbered = sheet.frame.drop(columns).with_columns(
        pl.int_range(pl.len()).cast(pl.String).alias("row of counts")
    )
    data = read_answers(replace(sheet, frame=numbered), replace(given, label=["row of counts"]))
    rows = data.answers.select("item", counts=counts.to_struct()[data.answers["value"].cast(pl.Int64)])
    votes = [rows.select("item", value=pl.lit(c), votes=pl.col("counts").struct[c]) for c in columns]
    voted = from_votes(pl.concat(votes), data.items, data.fields, sheet.source)
    return replace(voted, verdicts=data.verdicts.with_columns(question=pl.lit(QUESTION)))


def from_votes(votes: pl.DataFrame, items: pl.DataFrame, fields: Sequence[str], source: str) -> Annotations:
    """`votes` has `item`, `value`, and the number of `votes` for that value."""
    if (total := votes["votes"].sum()) > MOST_IN_ALL:
        raise DataError(f"{source} counts {total:,} votes, and the limit is {MOST_IN_ALL:,}.")
    cast = votes.filter(pl.col("votes") > 0)
    answers = cast.select("item", pl.col("value").repeat_by("votes"), question=pl.lit(QUESTION)).explode(
        "value"
    )
    question = Question(QUESTION, "choice", in_order(votes["value"].unique()))
    return Annotations.of([question], answers, items=items, fields=fields)
