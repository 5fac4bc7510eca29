"""An item's text, and where in it the focus is."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from dissensus.core.errors import DataError, clip

_OFFSETS = re.compile(r'[\[" ]*(\d{1,9})[" ]*[:,][" ]*(\d{1,9})[\]" ]*')


class Passage(NamedTuple):
    """What a model reads of an item."""

    texts: tuple[str, ...]  # one for each field
    focus: tuple[int, int, int] | None = None  # the field's place, start and end

    @property
    def focus_text(self) -> str:
        return self.texts[self.focus[0]][self.focus[1] : self.focus[2]] if self.focus else ""


def passages_of(items: pl.DataFrame, fields: Sequence[str]) -> list[Passage]:
    rows = zip(items[list(fields)].fill_null("").iter_rows(), items["focus"], strict=True)
    return [
        Passage(
            texts,
            (fields.index(at["field"]), at["start"], at["end"]) if at and at["field"] in fields else None,
        )
        for texts, at in rows
    ]


def written_focus(items: pl.DataFrame, fields: Sequence[str]) -> pl.Series:
    """Each focus as `start:end`, or as `FIELD:start:end` where it is not in the first field."""
    at = pl.col("focus").struct
    named = pl.when(at["field"] != next(iter(fields), "")).then(at["field"] + ":").otherwise(pl.lit(""))
    return items.select(focus=pl.concat_str(named, at["start"], pl.lit(":"), at["end"])).to_series()


def locate(text: str, focus: str, where: str) -> tuple[int, int]:
    """The span of a focus given as `start:end` in code points, or as words to find in the text."""
    focus = focus.strip()
    words = re.escape(focus)
    for pattern in (rf"(?<!\w){words}(?!\w)", rf"(?i)(?<!\w){words}(?!\w)"):
        if found := re.search(pattern, text):
            return found.span()
    if offsets := _OFFSETS.fullmatch(focus):
        start, end = int(offsets[1]), int(offsets[2])
        if start < end <= len(text):
            return start, end
    elif found := re.search(rf"(?i){words}", text):  # some scripts put no spaces between words
        return found.span()
    raise DataError(
        f'{where}: the focus "{clip(focus)}" is not in the text "{clip(text)}".\n'
        "Give words of the text, or their place as start:end, or leave the cell empty."
    )
