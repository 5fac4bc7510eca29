"""DATA as one row for each item, which the steps of a sample narrow down."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from dissensus.core.annotations import Annotations, pick
from dissensus.core.errors import DataError, note
from dissensus.core.focus import written_focus
from dissensus.core.labels import labels_of
from dissensus.core.tidy import spellings
from dissensus.files.sheet import Sheet
from dissensus.files.tables import read_table
from dissensus.formats.columns import SYNONYMS
from dissensus.workflows.load import Data, Names, Options, load, names


@dataclass(frozen=True)
class Step:
    step: str
    removed: int
    added: int
    left: int


@dataclass
class Pool:
    rows: pl.DataFrame
    fields: Sequence[str]
    text: str  # the field that is judged
    label: str | None  # the column of labels, if there is one
    steps: list[Step] = field(default_factory=list)

    @property
    def texts(self) -> pl.Series:
        return self.rows[self.text].fill_null("")

    def keep(self, step: str, mask: pl.Series) -> None:
        self.change(step, self.rows.filter(mask))

    def change(self, step: str, rows: pl.DataFrame) -> None:
        gain = rows.height - self.rows.height
        self.steps.append(Step(step, max(-gain, 0), max(gain, 0), rows.height))
        self.rows = rows

    def add(self, name: str, values: pl.Series) -> None:
        """Add a column. One of the user's by that name stays, under another."""
        if name in self.rows.columns:
            old = f"given {name}"
            while old in self.rows.columns:
                old = f"given {old}"
            note(f'The column "{name}" of the data is now "{old}".')
            self.rows = self.rows.rename({name: old})
            self.text = old if self.text == name else self.text
        self.rows = self.rows.with_columns(values.alias(name))

    def spell_focus(self) -> None:
        spelled = written_focus(self.rows, self.fields)
        self.rows = self.rows.with_columns(spelled) if spelled.count() else self.rows.drop("focus")

    def sheet(self) -> Sheet:
        return Sheet("The data", self.rows, "of item " + self.rows["item"])


def read_pool(data: Data, text: str | None, options: Options) -> Pool:
    """The items with all their columns. Where DATA holds answers, each question's label is a column."""
    sources = data if isinstance(data, list | tuple) else [data]
    whole = load(data, items_only=not any(_is_long(s, options) for s in sources), **options)
    if not whole.fields:
        raise DataError("The data has no text to sample. Name its column with --text COLUMN.")
    pool = Pool(
        whole.items, whole.fields, pick(text, whole.fields, "field") if text else main_field(whole), None
    )
    asked = [question for question in whole.questions.values() if question.kind != "text"]
    for question in asked:
        labels = whole.items.select("item").join(
            labels_of(whole, question).frame, on="item", how="left", maintain_order="left"
        )
        if labels["label"].count():
            pool.add(name := "label" if len(asked) == 1 else question.name, labels["label"])
            pool.label = pool.label or name
            if (assumed := labels["source"] == "assumed").any():
                pool.rows = pool.rows.with_columns(assumed=pl.when(assumed).then(pl.lit("yes")))
    if whole.counted.height > whole.counted.n_unique(["item", "question"]):
        note(
            "Each item is written once, with its verdict or else its majority. export writes single answers."
        )
    if not pool.label:
        given = [*names(options.get("verdict"), split=False), *names(options.get("label"), split=False)]
        pool.label = pool.sheet().find(*given, "verdict", *SYNONYMS["label"][:3])
    return pool


def main_field(data: Annotations) -> str:
    """The comment rather than the post above it, and the sentence rather than its target."""
    usual = [name for name in data.fields if name.casefold() in SYNONYMS["text"]]
    return usual[-1] if usual else max(data.fields, key=lambda name: data.items[name].str.len_chars().sum())


def _is_long(source: Data, options: Options) -> bool:
    """Whether a table has a row for each answer, which reading it as items would lose."""
    if isinstance(source, Annotations) or (isinstance(source, str | Path) and not Path(source).is_file()):
        return False
    with suppress(DataError):  # loading it will say what is wrong, if anything is
        sheet = read_table(source)
        item = sheet.find(*names(options.get("item"), split=False), *SYNONYMS["item"])
        who = options.get("annotator") or sheet.find(*SYNONYMS["annotator"])
        labelled = options.get("label") or sheet.find(*SYNONYMS["label"])
        return bool(labelled and (who or (item and sheet.frame[item].is_duplicated().any())))
    return False


def tidy(rows: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    """These columns with one spelling for values that differ only in letter case or outer spaces."""
    usual = (spellings(dict(rows[name].drop_nulls().value_counts(name="#").iter_rows())) for name in columns)
    return rows.with_columns(rows[name].replace(new) for name, new in zip(columns, usual, strict=True))


def columns_named(by: Names, rows: pl.DataFrame) -> list[str]:
    """The columns that --by names. A name that is no column may be several, joined by commas."""
    known = [name for name in rows.columns if name != "focus"]
    typed = (name for given in names(by, split=False) for name in names(given, split=given not in known))
    return list(dict.fromkeys(pick(name, known, "column") for name in typed))
