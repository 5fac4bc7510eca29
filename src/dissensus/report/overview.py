"""A data set in numbers."""

from collections.abc import Iterator

import polars as pl

from dissensus.core.annotations import COUNTING, Annotations
from dissensus.core.errors import listing
from dissensus.core.results import Table


def overview(data: Annotations) -> Table:
    return Table("In numbers", ["What", "How many"], list(_facts(data)))


def question_table(data: Annotations) -> Table:
    sizes = (
        data.counted.group_by("question")
        .agg(pl.col("item").n_unique(), pl.len())
        .rows_by_key("question", unique=True)
    )
    prompts = any(question.prompt for question in data.questions.values())
    rows = [
        [name, *[q.prompt] * prompts, q.kind, len(q.options) or None, *sizes.get(name, (0, 0))]
        for name, q in data.questions.items()
    ]
    return Table(
        "Questions", ["Question", *["Prompt"] * prompts, "Kind", "Options", "Items", "Answers"], rows
    )


def _facts(data: Annotations) -> Iterator[tuple[str, object]]:
    answers, named = data.counted, data.counted.drop_nulls("annotator")
    yield "Items with answers", (answered := answers["item"].n_unique())
    if data.items.height > answered:
        yield "Items without", data.items.height - answered
    yield "Annotators", named["annotator"].n_unique() if named.height or not answered else "not named"
    yield "Answers that count", answers.height
    if answered:
        yield "Answers per item and question", _spread(answers.group_by("item", "question").len()["len"])
    if named.height:
        yield (
            "Items per annotator",
            _spread(named.group_by("annotator").agg(pl.col("item").n_unique())["item"]),
        )
    if data.fields and data.items.height:
        words = pl.sum_horizontal(pl.col(*data.fields).str.count_matches(r"\S+"))
        yield "Words per item", _spread(data.items.select(words).to_series())
    if answers["seconds"].count():
        yield (
            "Seconds per item",
            _spread(answers.group_by("item", "annotator").agg(pl.max("seconds"))["seconds"]),
        )
    if forced := answers.filter(status="forced").height:
        yield "Answers that a rule forced", forced
    others = data.answers.filter(~pl.col("status").is_in(COUNTING)).unique(
        ["item", "annotator", "question", "round"]
    )
    for status, count in sorted(others.group_by("status").len().iter_rows()):
        yield f"Answers left out as {status}", count
    for source, count in sorted(data.verdicts.group_by("source").len().iter_rows()):
        yield f"Verdicts ({source})", count
    if len(data.rounds) > 1:
        yield "Rounds", listing(data.rounds)


def _spread(values: pl.Series) -> str:
    least, median, most = (
        f"{values.quantile(q, 'linear') or 0:,.1f}".removesuffix(".0") for q in (0, 0.5, 1)
    )
    return least if least == most else f"median {median}, from {least} to {most}"
