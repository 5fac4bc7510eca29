"""sample, estimate and ask."""

from pathlib import Path
from typing import Annotated, Any

import typer

import dissensus
from dissensus.cli.common import Data, Labels, Positive, Seed, command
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


@command(app)
def estimate(
    model: Annotated[
        Path, typer.Argument(help="A folder that train wrote, or a table that predict or ask wrote.")
    ],
    pool: Annotated[list[str], typer.Argument(help="The corpus: a study, or one or more files.")],
    labelled: Annotated[list[str], typer.Option(help="A random sample that people labelled. Can repeat.")],
    by: Annotated[
        list[str] | None, typer.Option(help="Also for each value of this column. Can repeat.")
    ] = None,
    labels: Labels = None,
    positive: Positive = None,
    **options: Any,
) -> Result:
    """Estimate each label's share in a corpus, from predictions corrected by people's labels."""
    return _call("estimate", locals())


@command(app)
def ask(
    data: Data,
    url: Annotated[str, typer.Option(help="An OpenAI-compatible address. A key goes in DISSENSUS_API_KEY.")],
    model: Annotated[str | None, typer.Option(help="The model's name, if the server has several.")] = None,
    out: Annotated[Path | None, typer.Option(help="The table of predictions to write.")] = None,
    codebook: Annotated[Path | None, typer.Option(help="A study.yaml with the questions to ask.")] = None,
    guidelines: Annotated[Path | None, typer.Option(help="A text file of guidelines.")] = None,
    examples: Annotated[int, typer.Option(min=0, help="Labelled items to show as examples.")] = 4,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Ask only this many items, the most answered first.")
    ] = None,
    setting: Annotated[
        list[str] | None, typer.Option(help="NAME=VALUE to send, such as max_tokens=200. Can repeat.")
    ] = None,
    retries: Annotated[
        int, typer.Option(min=0, max=10, help="Further tries after a failure or a wrong form.")
    ] = 2,
    timeout: Annotated[float, typer.Option(min=0.01, max=3600, help="Seconds to wait for the server.")] = 120,
    parallel: Annotated[int, typer.Option(min=1, max=64, help="Requests at a time.")] = 1,
    epsilon: Annotated[
        float, typer.Option(min=0, max=1, help="The test's allowance for a model being cheaper.")
    ] = 0.1,
    seed: Seed = 0,
    **options: Any,
) -> Result:
    """Have a language model answer the codebook, and test whether it could stand in for an annotator."""
    return _call("ask", locals())


def _call(name: str, arguments: dict[str, Any]) -> Result:
    """These commands' options are the function's own arguments, name for name."""
    result: Result = getattr(dissensus, name)(**arguments.pop("options"), **arguments)
    return result
