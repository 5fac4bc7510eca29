"""What a model answers, and what it learned from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from dissensus.core.focus import Passage
from dissensus.core.question import Question
from dissensus.models.people import People
from dissensus.models.recipe import Recipe


@dataclass(frozen=True)
class Taught:
    """A question as a model learned it."""

    question: Question
    exclusive: bool  # whether its probabilities add up to one
    positive: str | None = None
    cut: float = 0.5  # where they do not, the probability from which an option is given
    labels: Sequence[float] = ()  # how often each option was the label in training
    shares: Sequence[float] = ()  # its mean share of the votes


@dataclass(frozen=True)
class Member:
    """One of the separate models."""

    traits: Sequence[int]  # of its annotator
    prefix: str = ""  # read before each text


@dataclass(frozen=True)
class About:
    taught: Sequence[Taught]
    fields: Sequence[str]
    recipe: Recipe
    focus_words: Sequence[str]  # what was in focus in training; empty if the model reads no focus
    trained_on: Sequence[str]  # a fingerprint of each training text
    people: People = field(default_factory=People)
    members: Sequence[Member] = ()

    def texts(self, place: int, passages: Sequence[Passage]) -> list[str]:
        """Of the field that a question's spans lie in."""
        field = self.fields.index(self.taught[place].question.field or self.fields[0])
        return [passage.texts[field] for passage in passages]


def fingerprint(passage: Passage) -> str:
    """The same for two texts that differ only in letter case and spacing."""
    letters = "\t".join("".join(text.casefold().split()) for text in passage.texts)
    return hashlib.blake2b(letters.encode(), digest_size=8).hexdigest()
