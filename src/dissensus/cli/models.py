"""train, evaluate and predict."""

from pathlib import Path
from typing import Annotated, Any

import typer

import dissensus
from dissensus.cli.common import Data, Seed, command
from dissensus.core.results import Result

app = typer.Typer()

Model = Annotated[Path, typer.Argument(help="A folder that train wrote.")]
Labels = Annotated[
    str | None,
    typer.Option(
        help="verdicts: the verdict, or else the majority. votes:T: positive from a share T of the votes."
    ),
]
Positive = Annotated[str | None, typer.Option(help="The positive label of a question with two options.")]


def _recipe(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="Recipe")


@command(app)
def train(
    data: Data,
    out: Annotated[Path, typer.Option(help="The model's folder.")],
    views: Annotated[
        str, typer.Option(help="consensus: one label for each item. soft: the shares of its votes.")
    ] = "consensus",
    labels: Labels = None,
    positive: Positive = None,
    seed: Seed = 0,
    encoder: Annotated[
        str | None,
        _recipe(
            "A Hugging Face name or a folder. roberta-base by default; all-MiniLM-L6-v2 is six times as fast."
        ),
    ] = None,
    mark: Annotated[bool, _recipe("Mark the focus for the encoder.")] = True,
    epochs: Annotated[int | None, _recipe("Passes over the data. 4 by default, more for few items.")] = None,
    rate: Annotated[
        float | None, _recipe("The peak learning rate. By default from the encoder's width.")
    ] = None,
    batch: Annotated[int, _recipe("Items in each step.")] = 16,
    layers: Annotated[int | None, _recipe("Keep only this many of the encoder's lowest layers.")] = None,
    frozen: Annotated[
        int | None, _recipe("Lowest layers to keep fixed. A third of 12 or more by default.")
    ] = None,
    assumed: Annotated[float, _recipe("Assumed rows in each epoch, as a share of the other rows.")] = 0.25,
    **options: Any,
) -> Result:
    """Fine-tune an encoder to give each item's label."""
    recipe = {"mark": mark, "epochs": epochs, "rate": rate, "batch": batch}
    recipe |= {"layers": layers, "frozen": frozen, "assumed": assumed}
    result: Result = dissensus.train(
        data,
        out,
        encoder=encoder,
        views=views,
        labels=labels,
        positive=positive,
        seed=seed,
        **recipe,
        **options,
    )
    return result


@command(app)
def evaluate(
    model: Model, data: Data, labels: Labels = None, positive: Positive = None, seed: Seed = 0, **options: Any
) -> Result:
    """Score a model on labelled items, with bootstrap intervals."""
    result: Result = dissensus.evaluate(model, data, labels=labels, positive=positive, seed=seed, **options)
    return result


@command(app)
def predict(
    model: Model, data: Data, out: Annotated[Path, typer.Option(help="The table to write.")], **options: Any
) -> Result:
    """Label items with a model."""
    result: Result = dissensus.predict(model, data, out, **options)
    return result
