"""Consensus, and why people disagree."""

from pathlib import Path
from typing import Annotated, Any

import typer

from dissensus.cli.common import Data, Seed, command
from dissensus.core.errors import UsageError
from dissensus.core.results import Result

app = typer.Typer()


@command(app)
def aggregate(
    data: Data,
    out: Annotated[Path | None, typer.Option(help="The table of labels to write.")] = None,
    method: Annotated[
        str | None, typer.Option(help="ensemble (the default), vote, soft, dawid-skene or mace.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="Vote, and ask this share of the votes of a label.")
    ] = None,
    positive: Annotated[
        str | None, typer.Option(help="Of two options, the one that has to reach the threshold.")
    ] = None,
    **options: Any,
) -> Result:
    """Give each item a consensus label."""
    from dissensus.workflows.aggregate import aggregate

    return aggregate(data, out, method=method, threshold=threshold, positive=positive, **options)


@command(app)
def audit(
    data: Data,
    out: Annotated[
        Path | None, typer.Option(help="The table to write: suspect labels, or the sample.")
    ] = None,
    drop: Annotated[
        list[str] | None,
        typer.Option(
            help="Show the effect of leaving out this annotator, or all with this finding. Can repeat."
        ),
    ] = None,
    predictions: Annotated[Path | None, typer.Option(help="A model's out-of-fold predictions.")] = None,
    sample: Annotated[
        int | None, typer.Option(help="Write this many random labels to --out, to check.")
    ] = None,
    checked: Annotated[Path | None, typer.Option(help="A checked random sample, for the error rate.")] = None,
    seed: Seed = 0,
    **options: Any,
) -> Result:
    """Tell careless annotators from those who see things differently, and find suspect labels."""
    if sample is not None and not out:
        raise UsageError("--sample draws labels to check. Name the file for them with --out.")
    from dissensus.workflows.audit import audit

    return audit(
        data,
        out,
        drop=drop,
        predictions=predictions,
        sample=sample,
        checked=checked,
        seed=seed,
        **options,
    )


@command(app)
def diagnose(data: Data, seed: Seed = 0, **options: Any) -> Result:
    """Find out why people disagree: camps, profiles, slips, confused labels and disputed items."""
    from dissensus.workflows.diagnose import diagnose

    return diagnose(data, seed=seed, **options)


@command(app)
def reasons(
    data: Data,
    out: Annotated[Path | None, typer.Option(help="The table of sub-labels to write, for train.")] = None,
    groups: Annotated[int | None, typer.Option(help="Groups for each label. Found by default.")] = None,
    seed: Seed = 0,
    **options: Any,
) -> Result:
    """Find the same label given for different reasons, and group the reasons into sub-labels."""
    from dissensus.workflows.reasons import reasons

    return reasons(data, out, groups=groups, seed=seed, **options)
