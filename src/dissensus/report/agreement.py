"""The result of `agree`, in plain words and tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from dissensus.core.errors import listing, plural
from dissensus.core.question import number
from dissensus.core.results import Figure, Result, Table
from dissensus.stats.agreement import QuestionAgreement
from dissensus.stats.groups import Group
from dissensus.stats.pairs import MOST, Pair

NAMES = {
    "pairwise": "Two answers agree",
    "unanimous": "All answers agree",
    "alpha": "Krippendorff's alpha",
    "alpha_masi": "Alpha, MASI",
    "alpha_jaccard": "Alpha, Jaccard",
    "boundary_f1": "Same boundaries (F1)",
    "overlap_f1": "Same characters (F1)",
    "label_alpha": "Alpha on labels alone",
    "fleiss_kappa": "Fleiss' kappa",
    "cohen_kappa": "Cohen's kappa",
    "scott_pi": "Scott's pi",
    "ac1": "Gwet's AC1",
    "weighted_kappa_linear": "Weighted kappa, linear",
    "weighted_kappa_quadratic": "Weighted kappa, quadratic",
    "fleiss_kappa_linear": "Fleiss' kappa, linear",
    "fleiss_kappa_quadratic": "Fleiss' kappa, quadratic",
    "ac2_linear": "Gwet's AC2, linear",
    "ac2_quadratic": "Gwet's AC2, quadratic",
}
_SHARES = ("pairwise", "unanimous")
MOST_LABELS = 24  # in one table or chart


@dataclass(frozen=True)
class Agreement(Result):
    items: int
    annotators: int
    answers: int
    rounds: Sequence[str]
    row: Figure
    average_pairwise: Figure
    average_unanimous: Figure
    questions: Mapping[str, QuestionAgreement]
    pairs: Sequence[Pair] | None = None
    groups: Sequence[Group] | None = None
    several_rounds: bool = field(default=False, repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Figures that were not asked for, or that a question's kind does not have, are left out."""

        def lean(part: dict[str, Any]) -> dict[str, Any]:
            for inner in (*(part.get("tiers") or ()), part.get("without_forced")):
                if inner:
                    lean(inner)
            for key in [key for key, value in part.items() if value is None]:
                del part[key]
            return part

        whole = lean(super().to_dict())
        return whole | {"questions": {name: lean(part) for name, part in whole["questions"].items()}}

    def view(self) -> list[str | Table]:
        parts: list[str | Table] = [self.size(), self.summary(), *self.words()]
        if self.pairs is None:
            parts.append("Brackets hold 95% intervals. --detail adds every coefficient, pair and annotator.")
        else:
            parts += [*self.coefficient_tables(), *self.pair_tables(), *self.annotator_tables()]
        return [*parts, *group_tables(self.groups or ())]

    def size(self) -> str:
        people = (
            plural(self.annotators, "annotator")
            if self.annotators or not self.answers
            else "unnamed annotators"
        )
        rounds = f" from round{'s' * (len(self.rounds) > 1)} {listing(self.rounds)}" * self.several_rounds
        return f"{plural(self.answers, 'answer')} by {people} on {plural(self.items, 'item')}{rounds}."

    def summary(self) -> Table:
        rows = [
            [name, q.level, cell(q.alpha), percent(q.pairwise), percent(q.unanimous)]
            for name, q in self.parts()
        ]
        return Table("Agreement", ["Question", "Level", "Alpha", NAMES["pairwise"], NAMES["unanimous"]], rows)

    def words(self) -> list[str]:
        lines = [f"{name}: {' '.join(_reading(q))}" for name, q in self.questions.items()]
        if len(self.questions) > 1 and self.row.value is not None:
            lines.append(
                f"All agree on the average question for {self.average_unanimous:.1%} of items, "
                f"and on the whole row of questions for {self.row:.1%}."
            )
        return lines

    def coefficient_tables(self) -> Iterator[Table]:
        for name, q in self.parts():
            rows = [
                [_title(key, q), percent(figure) if key in _SHARES else figure, q.standard_errors.get(key)]
                for key in NAMES
                if (figure := getattr(q, key))
                and (figure.value is not None or q.level != "spans" or "alpha" in key)
            ]
            yield Table(
                f"Coefficients: {name}", ["Coefficient", "Value (95% interval)", "Standard error"], rows
            )

    def pair_tables(self) -> Iterator[Table]:
        if not self.pairs:
            return
        several, paired = len(self.questions) > 1, max(q.paired_items for q in self.questions.values())

        def line(who: str, items: int, each: Sequence[float | None], *overall: float | None) -> list[object]:
            return [who, items, *map(percent, [*each, *overall * several])]

        rows = [
            line(
                " and ".join(p.annotators),
                p.items,
                [p.agreement.get(q) for q in self.questions],
                p.average,
                p.row,
            )
            + [p.cohen_kappa[q] for q in self.questions if not several]
            for p in self.pairs
        ]
        everyone = [q.unanimous.value for q in self.questions.values()]
        rows.append(
            line("All", paired, everyone, self.average_unanimous.value, self.row.value)
            + [None] * (not several)
        )
        title = "Raw agreement of each pair" + f", among the {MOST} with most answers" * (
            self.annotators > MOST
        )
        last = ["Average", "Whole row"] if several else [NAMES["cohen_kappa"]]
        yield Table(title, ["Annotators", "Items", *self.questions, *last], rows)

    def annotator_tables(self) -> Iterator[Table]:
        for name, q in self.questions.items():
            if q.each_annotator and q.ceiling and q.ceiling.accuracy.value is not None:
                rows = [
                    [s.annotator, s.answers, s.compared, percent(s.accuracy), s.macro_f1]
                    for s in q.each_annotator
                ]
                compared = q.answers - (q.items - q.paired_items) - q.ceiling.ties
                rows.append(["All", q.answers, compared, percent(q.ceiling.accuracy), q.ceiling.macro_f1])
                columns = ["Annotator", "Answers", "Compared", "Accuracy", "Macro-F1"]
                yield Table(f"Against the majority of the others: {name}", columns, rows)

    def parts(self) -> Iterator[tuple[str, QuestionAgreement]]:
        for name, q in self.questions.items():
            yield name, q
            yield from ((f"{name}, tier {tier}", cut) for tier, cut in enumerate(q.tiers or (), 1))
            if q.without_forced:
                yield f"{name}, without forced answers", q.without_forced


