"""demo."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import dissensus
from dissensus.cli.common import Json, Seed, show

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to build it.")] = Path("demo"),
    serve: Annotated[bool, typer.Option(help="End in the running web app.")] = True,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 0,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Build an example study with simulated annotators, run every stage on it, and serve it."""
    built = dissensus.demo(folder, seed=seed)

    def show_links(url: str) -> None:
        invites = [
            dissensus.invite(folder, role, role=role, url=url).invites[0] for role in ("lead", "annotator")
        ]
        show(replace(built, invites=invites), as_json)

    if serve:
        dissensus.serve(folder, port=port, ready=show_links)
    else:
        show(built, as_json)
