"""The frames that a bootstrap keeps. A row is an item with its `texts` in one list, so that no field's name
can clash with a column of ours. Labelled rows add `label`, and `basis`: votes, a verdict's source, or model."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from dissensus.core.annotations import FOCUS, Annotations
from dissensus.core.errors import DataError
from dissensus.core.focus import passages_of, written_focus
from dissensus.core.labels import labels_of
from dissensus.core.question import Question
from dissensus.files.text import read_bytes

ROW = pl.Schema({"item": pl.String(), "texts": pl.List(pl.String), "focus": pl.List(pl.Int64)})
NO_ROWS = pl.DataFrame(schema={**ROW, "label": pl.String, "basis": pl.String})


def rows_of(data: Annotations) -> pl.DataFrame:
    """The items that have some text."""
    passages = zip(data.items["item"], passages_of(data.items, data.fields), strict=True)
    rows = [
        (item, list(p.texts), p.focus and list(p.focus)) for item, p in passages if "".join(p.texts).strip()
    ]
    return pl.DataFrame(rows, ROW, orient="row")


def labelled_rows(data: Annotations, question: Question) -> pl.DataFrame:
    """The items that people labelled. Where their votes tie, the label is null."""
    labels = labels_of(data, question).frame.rename({"source": "basis"})
    voted = data.counted.filter(question=question.name)["item"].implode()
    rows = rows_of(data).join(labels, on="item", how="left", maintain_order="left")
    return rows.filter(pl.col("label").is_not_null() | pl.col("item").is_in(voted))


def texts(*frames: pl.DataFrame) -> list[str]:
    return [text for rows in frames for text in rows["texts"].list.join("\n")]


def shuffled(rows: pl.DataFrame, *seed: object) -> pl.DataFrame:
    """An order that follows from the seed and the texts, and not from the order that they came in."""
    keys = [hashlib.sha256(f"{seed} {text}".encode()).hexdigest() for text in texts(rows)]
    return rows.sort(pl.Series(keys, dtype=pl.String), "item")


def annotations(rows: pl.DataFrame, question: str, fields: Sequence[str]) -> Annotations:
    """Rows as a model takes them. A model's label is a verdict that says so, and never an answer."""
    rows = rows.with_columns(item=pl.int_range(pl.len()).cast(pl.String))  # two files may share an id
    items = rows.select("item", *_fields(fields), _focus(rows, fields))
    if "basis" not in rows.columns:
        return Annotations.of([], items=items, fields=fields)
    said = rows.select("item", question=pl.lit(question), value="label", source="basis")
    return Annotations.of(
        [Question(question, options=tuple(rows["label"].unique().sort()))],
        said.filter(source="votes"),
        items=items,
        verdicts=said.filter(pl.col("source") != "votes"),
        fields=fields,
    )


def readable(rows: pl.DataFrame, fields: Sequence[str], *columns: str, words: bool = False) -> pl.DataFrame:
    """The first of these columns, the fields, any focus, and the other columns. The focus is in `words` for
    people, and otherwise as the readers find it again."""
    apart = [f"{name} (text)" if name in columns else name for name in fields]
    focus = written_focus(_focus(rows, apart).to_frame(), apart)
    if words:
        spans = rows.select("texts", "focus").iter_rows()
        focus = pl.Series("focus", [at and parts[at[0]][at[1] : at[2]] for parts, at in spans], pl.String)
    marked = [focus] if focus.count() else []
    return rows.select(columns[0], *_fields(apart), *marked, *columns[1:])


def saved(path: Path) -> pl.DataFrame:
    try:
        return pl.read_parquet(read_bytes(path.with_suffix(".parquet")))
    except pl.exceptions.PolarsError as error:
        raise DataError(f"{path}.parquet is damaged ({error}). Restore it.") from None


def _focus(rows: pl.DataFrame, fields: Sequence[str]) -> pl.Series:
    spans = [at and {"field": fields[at[0]], "start": at[1], "end": at[2]} for at in rows["focus"].to_list()]
    return pl.Series("focus", spans, FOCUS)


def _fields(names: Sequence[str]) -> list[pl.Expr]:
    return [pl.col("texts").list.get(place).alias(name) for place, name in enumerate(names)]
