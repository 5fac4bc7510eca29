"""Score a model on labelled items, or a recipe by cross-validation."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from dissensus.core.errors import UsageError, listing
from dissensus.files.output import check_folder
from dissensus.models.checkpoints import Job
from dissensus.models.folder import is_model, open_model
from dissensus.report.evaluation import Evaluation
from dissensus.workflows.folds import cross_validated
from dissensus.workflows.load import Data, Names, names
from dissensus.workflows.recipe import Keywords, plan_for, split
from dissensus.workflows.runs import write_run
from dissensus.workflows.scores import evaluation_of, item_columns
from dissensus.workflows.trial import load_for, trial_of


def evaluate(
    model: Data = None,
    data: Data = None,
    *,
    folds: int | None = None,
    group: str | None = None,
    strangers: bool = False,
    by: Names = None,
    out: str | Path | None = None,
    **keywords: Unpack[Keywords],
) -> Evaluation:
    """`evaluate(model, data)` scores a model. `evaluate(data, folds=K)` trains K models by the given settings,
    and scores each on the items that it did not learn from. `out` is a folder for the run, which `compare` reads."""
    settings, options = split(keywords)
    seed, parts = settings.get("seed") or 0, None
    if out:
        check_folder(Path(out))
    if folds is None:
        if model is None or data is None:
            raise UsageError(
                "Give a model and then the data to score it on, or the data alone with --folds K."
            )
        given = {*settings, *["group"] * bool(group), *["strangers"] * strangers}
        if extra := sorted(given - {"labels", "positive", "seed"}):
            flags = listing(f"--{name.replace('_', '-')}" for name in extra)
            raise UsageError(f"The model is trained already, so {flags} would do nothing without --folds.")
        net = open_model(model)
        annotations, places = load_for(net, data, options)
        columns = item_columns(annotations, names(by, split=False))
        trial = trial_of(net, annotations, settings.get("labels"), settings.get("positive"), places)
    else:
        sources, *others = [source for source in (model, data) if source is not None] or [[]]
        if others or any(map(is_model, sources if isinstance(sources, list) else [sources])):
            raise UsageError(
                "--folds trains models of its own. Give the data alone, with the options of train."
            )
        plan = plan_for(sources, keywords)
        columns = item_columns(plan.data, names(by, split=False))
        with Job() as job:
            trial, parts = cross_validated(plan, folds, group, strangers, job)
    result = replace(evaluation_of(trial, seed, columns, parts), out=Path(out) if out else None)
    if out:
        write_run(trial, result, parts, Path(out))
    return result
