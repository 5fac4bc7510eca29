"""The lists that guide a sample: targets, topics and events."""

import re
from datetime import date
from pathlib import Path

import polars as pl

from dissensus.core.errors import DataError, listing
from dissensus.files.sheet import Sheet
from dissensus.files.tables import read_table
from dissensus.files.text import parse_json, read_text
from dissensus.formats.cells import read_times


def read_targets(path: Path) -> dict[str, list[str]]:
    """Each target's name and aliases, from a table, or from a text file with one target on each line."""
    if path.suffix.lower() == ".txt":
        rows = [_parts(line, path) for line in _lines(path, "target")]
    else:
        sheet, names = _named(path, "target")
        # Where a list has pruned aliases beside raw ones, the raw ones hold words such as "work" and "ends".
        more = [sheet.find("pp name"), sheet.find("pp aliases", "aliases", "alias", "synonyms")]
        rows = [
            [name, *(alias for cell in cells if cell for alias in _parts(cell, path))]
            for name, *cells in zip(names, *(sheet.frame[column] for column in more if column), strict=True)
        ]
    targets: dict[str, list[str]] = {}
    for name, *aliases in filter(None, rows):
        targets.setdefault(name, []).extend(aliases)
    return targets


def read_topics(path: Path) -> list[str]:
    return _lines(path, "topic") if path.suffix.lower() == ".txt" else _named(path, "topic")[1]


def read_events(path: Path) -> list[tuple[str, date, date]]:
    """Each event's name, first day and last day."""
    sheet, names = _named(path, "event")
    first = _column(sheet, "start", "start date", "from", "date", "day")
    last = sheet.find("end", "end date", "to", "until") or first
    sheet.refuse(pl.col(first).is_null(), f'column "{first}" is empty. Give the day of the event.')
    # Read as one column, since a day past the 12th in either shows which comes first in both.
    cells = pl.concat([sheet.frame[first], sheet.frame[last].fill_null(sheet.frame[first]).alias(first)])
    days = read_days(Sheet(sheet.source, cells.to_frame(), pl.concat([sheet.rows] * 2)), first)
    starts, ends = days[: len(names)], days[len(names) :]
    sheet.refuse(pl.lit(ends < starts), "the event ends before it starts. Mend its dates.")
    return list(zip(names, starts, ends, strict=True))


def read_days(sheet: Sheet, column: str) -> pl.Series:
    """A column's days as they are written, whatever time and zone follow."""
    cells = sheet.frame[column].str.strip_chars().str.replace(r"(T|,? +)\d\d?:\d\d.*", "")
    cells = cells.str.replace(r"^(\d{4})(\d\d)(\d\d)$", "$1-$2-$3")
    fix = "Write days as 2024-03-31."
    sheet.refuse(
        pl.lit(cells.str.contains(r"^\d{1,4}$|^\d\d?\W\w+\W\d\d$")),
        f'column "{column}" holds no day with its year in full. {fix}',
    )
    slashed = cells.str.extract_groups(r"^(\d\d?)/(\d\d?)/").struct.unnest().cast(pl.Int8)
    if not (slashed.max_horizontal() > 12).any():
        sheet.refuse(
            pl.lit(slashed["1"] != slashed["2"]),
            f'column "{column}" may have the day or the month first. {fix}',
        )
    return read_times(sheet, cells).dt.date()


def _named(path: Path, noun: str) -> tuple[Sheet, list[str]]:
    sheet = read_table(path)
    column = _column(sheet, noun, "name", f"{noun}s", f"{noun} name")
    if sheet.frame.is_empty():
        raise DataError(f"{path} has a header and no rows.")
    sheet.refuse(pl.col(column).is_null(), f'column "{column}" is empty. Name the {noun}.')
    return sheet, [" ".join(name.split()) for name in sheet.frame[column]]


def _column(sheet: Sheet, *names: str) -> str:
    if column := sheet.find(*names):
        return column
    raise DataError(
        f"{sheet.source} has no column named {listing(names, last='or')}. Its columns are "
        f"{listing(sheet.frame.columns)}. Add that header."
    )


def _lines(path: Path, noun: str) -> list[str]:
    lines = (" ".join(line.replace("\t", ",").split()).strip(",") for line in read_text(path).splitlines())
    if found := [line for line in lines if line and not line.startswith("# ")]:
        return found
    raise DataError(f"{path} lists no {noun}. Write one on each line.")


def _parts(cell: str, path: Path) -> list[str]:
    listed = cell.startswith(('["', "[]"))
    parts = map(str, parse_json(cell, str(path))) if listed else re.split(r"[,;|]", cell)
    return [name for part in parts if (name := part.strip().strip('"“”'))]
