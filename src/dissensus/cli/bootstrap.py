"""bootstrap."""

from pathlib import Path
from typing import Annotated, Any

import typer

import dissensus
from dissensus.cli.common import command
from dissensus.core.results import Result

app = typer.Typer()

_FILES, _ASK, _STOP = "What to start from", "What to ask", "When to stop"


def _option(help: str, panel: str | None = None) -> Any:
    return typer.Option(help=help, rich_help_panel=panel)


@command(app, recipe=True)
def bootstrap(
    folder: Annotated[Path, typer.Argument(help="A study, or any folder to work in.")],
    unchecked: Annotated[
        str | None, _option("Go on without some checks: skip them, or accept the model's labels as its own.")
    ] = None,
    tune: Annotated[float | None, _option("Tune each model first, for this many minutes.")] = None,
    trials: Annotated[int | None, _option("Tune each model first, with this many trials.")] = None,
    seed: Annotated[int | None, _option("The same input and seed give the same output.")] = None,
    labelled: Annotated[list[str] | None, _option("The seed labels, outside a study.", _FILES)] = None,
    pool: Annotated[list[str] | None, _option("The unlabelled items, outside a study.", _FILES)] = None,
    validation: Annotated[
        list[str] | None, _option("Labelled items that decide when to stop.", _FILES)
    ] = None,
    test: Annotated[list[str] | None, _option("Labelled items that are only scored.", _FILES)] = None,
    hold_out: Annotated[
        float | None, _option("The share of the seeds for each of those two that is not given. 0.1.", _FILES)
    ] = None,
    size: Annotated[
        int | None, _option("Confident candidates, split evenly among labels. 100.", _ASK)
    ] = None,
    threshold: Annotated[
        list[str] | None, _option("Their least confidence: NUMBER, LABEL=NUMBER or auto. Can repeat.", _ASK)
    ] = None,
    models: Annotated[int | None, _option("Models that must agree on a candidate. 1.", _ASK)] = None,
    blind: Annotated[int | None, _option("The blind sample for each label. 20.", _ASK)] = None,
    precision: Annotated[float | None, _option("The precision that thresholds aim at. 0.9.", _ASK)] = None,
    uncertain: Annotated[int | None, _option("Also this many of the least confident items.", _ASK)] = None,
    contested: Annotated[
        int | None, _option("Also this many on which people or models differ.", _ASK)
    ] = None,
    reject: Annotated[list[str] | None, _option("A reason to reject an item. Can repeat.", _ASK)] = None,
    sheet: Annotated[str | None, _option("The sheets' format: csv or xlsx.", _ASK)] = None,
    steps: Annotated[int | None, _option("After this many steps.", _STOP)] = None,
    target: Annotated[float | None, _option("At this score on validation.", _STOP)] = None,
    min_gain: Annotated[float | None, _option("When a step gains less on validation.", _STOP)] = None,
    metric: Annotated[str | None, _option("The score: accuracy or macro_f1.", _STOP)] = None,
    **options: Any,
) -> Result:
    """Take one step from a few labels to a data set: learn from the checks, and propose the next items.

    Files and options are remembered from run to run, except --unchecked."""
    given = dict(locals())
    result: Result = dissensus.bootstrap(**given.pop("options"), **given)
    return result
