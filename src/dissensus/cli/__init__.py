"""The command line: parse, call the library, render."""

import io
import signal
import sys

import typer

from dissensus.cli import agreement, bootstrap, corpus, demo, diagnosis, models, sampling, study
from dissensus.core.errors import DissensusError

app = typer.Typer(
    help="Find, annotate and model subjective views in text, keeping every annotator's voice.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (demo, study, agreement, diagnosis, models, corpus, sampling, bootstrap):
    app.add_typer(commands.app)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `kill` too clears away drafts
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal that lacks a letter must not stop us
    try:
        app(prog_name="dissensus")
    except DissensusError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
