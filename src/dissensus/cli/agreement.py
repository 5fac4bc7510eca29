"""`agree`, `compare` and `report`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from dissensus.cli.common import Data, Labels, Positive, Seed, command
from dissensus.core.results import Result

app = typer.Typer()

Level = Annotated[
    str | None,
    typer.Option(
        help="nominal, ordinal, interval, ratio or set. By default it follows each question's kind."
    ),
]
By = Annotated[
    list[str] | None, typer.Option(help="A hidden or profile column to split the answers by. Can repeat.")
]
Rename = Annotated[
    list[str] | None, typer.Option(help="OLD=NEW for a question or option that was renamed. Can repeat.")
]


@command(app)
def agree(
    data: Data,
    level: Level = None,
    by: By = None,
    detail: Annotated[
        bool, typer.Option("--detail", help="Add every coefficient, pair and annotator.")
    ] = False,
    **options: Any,
) -> Result:
    """Measure how much annotators agree."""
    from dissensus.workflows.agree import agree

    return agree(data, level=level, by=by, detail=detail, **options)


@command(app)
def compare(
    data: Annotated[
        list[str],
        typer.Argument(
            help="Files or rounds (DIR:ROUND), oldest first, or a whole study. Or models, or runs of evaluate."
        ),
    ],
    level: Level = None,
    rename: Rename = None,
    on: Annotated[list[str] | None, typer.Option(help="The data to score models on. Can repeat.")] = None,
    out: Annotated[Path | None, typer.Option(help="The models' table, as .csv, .md or .tex.")] = None,
    labels: Labels = None,
    positive: Positive = None,
    seed: Seed = 0,
    **options: Any,
) -> Result:
    """Show how agreement changed from one round to the next, or set models side by side."""
    from dissensus.workflows.compare import compare

    scoring: dict[str, Any] = {"labels": labels, "positive": positive, "seed": seed}
    return compare(*data, level=level, rename=rename, on=on or None, out=out, **scoring, **options)


@command(app)
def report(
    data: Data,
    out: Annotated[Path, typer.Option(help="The page to write, ending in .html.")],
    title: Annotated[str | None, typer.Option(help="The page's heading.")] = None,
    tables: Annotated[
        Path | None, typer.Option(help="A folder for the tables as CSV, Markdown and LaTeX.")
    ] = None,
    identify: Annotated[
        bool, typer.Option("--identify", help="Show annotators' names, not pseudonyms.")
    ] = False,
    by: By = None,
    level: Level = None,
    rename: Rename = None,
    seed: Seed = 0,
    **options: Any,
) -> Result:
    """Put agreement, audit and diagnosis on one offline page that is safe to share."""
    from dissensus.workflows.report import report

    return report(
        data,
        out,
        title=title,
        tables=tables,
        identify=identify,
        by=by,
        level=level,
        rename=rename,
        seed=seed,
        **options,
    )