def group_tables(groups: Sequence[Group]) -> Iterator[Table]:
    """For each question, the answers' distribution and the agreement in each group."""
    for name in dict.fromkeys(group.question for group in groups):
        own = [group for group in groups if group.question == name]
        shown = usual_labels(*(group.shares for group in own))
        rows = [
            [*g.values, g.items, g.answers]
            + [percent(g.shares.get(label, 0)) for label in shown]
            + [cell(g.alpha)]
            for g in own
        ]
        title = f"Answers by {listing(own[0].group)}: {name}" + ", its most used labels" * (
            len(shown) == MOST_LABELS
        )
        yield Table(title, [*own[0].group, "Items", "Answers", *shown, "Alpha"], rows)


def usual_labels(*shares: Mapping[str, float]) -> list[str]:
    """The labels that are used most, as many as a table can hold, in their own order."""
    totals: dict[str, float] = defaultdict(float)
    for label, share in chain.from_iterable(part.items() for part in shares):
        totals[label] += share
    usual = set(sorted(totals, key=lambda label: -totals[label])[:MOST_LABELS])
    return [label for label in totals if label in usual]


@dataclass(frozen=True)
class Cell(Figure):
    """A figure that knows how to show itself in a table, and stays a number for a CSV file."""

    spec: str = ".3f"

    def __format__(self, spec: str) -> str:
        return "undefined" if self.value is None else super().__format__(spec or self.spec)


def cell(figure: Figure | float | None, spec: str = ".3f") -> Cell | None:
    if isinstance(figure, Figure):
        return Cell(figure.value, figure.low, figure.high, figure.reason, spec)
    return None if figure is None else Cell(figure, spec=spec)


def percent(share: Figure | float | None) -> Cell | None:
    return cell(share, ".1%")


def _title(key: str, q: QuestionAgreement) -> str:
    if key == "cohen_kappa" and q.annotators > 2:
        return "Cohen's kappa, in Conger's form"
    return (
        f"{NAMES[key]}, {'by character' if q.level == 'spans' else q.level}" if key == "alpha" else NAMES[key]
    )


def _reading(q: QuestionAgreement) -> Iterator[str]:
    """What the figures mean, by Krippendorff's marks of 0.667 and 0.8."""
    value, low, high = q.alpha.value, q.alpha.low, q.alpha.high
    if value is None or low is None or high is None:
        yield f"alpha is undefined, because {q.alpha.reason}."
    else:
        grade, floor, top = next(mark for mark in _GRADES if value >= mark[1])
        yield grade + (", but there are too few items to be sure." if low < floor or high > top else ".")
        label, share = max(q.shares.items(), key=lambda pair: pair[1], default=("", 0))
        if q.level not in ("set", "spans") and share >= 0.75 and value < 0.667 <= (q.pairwise.value or 0):
            yield (
                f'The labels are skewed: {share:.0%} of answers are "{label}", so chance alone gives high raw '
                f"agreement, and alpha turns on the rare labels. Gwet's AC1 is {q.ac1}."
            )
    if q.boundary_f1 and q.overlap_f1 and q.label_alpha and q.boundary_f1.value is not None:
        yield (
            f"Apart from labels, F1 is {q.boundary_f1} for exact boundaries and {q.overlap_f1} for characters. "
            f"Apart from boundaries, alpha on the labels is {q.label_alpha}."
        )
    if q.ceiling and q.ceiling.accuracy.value is not None and q.level not in ("interval", "ratio"):
        ties = f" ({plural(q.ceiling.ties, 'tie')} left out)" if q.ceiling.ties else ""
        yield f"An answer matches the majority of the others {q.ceiling.accuracy.value:.0%} of the time{ties}."
    if q.level == "nominal" and len(q.shares) > 2 and all(number(label) is not None for label in q.shares):
        yield "If the numbers form a scale, --level ordinal or interval credits near misses."


_GRADES = (
    ("agreement is high enough to rely on (alpha 0.8 or more)", 0.8, 1),
    ("agreement is enough for tentative conclusions (alpha 0.667 to 0.8)", 0.667, 1),
    ("agreement is above chance, and low (alpha under 0.667)", 1e-9, 0.667),
    ("agreement is no better than chance", -float("inf"), 0.667),
)
