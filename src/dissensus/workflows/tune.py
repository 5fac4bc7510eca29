"""A search for a better recipe, with Optuna."""

import hashlib
import json
import math
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState, create_trial

from dissensus.core.errors import DataError, UsageError, note, plural
from dissensus.core.results import Result, Table
from dissensus.files.output import cache_folder, check_folder, new_file
from dissensus.models.checkpoints import Job, OutOfTime
from dissensus.models.fit import BrokeDown
from dissensus.report.evaluation import score_name
from dissensus.stats.scoring import lower_is_better
from dissensus.workflows.holdout import Holdout
from dissensus.workflows.load import Data
from dissensus.workflows.recipe import Keywords, plan_for, split
from dissensus.workflows.train import train_plan

SEARCHED = ("rate", "epochs", "batch")
_QUARTER = 2  # in eighths of the data: what a trial learns from before it is pruned or goes on


@dataclass(frozen=True)
class Tried:
    settings: dict[str, Any]
    early: float | None  # its score after learning from a quarter of the data
    score: float | None  # None if it was pruned


@dataclass(frozen=True)
class Tuning(Result):
    metric: str
    best: dict[str, Any]
    score: float | None
    trials: list[Tried]  # the first has the default recipe
    resumed: int
    model: Path | None

    def view(self) -> list[str | Table]:
        rows = [
            (
                number,
                *(f"{value:g}" for value in tried.settings.values()),
                "pruned" if tried.score is None else tried.score,
            )
            for number, tried in enumerate(self.trials, 1)
        ]
        flags = " ".join(f"--{name} {value:g}" for name, value in self.best.items())
        return [
            Table("Trials", ["Trial", *self.best, score_name(self.metric)], rows),
            f"The best is {flags}. Its score chose it, so it leans high: report a score on other items.",
            *(
                [f"The model in {self.model} learned from all the data with those settings."]
                * bool(self.model)
            ),
        ]


def tune(
    data: Data,
    out: str | Path | None = None,
    *,
    minutes: float = 30,
    trials: int = 20,
    metric: str | None = None,
    group: str | None = None,
    **keywords: Unpack[Keywords],
) -> Tuning:
    """Search the rate, epochs and batch, other than those given, on a held-out fifth of the items. A repeated call
    goes on from the trials that are done. `out` is a folder for a model of all the data by the best recipe."""
    searched = [name for name in SEARCHED if name not in split(keywords)[0]]
    if not (minutes > 0 and trials > 0 and searched):
        raise UsageError(
            "Give --minutes and --trials above 0, and leave one of --rate, --epochs and --batch open."
        )
    deadline = time.monotonic() + 60 * minutes
    if out:
        check_folder(Path(out))
    holdout = Holdout.of(plan_for(data, keywords), metric, group)
    journal = _journal(holdout, searched)
    done = [Tried(**row) for row in json.loads(journal.read_bytes())][:trials] if journal.is_file() else []
    if resumed := len(done):
        note(f"Going on after {plural(resumed, 'trial')} of an earlier search.")
    try:
        while len(done) < trials and (not done or time.monotonic() < deadline):
            with Job(deadline if done else math.inf) as job:  # without the default, there is nothing to beat
                done.append(_tried(holdout, done, searched, job))
            _keep(done, journal)
            note(f"Trial {len(done)}: {'pruned' if done[-1].score is None else f'{done[-1].score:.3f}'}.")
    except OutOfTime:
        note("The time is up. The same command goes on from here.")
    sign = -1 if lower_is_better(holdout.metric) else 1
    best = max(done, key=lambda tried: -math.inf if tried.score is None else sign * tried.score)
    if out:
        train_plan(replace(holdout.plan, recipe=replace(holdout.plan.recipe, **best.settings)), Path(out))
    return Tuning(holdout.metric, best.settings, best.score, done, resumed, Path(out) if out else None)


def _tried(holdout: Holdout, done: list[Tried], searched: list[str], job: Job) -> Tried:
    def score(settings: dict[str, Any], eighths: int) -> tuple[float | None, dict[str, Any]]:
        if not holdout.teaches(eighths):
            return None, settings
        try:
            trial = holdout.trial(replace(holdout.plan.recipe, **settings), eighths, job)
        except BrokeDown:
            if not done:
                raise
            return None, settings
        value = trial.values()[holdout.metric]
        return value if math.isfinite(value) else None, {
            name: getattr(trial.recipe, name) for name in searched
        }

    if not done:
        whole, settings = score({}, 8)
        if whole is None:
            raise DataError(
                f"{holdout.metric} is undefined on the held-out items. Label more, or choose a --metric."
            )
        return Tried(settings, score(settings, _QUARTER)[0], whole)
    trial = _study(holdout, done).ask(_space(done[0].settings))
    settings = trial.params
    early = score(settings, _QUARTER)[0]
    if early is not None:
        trial.report(early, 0)
    return Tried(settings, early, None if trial.should_prune() else score(settings, 8)[0])


def _space(default: dict[str, Any]) -> dict[str, BaseDistribution]:
    space: dict[str, BaseDistribution] = {
        "rate": FloatDistribution(default.get("rate", 1) / 10, default.get("rate", 1) * 10, log=True),
        "epochs": IntDistribution(1, 2 * default.get("epochs", 1)),
        "batch": CategoricalDistribution([8, 16, 32]),
    }
    return {name: space[name] for name in default}


def _study(holdout: Holdout, done: list[Tried]) -> optuna.Study:
    """Made anew for each trial, so that a resumed search takes the same course as an unbroken one."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(
        direction="minimize" if lower_is_better(holdout.metric) else "maximize",
        sampler=optuna.samplers.TPESampler(
            n_startup_trials=5, seed=(holdout.plan.recipe.seed + len(done)) % 2**32
        ),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=2),
    )
    for tried in done:
        state = TrialState.PRUNED if tried.score is None else TrialState.COMPLETE
        early = {} if tried.early is None else {0: tried.early}
        space = _space(done[0].settings)
        study.add_trial(
            create_trial(
                state=state,
                value=tried.score,
                params=tried.settings,
                distributions=space,
                intermediate_values=early,
            )
        )
    return study


def _journal(holdout: Holdout, searched: list[str]) -> Path:
    plan = holdout.plan
    frames = (plan.data.items, plan.data.answers, plan.data.verdicts, plan.data.annotators)
    rows = [sorted(map(repr, frame.iter_rows())) for frame in frames]
    key = (rows, plan.data.questions, plan.recipe, plan.labels, plan.positives, holdout.metric, searched)
    digest = hashlib.sha256(repr(key).encode() + holdout.parts.tobytes()).hexdigest()[:32]
    return cache_folder() / "tuning" / f"{digest}.json"


def _keep(done: list[Tried], journal: Path) -> None:
    with new_file(journal) as draft:
        draft.write_text(json.dumps([*map(asdict, done)]), encoding="utf-8")
