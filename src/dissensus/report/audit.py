"""The result of `audit`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from dissensus.core.errors import clip, listing, plural
from dissensus.core.results import Figure, Result, Table
from dissensus.report.wording import rounds_used, shares
from dissensus.stats.audit.findings import CARELESS, CONSTANT, DIFFERENT, OK, TOO_FEW, Annotator
from dissensus.stats.audit.review import Review

_ORDER = (CARELESS, CONSTANT, DIFFERENT, OK, TOO_FEW)
_MOST_PEOPLE, _MOST_SUSPECTS = 30, 10


@dataclass(frozen=True)
class Suspect:
    item: str
    text: str
    question: str
    label: str
    votes: int
    answers: int
    annotators: list[str]
    doubt: float


@dataclass(frozen=True)
class Effect:
    """What leaving some annotators out would do to one question."""

    alpha_before: Figure
    alpha_after: Figure
    labels_changed: int  # items with another majority, or a tie made or broken
    items_lost: int  # left with no answer


@dataclass(frozen=True)
class QueueCheck:
    """The queue from first answers alone, against the labels that self-review then abandoned."""

    labels: int
    abandoned: int
    average_precision: float
    by_count_alone: float  # that of a queue in order of the number of votes


@dataclass(frozen=True)
class Audit(Result):
    annotators: list[Annotator]
    suspects: list[Suspect]  # the head of the queue
    review: dict[str, Review]  # majorities against reviewers' verdicts
    error_rate: dict[str, Review]  # majorities against a checked random sample
    queue_check: dict[str, QueueCheck]
    dropped: list[str]
    without_dropped: dict[str, Effect]
    rounds: list[str]
    out: Path | None
    queue: pl.DataFrame = field(repr=False)  # every suspect label, the most doubtful first
    sample: pl.DataFrame | None = field(repr=False)

    def view(self) -> list[str | Table]:
        parts = [*rounds_used(self.rounds), *self._people(), *self._dropping(), *self._labels()]
        if self.out and self.sample is not None:
            parts.append(
                f"Wrote {plural(self.sample.height, 'random label')} to {self.out}. Put the right label of each in "
                'the column "verdict", and give the file as --checked.'
            )
        elif self.out:
            parts.append(f"Wrote {plural(self.queue.height, 'suspect label')} to {self.out}.")
        return parts

    def _people(self) -> Iterator[str | Table]:
        if not self.annotators:
            yield "The votes name no annotators, so only the labels can be audited."
            return
        tally = Counter(person.finding for person in self.annotators)
        found = listing(f"{tally[finding]:,} {finding}" for finding in _ORDER if tally[finding])
        yield f"{plural(len(self.annotators), 'annotator')}: {found}. Every answer still counts."
        ranked = sorted(self.annotators, key=lambda person: (_ORDER.index(person.finding), not person.flags))
        several = len({question for person in ranked for question in person.rates}) > 1
        rows = [
            [
                person.annotator,
                ", ".join([person.finding, *person.flags]),
                person.items,
                person.evidence,
                "\n".join(f"{name}: " * several + shares(rates) for name, rates in person.rates.items()),
            ]
            for person in ranked[:_MOST_PEOPLE]
        ]
        yield Table("", ["annotator", "finding", "items", "evidence", "labels"], rows)
        if len(ranked) > len(rows):
            yield f"--json lists the other {len(ranked) - len(rows):,}."

    def _dropping(self) -> Iterator[Table]:
        if self.without_dropped:
            yield Table(
                f"Without {listing(self.dropped)}" if self.dropped else "With nobody to drop",
                ["question", "alpha before", "alpha after", "labels changed", "items lost"],
                [[name, *vars(effect).values()] for name, effect in self.without_dropped.items()],
            )

    def _labels(self) -> Iterator[str | Table]:
        if shown := self.suspects[:_MOST_SUSPECTS]:
            texts = any(suspect.text for suspect in shown)
            rows = [
                [
                    s.item,
                    *[clip(" ".join(s.text.split()))] * texts,
                    *(
                        s.question,
                        s.label,
                        f"{s.votes} of {s.answers}",
                        listing(s.annotators or [""], 3),
                        s.doubt,
                    ),
                ]
                for s in shown
            ]
            columns = ["item", *["text"] * texts, "question", "label", "votes", "from", "doubt"]
            yield Table(f"The first of {plural(self.queue.height, 'suspect label')}", columns, rows)
        else:
            yield "No label is suspect: nobody, and no model, contradicts one."
        for name, check in self.queue_check.items():
            yield (
                f"{name}: self-review abandoned {check.abandoned:,} of {plural(check.labels, 'label')}. From first "
                f"answers alone, this queue finds them with an average precision of {check.average_precision:.1%} "
                f"(vote counts alone: {check.by_count_alone:.1%})."
            )
        for name, review in self.review.items():
            yield review_table(name, review)
        for name, checked in self.error_rate.items():
            yield (
                f"{name}: {checked.overruled:,} of {plural(checked.items, 'checked label')} were wrong, "
                f"an error rate of {checked.share:.1%}."
            )


def review_table(question: str, review: Review) -> Table:
    ties = f"; the votes tie on {review.ties:,} more" if review.ties else ""
    rows = [
        [f"{row.votes} of {row.answers}", row.items, row.overruled, f"{row.share:.0%}"]
        for row in review.by_votes
    ]
    return Table(
        f"{question}: reviewers overruled {review.overruled:,} of "
        f"{plural(review.items, 'majority', 'majorities')}{ties}",
        ["votes for the majority", "items", "overruled", "share"],
        [*rows, ["all", review.items, review.overruled, f"{review.share:.0%}"]],
    )
