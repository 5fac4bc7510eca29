"""Results as sections of words, charts and tables, for the offline report and for the lead's pages."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape

from dissensus.core.annotations import ONLY_ROUND, Annotations
from dissensus.core.errors import clip, listing
from dissensus.core.results import Table
from dissensus.report import charts
from dissensus.report.agreement import MOST_LABELS, NAMES, Agreement, group_tables, percent, usual_labels
from dissensus.report.audit import Audit
from dissensus.report.comparison import Comparison, step_view
from dissensus.report.diagnose import Diagnosis
from dissensus.report.overview import overview, question_table
from dissensus.report.page import Folded, Html, Part, Section
from dissensus.report.wording import shares
from dissensus.stats.counts import counts_of
from dissensus.stats.groups import Group
from dissensus.stats.pairs import MOST, coincidences


def data_section(data: Annotations, agreement: Agreement) -> Section:
    each = {
        name: charts.bars(
            f"Share of answers: {name}", {label: q.shares[label] for label in usual_labels(q.shares)}
        )
        for name, q in agreement.questions.items()
        if q.answers
    }
    return Section(
        "The data", [agreement.size(), overview(data), question_table(data), *_by_question(each, "Answers")]
    )


def agreement_section(agreement: Agreement, diagnosis: Diagnosis | None = None) -> Section:
    """With a diagnosis, the heat map keeps each camp together."""
    alphas = {name: q.alpha for name, q in agreement.parts()}
    pairs = [pair for pair in agreement.pairs or () if pair.items >= 5] or agreement.pairs or ()
    grid = {ends: pair.average for pair in pairs for ends in (pair.annotators, pair.annotators[::-1])}
    camps = next((q.camps for q in diagnosis.questions.values() if q.camps), []) if diagnosis else []
    places = {name: place for place, camp in enumerate(camps) for name in camp}
    people = sorted({name for name, _ in grid}, key=lambda name: (places.get(name, len(camps)), name))
    scope = " on the average question" * (len(agreement.questions) > 1)
    scope += f", among the {MOST} with most answers" * (agreement.annotators > MOST)
    folds = {
        "Every coefficient": agreement.coefficient_tables(),
        "Each pair of annotators": agreement.pair_tables(),
        "Each annotator against the others": agreement.annotator_tables(),
    }
    return Section(
        "Agreement",
        [
            *agreement.words(),
            *charts.intervals(
                "Alpha, with its 95% interval", "dashes: chance, 0.667 and 0.8", alphas, (0, 0.667, 0.8)
            ),
            agreement.summary(),
            *charts.heat_map(f"Raw agreement of each pair{scope}, in percent", grid, people),
            *(Folded(title, found) for title, tables in folds.items() if (found := list(tables))),
        ],
    )


def groups_section(data: Annotations, splits: Sequence[Sequence[Group]], lead: Sequence[str] = ()) -> Section:
    """Each split holds the groups of one column, or of several crossed."""
    each: dict[str, list[Part]] = {}
    for groups in splits:
        for name in dict.fromkeys(group.question for group in groups):
            own = [group for group in groups if group.question == name]
            if len(own) < 2:
                continue
            labels = usual_labels(*(group.shares for group in own))
            grid = {
                (", ".join(group.values), label): group.shares.get(label, 0)
                for group in own[:60]
                for label in labels
            }
            title = f"Answers by {listing(own[0].group)}: {name}"
            parts_of_one = data.questions[name].kind in ("choice", "scale") and len(labels) <= len(
                charts.COLOURS
            )
            chart = (
                charts.stacked(title, grid) if parts_of_one else charts.heat_map(f"{title}, in percent", grid)
            )
            each.setdefault(name, []).extend([*chart, Folded("As a table", list(group_tables(own)))])
    return Section("Answers by group", [*lead, *_by_question(each, "Groups")])


def audit_section(audit: Audit) -> Section:
    rows = [[a.annotator, ", ".join([a.finding, *a.flags]), a.items, a.evidence] for a in audit.annotators]
    everyone = Table("Findings on every annotator", ["Annotator", "Finding", "Items", "Evidence"], rows)
    rest = [Folded("Every annotator", [everyone])] if len(rows) > MOST else []
    return Section("Annotators and suspect labels", [*_for_readers(audit.view()), *rest])


def diagnosis_section(data: Annotations, diagnosis: Diagnosis) -> Section:
    each: dict[str, list[Part]] = {}
    for name, causes in diagnosis.questions.items():
        opening, *rest = Diagnosis({name: causes}, [ONLY_ROUND]).view()
        parts = each[name] = [opening]
        if len(causes.coordinates) > 2 and causes.disagreement:
            camps = {who: f"camp {place}" for place, camp in enumerate(causes.camps, 1) for who in camp}
            kinds = {who: camps.get(who, "no camp") for who in causes.coordinates}
            title = f"Map of annotators, with those who disagree far apart: {name}"
            parts += charts.scatter(title, causes.coordinates, kinds)
        if (question := data.questions[name]).kind in ("choice", "scale") and causes.disagreement:
            grid = coincidences(counts_of(data, question), MOST_LABELS)
            axes = ("one says", "another says")
            parts += charts.heat_map(f"Confusions, in percent of each row: {name}", grid, axes=axes)
        parts += _for_readers(rest)
    return Section("Why people disagree", list(_by_question(each, "Causes")))


def disputes_section(diagnosis: Diagnosis) -> Section:
    each: dict[str, list[Part]] = {}
    for name, causes in diagnosis.questions.items():
        texts = any(dispute.text for dispute in causes.disputed)
        rows = [
            [
                d.item,
                *[clip(" ".join(d.text.split()), 400)] * texts,
                d.answers,
                shares(d.rates),
                percent(d.disagreement),
            ]
            for d in causes.disputed[:10]
        ]
        columns = ["Item", *["Text"] * texts, "Answers", "Labels", "Disagreement"]
        each[name] = [Table(f"Most disputed: {name}", columns, rows)] if rows else []
    return Section("The most disputed items", list(_by_question(each, "Items")))


def comparison_section(comparison: Comparison) -> Section:
    figures = {"average_pairwise": NAMES["pairwise"], "average_unanimous": NAMES["unanimous"]}
    figures |= {"row": "Whole row"} if any(side.questions > 1 for side in comparison.rounds) else {}
    grid = {
        (title, side.name): value
        for key, title in figures.items()
        for side in comparison.rounds
        if (value := getattr(side, key)) is not None
    }
    parts: list[Part] = [*charts.lines("Raw agreement in each round", grid), comparison.summary()]
    for step in comparison.changes:
        changes = {name: q.alpha.change for name, q in step.questions.items()}
        parts += charts.intervals(
            f"Change in alpha from {step.before} to {step.after}", "with 95% intervals", changes
        )
        parts += _for_readers(step_view(step))
        parts += [Html(f"<pre>{escape(step.guidelines)}</pre>")] if step.guidelines else []
    return Section("Change across rounds", parts)


def _for_readers(parts: Iterable[str | Table]) -> list[Part]:
    """A result's view without its advice on commands, which a page's reader cannot run."""
    return [
        part for part in parts if not (isinstance(part, str) and ("--json" in part or "--rename" in part))
    ]


def _by_question(each: Mapping[str, Sequence[Part]], noun: str) -> Iterator[Part]:
    """Of many questions, only the first lies open."""
    each = {name: parts for name, parts in each.items() if parts}
    for place, (name, parts) in enumerate(each.items()):
        yield from parts if place == 0 or len(each) <= 2 else [Folded(f"{noun}: {name}", parts)]
