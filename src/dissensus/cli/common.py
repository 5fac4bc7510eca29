"""What commands share: the options for DATA, `--json`, and how a result is printed."""

import functools
import inspect
import json
import re
from collections.abc import Callable
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table as Grid

from dissensus.core.results import Result

Data = Annotated[
    list[str],
    typer.Argument(help="A study (DIR or DIR:ROUND), one or more files, or beliefs or beliefs:test."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Seed = Annotated[
    int, typer.Option(min=0, max=2**32 - 1, help="The same input and seed give the same output.")
]

_PART, _COLUMNS = "Which part of the data", "How to read a table"
_DATA_OPTIONS: dict[str, tuple[Any, Any, str, str]] = {
    "question": (list[str] | None, None, _PART, "Only this question. Can repeat."),
    "annotators": (str | None, None, _PART, "Only these annotators, joined by commas."),
    "where": (list[str] | None, None, _PART, "Only items or annotators with COLUMN=VALUE. Can repeat."),
    "item": (str | None, None, _COLUMNS, "The column of item ids."),
    "annotator": (str | None, None, _COLUMNS, "The column of annotator ids."),
    "label": (list[str] | None, None, _COLUMNS, "A column of answers. Can repeat."),
    "text": (list[str] | None, None, _COLUMNS, "A column of text. Can repeat."),
    "profile": (list[str] | None, None, _COLUMNS, "A column that describes the annotator. Can repeat."),
    "focus": (str | None, None, _COLUMNS, "The column with the words in focus, or their start:end."),
    "verdict": (str | None, None, _COLUMNS, "The column of reviewed or gold labels."),
    "reason": (str | None, None, _COLUMNS, "The column of reasons."),
    "order": (str | None, None, _COLUMNS, "The labels of a scale, lowest first, joined by commas."),
    "sets": (bool, False, _COLUMNS, "Read a|b as a set of labels."),
    "repeats": (
        str,
        "once",
        _COLUMNS,
        "Count a person's repeated answers to an item once, or keep them all.",
    ),
}


def command(app: typer.Typer, name: str | None = None) -> Callable[[Callable[..., Result]], None]:
    """Register a function that returns a result as a command. It gains `--json` and, if it takes
    `**options`, the options for DATA."""

    def register(function: Callable[..., Result]) -> None:
        @functools.wraps(function)
        def run(as_json: bool, **arguments: Any) -> None:
            show(function(**arguments), as_json)

        declared = inspect.signature(function).parameters.values()
        own = [parameter for parameter in declared if parameter.kind != parameter.VAR_KEYWORD]
        added: dict[str, tuple[Any, Any]] = {"as_json": (Json, False)}
        if len(own) < len(declared):
            for option, (kind, default, panel, help) in _DATA_OPTIONS.items():
                added[option] = (
                    Annotated[kind, typer.Option(f"--{option}", help=help, rich_help_panel=panel)],
                    default,
                )
        own += [
            inspect.Parameter(option, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
            for option, (kind, default) in added.items()
        ]
        run.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
        app.command(name)(run)

    return register


def show(result: Result, as_json: bool = False) -> None:
    if as_json:
        print(json.dumps(result.to_dict(), indent=2), flush=True)
        return
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    for part in result.view():
        if isinstance(part, str):
            console.print(_printable(part), soft_wrap=True)
            continue
        grid = Grid(box=box.SIMPLE_HEAD)
        for name in part.columns:
            grid.add_column(_printable(name), overflow="fold")
        for row in part.cells():
            grid.add_row(*map(_printable, row))
        if part.title:
            console.print("\n" + _printable(part.title), style="bold", end="")
            console.print()
        console.print(grid)


def _printable(text: str) -> str:
    """Users' text must not carry commands for the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)
