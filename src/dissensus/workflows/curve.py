"""The learning curve: one recipe on more and more of the data."""

from pathlib import Path
from typing import Unpack

import numpy as np

from dissensus.core.errors import DataError, note, plural
from dissensus.files.output import new_file
from dissensus.models.checkpoints import Job
from dissensus.report.curve import FLAT, RISING, UNCLEAR, Curve, Point, curve_page
from dissensus.stats.scoring import figure, lower_is_better
from dissensus.workflows.answered import page_path
from dissensus.workflows.holdout import Holdout
from dissensus.workflows.load import Data
from dissensus.workflows.recipe import Keywords, plan_for

_LITTLE = 0.02  # a gain from doubling the data that is not worth the labelling


def curve(
    data: Data,
    out: str | Path | None = None,
    *,
    metric: str | None = None,
    group: str | None = None,
    **keywords: Unpack[Keywords],
) -> Curve:
    """Hold out a fifth of the items, and learn from an eighth, a quarter, half and all of the rest."""
    path = page_path(out)
    holdout = Holdout.of(plan_for(data, keywords), metric, group)
    draws = {}
    with Job() as job:
        for eighths in (1, 2, 4, 8):
            if holdout.teaches(eighths):
                items = int(np.count_nonzero(holdout.taught(eighths)))
                note(f"Learning from {plural(items, 'item')}.")
                trial = holdout.trial(holdout.plan.recipe, eighths, job)
                draws[items] = trial.draws(holdout.plan.recipe.seed)[holdout.metric]
    if len(draws) < 2:
        raise DataError("The data is too small for a curve: half of it does not hold two labels.")
    *smaller, whole = draws.values()
    sign = -1 if lower_is_better(holdout.metric) else 1
    gain, longer = (figure(sign * (whole - less), holdout.metric) for less in (smaller[-1], smaller[-2:][0]))
    rising = (gain.low or 0) > 0 or ((gain.value or 0) >= _LITTLE and (longer.low or 0) > 0)
    finding = RISING if rising else FLAT if gain.high is not None and gain.high < _LITTLE else UNCLEAR
    points = [Point(items, figure(values, holdout.metric)) for items, values in draws.items()]
    result = Curve(holdout.metric, len(trial.passages), points, gain, finding, path)
    if path:
        with new_file(path) as draft:
            draft.write_text(curve_page(result), encoding="utf-8")
    return result
