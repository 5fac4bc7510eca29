"""A table of predictions, as predict and ask write it."""

import polars as pl

from dissensus.core.errors import DataError
from dissensus.files.sheet import Sheet
from dissensus.formats.columns import SYNONYMS


def refuse_predictions(sheet: Sheet) -> None:
    """Beside people's answers, a model's labels would pass for one more vote."""
    chances = sheet.find("confidence") and any(name.startswith("p(") for name in sheet.frame.columns)
    if (chances or (sheet.find("model") and sheet.find("problem"))) and not sheet.find(
        *SYNONYMS["annotator"]
    ):
        raise DataError(
            f"{sheet.source} holds a model's labels, which are nobody's answers. If someone has checked them, "
            'add a column "annotator" with their name.'
        )


def read_predictions(sheet: Sheet) -> pl.DataFrame:
    """`item`, `question`, `label`, and any `p(OPTION)`."""
    asked = sheet.find("question")
    table = sheet.frame.select(
        pl.col(sheet.need("item")).str.strip_chars().alias("item"),
        (pl.col(asked) if asked else pl.lit(None, pl.String)).fill_null("label").alias("question"),
        pl.col(sheet.need("label")).alias("label"),
        pl.col(r"^p\(.+\)$").str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False),
    )
    sheet.refuse(
        pl.lit(table["item", "question"].is_duplicated()), "this item is predicted twice. Keep one row."
    )
    for name in table.columns[3:]:
        wrong = sheet.frame[name].is_not_null() & ~table[name].is_between(0, 1).fill_null(False)
        sheet.refuse(pl.lit(wrong), f'column "{name}" holds no probability from 0 to 1.')
    return table
