"""The page of a bootstrap: its course across the steps, and each step's errors."""

from dissensus.report.bootstrap import METRICS, Bootstrap, proposed
from dissensus.report.charts import trends
from dissensus.report.page import Section, page

NO_WARNING = "There is no sign so far that the model is confirming its own errors."


def bootstrap_page(result: Bootstrap) -> str:
    versions, metric = result.versions, result.metric
    panels = {
        f"Score ({METRICS[metric]})": {
            part: [scores[metric].value for version in versions if (scores := getattr(version, part))]
            for part in ("validation", "test")
        },
        "Size (items)": {"data set": [version.size for version in versions]},
        "Diversity": {"data set": [version.diversity for version in versions]},
    }
    chart = trends("Score, size and diversity", "Version", panels)
    sections = [Section("Across the steps", [*chart, result.table()])]
    if result.warnings:
        sections.insert(0, Section("The model may be confirming its own errors", result.warnings))
    analyses = {analysis.step: analysis.view() for analysis in result.analyses}
    for step in reversed(result.steps):
        parts = [*proposed(step), *analyses.get(step.number, ["Its checks have not been taken in yet."])]
        sections.append(Section(f"Step {step.number}", parts))
    lead = [f"Stopped: {result.stopped}."] * bool(result.stopped)
    lead += [NO_WARNING] * bool(analyses and not result.warnings)
    return page(f"Bootstrapping “{result.question}”", sections, lead)
