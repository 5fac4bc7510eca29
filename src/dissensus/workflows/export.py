"""Answers as a table that other tools, and `import`, can read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import polars as pl

from dissensus.core.annotations import Annotations
from dissensus.core.errors import UsageError, note
from dissensus.core.focus import written_focus
from dissensus.core.pseudonyms import pseudonymous
from dissensus.core.question import fold
from dissensus.core.results import Result
from dissensus.files.output import new_folder
from dissensus.files.tables import check_table, write_table
from dissensus.formats.columns import DETAILS
from dissensus.report.study import Exported
from dissensus.workflows.load import Data, Options, load

FIRST = ("item", "annotator", "question", "value", "round", "status")
_TAKEN = {*FIRST, *DETAILS, "label", "verdict", "focus"}  # a reader would take these for more than they are


@dataclass(frozen=True)
class ExportedModel(Result):
    out: Path

    def view(self) -> list[str]:
        return [f"Wrote {self.out}, which SetFitModel.from_pretrained loads."]


def export(
    data: Data,
    *,
    out: str | Path,
    format: str | None = None,
    identify: bool = False,
    everything: bool = False,
    profiles: bool = False,
    hidden: bool = False,
    **options: Unpack[Options],
) -> Exported | ExportedModel:
    """Write the counted answers of every round, or with `everything` all revisions and statuses, each with its
    item's fields. Names are pseudonyms unless `identify`. Profiles and hidden columns are left out unless asked.

    With `format="setfit"`, `data` is a model, and `out` is a folder that the setfit package loads."""
    if (format or "").lower() == "setfit":
        return _export_model(data, Path(out))
    path = _named(Path(out), format)
    check_table(path)
    whole = load(data, **options)
    whole = whole if identify else pseudonymous(whole)
    answers = (whole.answers if everything else whole.counted_by_round).select(*FIRST, pl.exclude(FIRST))
    verdicts = whole.verdicts.unique(["item", "question"], keep="last", maintain_order=True)
    table = answers.join(
        verdicts.select("item", "question", verdict="value"), on=["item", "question"], how="left"
    )
    table = table.join(_items(whole, hidden), on="item", how="left")
    if profiles:
        clashes = [
            name for name in whole.annotators.columns[1:] if name in table.columns or fold(name) in _TAKEN
        ]
        table = table.join(
            whole.annotators.rename({n: f"profile_{n}" for n in clashes}), on="annotator", how="left"
        )
    places = {name: place for place, name in enumerate(whole.rounds, 1)}
    table = table.with_columns(round_order=pl.col("round").replace_strict(places, return_dtype=pl.Int32))
    table = table.sort(
        "round_order",
        pl.col("item").str.len_bytes(),
        *("item", "annotator", "revision", "question", "value", "status", "reason", "time", "seconds"),
    )
    if table.is_empty():
        note("There are no answers yet, so the table has no rows.")
    idle = [name for name in ("verdict", "focus") if not table[name].count()] + ["round_order"] * (
        len(places) < 2
    )
    write_table(table.drop(idle), path)
    return Exported(
        path, table.height, table["item"].n_unique(), table["annotator"].drop_nulls().n_unique(), identify
    )


def _export_model(data: Data, out: Path) -> ExportedModel:
    from dissensus.models.folder import open_model  # needs torch
    from dissensus.models.to_setfit import write_setfit

    first, *others = data if isinstance(data, list | tuple) else [data]
    if others or not isinstance(first, str | Path):
        raise UsageError("--format setfit takes the folder of one model.")
    model = open_model(first)
    with new_folder(out) as draft:
        write_setfit(model, draft)
    return ExportedModel(out)


def exported_name(column: str) -> str:
    return f"item_{column}" if fold(column) in _TAKEN else column


def _named(path: Path, format: str | None) -> Path:
    suffix = format and "." + format.lower().lstrip(".")
    if suffix:
        check_table(path.with_suffix(suffix))
    if suffix and path.suffix and path.suffix.lower() != suffix:
        raise UsageError(f"--format is {format}, and {path} ends in {path.suffix}. Make them agree.")
    return path.with_suffix(suffix) if suffix and not path.suffix else path


def _items(data: Annotations, hidden: bool) -> pl.DataFrame:
    shown = [*data.fields, *(data.hidden if hidden else ())]
    columns = (pl.col(name).alias(exported_name(name)) for name in shown)
    names = {name: exported_name(name) for name in data.fields}
    moved = data.items.select(pl.col("focus").struct.with_fields(pl.field("field").replace(names)))
    return data.items.select("item", *columns, written_focus(moved, [*names.values()]))
