"""sentences and mine."""

from pathlib import Path
from typing import Annotated

import typer

from dissensus.cli.common import command
from dissensus.core.results import Result

app = typer.Typer()

Documents = Annotated[
    list[Path], typer.Argument(help="PDF, text, Markdown, HTML or DOCX files, or folders of them.")
]


@command(app)
def sentences(paths: Documents, out: Annotated[Path, typer.Option(help="The table to write.")]) -> Result:
    """Split documents into sentences, each with its page and paragraph."""
    from dissensus.workflows.sentences import sentences

    return sentences(paths, out)


@command(app)
def mine(
    paths: Documents,
    out: Annotated[Path, typer.Option(help="The folder for beliefs.csv and index.html.")],
    model: Annotated[
        Path | None, typer.Option(help="A folder that train wrote. Else the starter model runs.")
    ] = None,
    topic: Annotated[
        list[str] | None, typer.Option(help="Rank beliefs by similarity to this. Can repeat.")
    ] = None,
    triggers: Annotated[Path | None, typer.Option(help="Your own list of triggers.")] = None,
    threshold: Annotated[float, typer.Option(help="The lowest score that counts as a belief.")] = 0.5,
) -> Result:
    """Find the sentences in documents that state a belief."""
    from dissensus.workflows.mine import mine

    return mine(paths, out, model=model, topic=topic, triggers=triggers, threshold=threshold)
