"""The result of `compare`, in plain words and tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

from dissensus.core.errors import listing, plural
from dissensus.core.results import Figure, Result, Table
from dissensus.report.agreement import MOST_LABELS, cell, percent
from dissensus.stats.comparison import Side, Step
from dissensus.stats.intervals import Change


@dataclass(frozen=True)
class Comparison(Result):
    rounds: Sequence[Side]
    changes: Sequence[Step]

    def view(self) -> list[str | Table]:
        parts: list[str | Table] = [self.summary()]
        for step in self.changes:
            parts += [*step_view(step), *filter(None, [step.guidelines])]
        return parts

    def summary(self) -> Table:
        rows = [
            [s.name, s.items, s.questions, *map(percent, (s.average_pairwise, s.average_unanimous, s.row))]
            for s in self.rounds
        ]
        columns = ["Round", "Items", "Questions", "Two answers agree", "All answers agree", "Whole row"]
        return Table("Each round, on the average question and on whole rows", columns, rows)

    def _repr_html_(self) -> str:
        html = super()._repr_html_()
        for diff in filter(None, (step.guidelines for step in self.changes)):
            html = html.replace(f"<p>{escape(diff)}</p>", f"<pre>{escape(diff)}</pre>")
        return html


def step_view(step: Step) -> Iterator[str | Table]:
    rows = []
    for name, q in step.questions.items():
        title = name if q.before == name else f"{name} (was {q.before})"
        rows += [
            _line(title, "alpha", q.alpha),
            _line("", "two agree", q.pairwise),
            _line("", "all agree", q.unanimous),
        ]
    unmatched = step.only_before or step.only_after
    if len(step.questions) != 1 or unmatched:
        rows += [
            _line("Average", "two agree", step.average_pairwise),
            _line("", "all agree", step.average_unanimous),
            _line("Whole row", "all agree", step.row),
        ]
    if step.questions and unmatched:
        rows.append(_line("Row of matched questions", "all agree", step.matched_row))
    columns = ["Question", "Figure", "Before", "After", "Change (95% interval)", "p"]
    yield Table(f"From {step.before} to {step.after}", columns, rows)
    yield (
        f"The change is paired over the {plural(step.shared_items, 'item')} that both have."
        if step.paired
        else f"The two share {plural(step.shared_items, 'item')}, so each is taken on all its own items. "
        "Part of a change may come from the items."
    )
    moved = {name: q.alpha.change.value or 0 for name, q in step.questions.items() if _clear(q.alpha)}
    for word, sign in (("rose", 1), ("fell", -1)):
        if found := [name for name, change in moved.items() if change * sign > 0]:
            yield f"Alpha {word} for {listing(found)}."
    if step.questions and not moved:
        yield "No change in alpha stands out from chance."
    for name, only in ((step.before, step.only_before), (step.after, step.only_after)):
        if only:
            yield f"Only in {name}: {listing(only)}."
    if step.only_before and step.only_after:
        yield "If a question was renamed, --rename OLD=NEW pairs it."
    for name, q in step.questions.items():
        if q.shares_before.keys() != q.shares_after.keys() and len(q.shares_after) <= MOST_LABELS:
            yield f"The options of {name} were {listing(q.shares_before)}, and are now {listing(q.shares_after)}."
    if step.guidelines is not None:
        yield "The guidelines changed:" if step.guidelines else "The guidelines are the same."


def _clear(change: Change) -> bool:
    return change.p is not None and change.p < 0.05


def _line(title: str, figure: str, change: Change) -> list[object]:
    spec = ".3f" if figure == "alpha" else ".1%"
    ends = [cell(Figure(end.value), spec) for end in (change.before, change.after)]
    p = "< 0.001" if change.p is not None and change.p < 0.001 else change.p
    return [title, figure, *ends, cell(change.change, "+" + spec), p]
