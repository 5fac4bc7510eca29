"""What people said of a model's proposals, and what that says of the model."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import polars as pl

from dissensus.core.errors import plural
from dissensus.core.question import fold
from dissensus.core.results import Figure
from dissensus.report.bootstrap import Analysis, Precision, Step, Version
from dissensus.stats.intervals import wilson
from dissensus.stats.selection import BANDS, LEAST_SHARE, trusted_share
from dissensus.workflows.bootstrap import rounds, sheets
from dissensus.workflows.bootstrap.material import Material
from dissensus.workflows.bootstrap.plan import REJECT, Plan
from dissensus.workflows.bootstrap.rows import NO_ROWS, saved

NO_CHECKS = NO_ROWS.with_columns(
    *(pl.lit(None, pl.String).alias(name) for name in ("purpose", "proposed", "outcome")),
    confidence=pl.lit(None, pl.Float64),
    step=0,
)
WRONG = pl.col("outcome").is_in(["corrected", "rejected"])
NARROWING = 0.95  # of the first version's diversity


def checked(home: Path, step: Step, material: Material, plan: Plan) -> pl.DataFrame:
    """What a step asked, with people's `label`, its `basis` and the `outcome`. Sheets and studies are read anew
    on each run, so that a check can be corrected later."""
    folder = home / f"step-{step.number}"
    asked = saved(folder / "asked")
    if material.study:
        said = material.labelled.select("item", "label", "basis", answered=True)
        rows = asked.join(said, on="item", how="left", maintain_order="left")
    else:
        answers = sheets.read_checks(folder, asked, material.question, [*step.reject, *plan.reject])
        rows = asked.with_columns(
            label=pl.Series([answers.get(code) for code in asked["code"]], dtype=pl.String),
            basis=pl.lit("votes"),
            answered=False,
        )
    outcome = (
        pl.when(pl.col("label").is_null())
        .then(pl.when("answered").then(pl.lit("tied")).otherwise(pl.lit("unchecked")))
        .when(plan.rejects())
        .then(pl.lit("rejected"))
        .when(pl.col("label") == pl.col("proposed"))
        .then(pl.lit("confirmed"))
        .otherwise(pl.lit("corrected"))
    )
    return rows.with_columns(outcome=outcome, step=step.number).drop("answered")


def analyse(home: Path, step: Step, rows: pl.DataFrame, material: Material, plan: Plan) -> Analysis:
    """Precision comes from the blind sample alone, since it is random and nobody saw what the model said."""
    judged = rows.filter(WRONG | (pl.col("outcome") == "confirmed"))
    precision, shares = [], {}
    for label in step.thresholds:
        sample = judged.filter(purpose="blind", proposed=label)
        cells = [_precision(label, band, sample.filter(band=band)) for band in BANDS]
        precision += [*cells, _precision(label, "all", sample)]
        if share := trusted_share([cell.precision.value for cell in cells], plan.precision):
            shares[label] = share
    errors, folder = rows.filter(WRONG), home / f"step-{step.number}"
    if errors.height and not any(folder.glob("errors*")):
        sheets.write_errors(errors, material.fields, folder / f"errors.{plan.sheet}")
    tagged, causes = (
        sheets.read_categories(folder, rows),
        rounds.causes(material.study) if material.study else {},
    )
    categories = Counter(
        category
        for code, item in errors.select("code", "item").iter_rows()
        for category in {*map(fold, [*tagged.get(code, ()), *causes.get(item, ())])} - {""} or ["untagged"]
    )
    return Analysis(
        step.number,
        outcomes={purpose: _counts(rows.filter(purpose=purpose)["outcome"]) for purpose in step.asked},
        precision=precision,
        shares=shares,
        rejections=_counts(rows.filter(outcome="rejected")["label"].str.strip_prefix(REJECT)),
        categories=dict(sorted(categories.items(), key=lambda entry: (-entry[1], entry[0]))),
    )


def _counts(values: pl.Series) -> dict[str, int]:
    return dict(sorted(Counter(values).items()))


def _precision(label: str, band: str, rows: pl.DataFrame) -> Precision:
    right = rows.filter(outcome="confirmed").height
    figure = wilson(right / rows.height, rows.height) if rows.height else Figure.undefined("none was checked")
    confidence = rows["confidence"].sort().to_list() or [None]
    return Precision(label, band, confidence[0], confidence[-1], rows.height, right, figure)


def warnings(
    versions: Sequence[Version], steps: Sequence[Step], analyses: Sequence[Analysis], plan: Plan
) -> Iterator[str]:
    """Signs that the model is confirming its own errors."""
    for analysis, before, after in zip(analyses, versions, versions[1:], strict=False):
        weak = [label for label, share in analysis.shares.items() if share == LEAST_SHARE]
        for cell in (cell for cell in analysis.precision if cell.label in weak and cell.band == BANDS[0]):
            yield (
                f'Step {analysis.step}: even where the model was surest of "{cell.label}", it was right in only '
                f"{cell.right} of {cell.checked} blind checks. Do not accept that label unchecked."
            )
        added = after.sources.get("model", 0) - before.sources.get("model", 0)
        if added > 0 and (weak or len(analysis.shares) < len(steps[analysis.step - 1].thresholds)):
            yield (
                f"Step {analysis.step}: the model learned from {plural(added, 'label')} of its own, with no blind "
                f"sample to show that they reach a precision of {plan.precision:.0%}."
            )
    for (before, was), (after, now) in pairwise(zip(versions, steps, strict=False)):
        if now.confidence > was.confidence and (gain(before, after, plan) or 0) < 0:
            yield f"Version {after.number} is surer of the pool than the one before, and scores lower on validation."
    first = next(version for version in versions if version.encoder == versions[-1].encoder)
    if versions[-1].diversity < NARROWING * first.diversity:
        yield "The data set is less diverse than it began: the model may be choosing more of what it knows."


def gain(before: Version, after: Version, plan: Plan) -> float | None:
    old, new = (score(version.validation, plan) for version in (before, after))
    return None if old is None or new is None else new - old


def score(scores: Mapping[str, Figure], plan: Plan) -> float | None:
    return scores[plan.metric].value if scores else None
