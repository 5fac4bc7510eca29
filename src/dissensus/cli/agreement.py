"""`agree`, `compare` and `report`."""

from typing import Annotated, Any

import typer

from dissensus.cli.common import Data, command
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
        typer.Argument(help="Two or more files or rounds (DIR:ROUND), oldest first, or a whole study."),
    ],
    level: Level = None,
    rename: Annotated[
        list[str] | None, typer.Option(help="OLD=NEW for a question or option that was renamed. Can repeat.")
    ] = None,
    **options: Any,
) -> Result:
    """Show how agreement changed from one round or file to the next."""
    from dissensus.workflows.compare import compare

    return compare(*data, level=level, rename=rename, **options)
