"""sample, estimate and ask."""

from pathlib import Path
from typing import Annotated, Any

import typer

import dissensus
from dissensus.cli.common import Data, Seed, command
from dissensus.core.results import Result

app = typer.Typer()


def _filter(help: str, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Filters", **limits)


def _draw(help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Draws")


@command(app)
def sample(
    data: Data,
    out: Annotated[Path, typer.Option(help="The table to write. With --split, a folder.")],
    field: Annotated[str | None, _filter("Which of several fields to judge.")] = None,
    min_words: Annotated[int | None, _filter("At least this many words.", min=0)] = None,
    max_words: Annotated[int | None, _filter("At most this many words.", min=0)] = None,
    script: Annotated[list[str] | None, _filter("Only letters of this script. Can repeat.")] = None,
    without_script: Annotated[list[str] | None, _filter("No letter of this script. Can repeat.")] = None,
    first_person: Annotated[bool, _filter("With I, we or a form of them.", "--first-person")] = False,
    targets: Annotated[Path | None, _filter("Names a target from this list.")] = None,
    events: Annotated[Path | None, _filter("Dated near an event in this table.")] = None,
    date: Annotated[str | None, _filter("The column of the items' dates.")] = None,
    days: Annotated[int | None, _filter("Days around an event: 7, or 0 if events have ends.", min=0)] = None,
    exclude: Annotated[
        list[str] | None, _filter("No near-duplicate of a text in this DATA. Can repeat.")
    ] = None,
    dedupe: Annotated[str | None, _filter("exact or near: keep one of each set of duplicates.")] = None,
    trigger: Annotated[str | None, _filter("with or without a trigger.")] = None,
    triggers: Annotated[Path | None, _filter("Your own list of triggers.")] = None,
    each_trigger: Annotated[bool, _draw("A row for each trigger, with its focus.", "--each-trigger")] = False,
    size: Annotated[int | None, _draw("Rows to draw, for each stratum and topic.", "--size", "-n")] = None,
    by: Annotated[list[str] | None, _draw("A column whose values are strata. Can repeat.")] = None,
    topic: Annotated[list[str] | None, _draw("Draw the rows most like this. Can repeat.")] = None,
    topics: Annotated[Path | None, _draw("A list of topics.")] = None,
    encoder: Annotated[str | None, _draw("The encoder for topics. all-mpnet-base-v2 by default.")] = None,
    negatives: Annotated[float | None, _draw("Triggerless rows to add for each positive.")] = None,
    positive: Annotated[str | None, _draw("The positive label, for --negatives.")] = None,
    split: Annotated[str | None, _draw("Shares of train, validation and test, such as 80,10,10.")] = None,
    seed: Seed = 0,
    **options: Any,
) -> Result:
    """Filter a pool, draw from it, and split it."""
    return _call("sample", locals())


def _call(name: str, arguments: dict[str, Any]) -> Result:
    """These commands' options are the function's own arguments, name for name."""
    result: Result = getattr(dissensus, name)(**arguments.pop("options"), **arguments)
    return result
