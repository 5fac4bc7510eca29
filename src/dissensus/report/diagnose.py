"""The result of `diagnose`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from dissensus.core.errors import clip, listing, plural
from dissensus.core.results import Result, Table
from dissensus.report.wording import percent, rounds_used, shares
from dissensus.stats.diagnosis.attributes import Attribute
from dissensus.stats.diagnosis.disputes import Confusion, Dispute
from dissensus.stats.diagnosis.self_review import SelfReview
from dissensus.stats.diagnosis.stability import Stability

_SHOWN = 5


@dataclass(frozen=True)
class Causes:
    """Why people disagree on one question."""

    disagreement: float | None  # between two answers to an item, from 0 to 1
    camps: list[list[str]]  # the largest first
    no_camps_because: str | None
    camp_rates: list[dict[str, float]]
    attributes: dict[str, Attribute]
    stability: Stability | None
    self_review: SelfReview | None
    confusions: list[Confusion]
    splits_camps: list[Dispute]
    splits_everyone: list[Dispute]
    disputed: list[Dispute] = field(repr=False)  # of both kinds, the most disputed first
    coordinates: dict[str, tuple[float, float]] = field(repr=False)  # a map of the annotators

    def parts(self) -> Iterator[str | Table]:
        if self.camps:
            rows = zip(range(1, len(self.camps) + 1), self.camps, self.camp_rates, strict=True)
            yield Table(
                "Camps, found from the answers alone",
                ["camp", "people", "annotators", "answers"],
                [[place, len(camp), listing(camp), shares(rates)] for place, camp, rates in rows],
            )
        else:
            yield f"No camps: {self.no_camps_because}."
        if stable := self.stability:
            yield (
                f"{1 - stable.unstable:.0%} of the disagreement is stable between people: {stable.camps:.0%} "
                f"between camps and {stable.leanings:.0%} from leaning towards certain labels. "
                f"The other {stable.unstable:.0%} follows no person."
            )
        if self.self_review:
            yield _self_review(self.self_review)
        if self.attributes:
            yield Table(
                "Profiles: agreement within and across groups",
                ["attribute", "people", "within", "across", "explains", "corrected p", "finding"],
                [
                    [
                        name,
                        sum(group.people for group in found.groups.values()),
                        *map(percent, (found.within, found.across, found.explains)),
                        found.p,
                        found.finding,
                    ]
                    for name, found in self.attributes.items()
                ],
            )
        if len(self.confusions) > 1:
            confused = [[" / ".join(c.labels), c.pairs, percent(c.share)] for c in self.confusions[:_SHOWN]]
            yield Table("Labels most often confused", ["labels", "pairs of answers", "share"], confused)
        for title, disputes in (("the camps", self.splits_camps), ("everyone", self.splits_everyone)):
            if disputes:
                yield _disputes(f"Items that split {title}", disputes[:_SHOWN], by_camp=title == "the camps")


@dataclass(frozen=True)
class Diagnosis(Result):
    questions: dict[str, Causes]
    rounds: list[str]

    def view(self) -> list[str | Table]:
        parts: list[str | Table] = [*rounds_used(self.rounds)]
        for name, causes in self.questions.items():
            if causes.disagreement is None:
                parts.append(
                    f'Question "{name}": no item has two answers, so there is no disagreement to explain.'
                )
            elif causes.disagreement or causes.self_review:
                parts.append(
                    f'Question "{name}": two answers to an item disagree by {causes.disagreement:.0%}.'
                )
                parts += causes.parts()
            else:
                parts.append(f'Question "{name}": everyone agrees.')
        return parts


def _self_review(seen: SelfReview) -> str:
    said = (
        f"Self-review changed {seen.changed:,} of {plural(seen.answers, 'answer')} and withdrew "
        f"{seen.withdrawn:,} of {plural(seen.labels, 'label')}. "
        f"In {plural(seen.abandoned, 'case')}, nobody was left giving that label to the item."
    )
    if seen.slips is None:
        return said
    return (
        f"{said} Slips were {seen.slips:.0%} of the first disagreement. On {seen.still_disputed:,} of "
        f"{plural(seen.disputed, 'disputed item')} the difference is real: it outlasted the review."
    )


def _disputes(title: str, disputes: Sequence[Dispute], by_camp: bool) -> Table:
    texts = any(dispute.text for dispute in disputes)
    groups = [f"camp {place + 1}" for place in range(len(disputes[0].by_camp))] if by_camp else ["answers"]
    rows = [
        [
            d.item,
            *[clip(" ".join(d.text.split()), 80)] * texts,
            *map(shares, d.by_camp if by_camp else [d.rates]),
        ]
        for d in disputes
    ]
    return Table(title, ["item", *["text"] * texts, *groups], rows)
