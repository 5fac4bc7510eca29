"""What a model learned from: in the terminal, and on the card that goes with it."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dissensus.core.errors import listing, plural
from dissensus.core.results import Result, Table
from dissensus.report.evaluation import Evaluation
from dissensus.report.tables import as_markdown, markdown_text

_RULES = {
    "consensus": "the verdict, or else the majority",
    "soft": "the shares of the votes, or else the verdict",
    "multilabel": "every label that someone gave",
    "separate": "each annotator's own answers, in a model of their own",
    "annotator": "the verdict, or else the shares of the votes, and how each annotator departs from that",
    "profile": "the verdict, or else the shares of the votes, and how each profile departs from that",
}
_SOURCES = {
    "votes": "votes",
    "reviewer": "a reviewer's verdict",
    "gold": "a gold label",
    "assumed": "assumption",
    "model": "a model, with no check by a person",
}
_SPEAKS = {
    "separate": "It speaks for a few annotators, who stand for nobody else.",
    "annotator": "It guesses what each annotator would say, so share it as you would share their answers.",
    "profile": "A profile's view is the mean of the few annotators who had it. It is no finding about all such people.",
}


@dataclass(frozen=True)
class Learned:
    """What a model learned from on one question."""

    kind: str
    positive: str | None
    items: int
    ties: int  # items left out
    labels: dict[str, int]
    sources: dict[str, int]


@dataclass(frozen=True)
class Training(Result):
    """From `question` to `sources`, these are the first question's."""

    model: Path
    question: str
    positive: str | None
    items: int
    ties: int
    labels: dict[str, int]
    sources: dict[str, int]
    questions: dict[str, Learned]
    fields: list[str]
    annotators: int
    profile: list[str]  # its columns
    recipe: dict[str, Any]
    test: Evaluation | None

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"test": self.test and self.test.to_dict()}

    def summary(self) -> str:
        names = listing(f'"{name}"' for name in self.questions)
        positive = (
            f' The positive label is "{self.positive}".' if self.positive and len(self.questions) == 1 else ""
        )
        items = plural(max(own.items for own in self.questions.values()), "item")
        encoder, views = self.recipe["encoder"], self.recipe["views"]
        return f"Trained {encoder} to answer {names} with {views} views, on {items}.{positive}"

    @property
    def counted(self) -> str:
        """What the counts of labels are of."""
        return "Items" if self.recipe["views"] == "consensus" else "Items that anyone gave it"

    def view(self) -> list[str | Table]:
        labels = (
            Table(name, ["Label", self.counted], [*own.labels.items()])
            for name, own in self.questions.items()
        )
        scores = self.test.headline() if self.test else []
        return [self.summary(), *labels, *scores, f"The model and its card are in {self.model}."]


def card(training: Training, rule: str | None, scores: Evaluation | None, reads_focus: bool) -> str:
    """It holds no annotator's name, score or profile."""
    views = training.recipe["views"]
    parts: list[str | Table] = [
        f"# A model of {markdown_text(listing(training.questions))}",
        f"Made with Dissensus {version('dissensus')}. It reads {markdown_text(listing(training.fields))}.",
        "    dissensus predict THIS_FOLDER items.csv --out predictions.csv\n"
        "    dissensus evaluate THIS_FOLDER labelled.csv",
        "## Data",
        f"It learned {markdown_text(f'labels by the rule {rule}' if rule else _RULES[views])}.",
    ]
    if training.annotators:
        profile = f" Their profiles had {markdown_text(listing(training.profile))}." * bool(training.profile)
        parts.append(f"The answers came from {plural(training.annotators, 'annotator')}.{profile}")
    for name, own in training.questions.items():
        positive = f" The positive label is {own.positive}." if own.positive else ""
        parts += [
            markdown_text(f"{name} is of kind {own.kind}.{positive} Items left out for a tie: {own.ties}."),
            Table("", ["Label", training.counted], [*own.labels.items()]),
            Table("", ["Labelled by", "Items"], [(_SOURCES[source], n) for source, n in own.sources.items()]),
        ]
    parts += ["## Recipe", Table("", ["Setting", "Value"], [(k, str(v)) for k, v in training.recipe.items()])]
    parts += [
        "## Scores",
        *([] if training.test else ["No test set was given. `train --test DATA` scores one here."]),
    ]
    parts += scores.headline() if scores else []
    limits = [
        _SPEAKS.get(views, "It learned from the annotators as a whole, so it speaks for no one of them."),
        *["Each of its models holds its annotator's profile, with no name."]
        * (views == "separate" and bool(training.profile)),
        *["It reads each text at its focus, or else at the words that it saw in focus."] * reads_focus,
        "Expect it to do worse on texts of another kind or language than it learned from.",
        "The encoder's licence applies, and weights can retain parts of the training texts.",
    ]
    parts += ["## Limits", "\n".join(f"- {limit}" for limit in limits)]
    return (
        "\n\n".join(as_markdown(part).strip() if isinstance(part, Table) else part for part in parts) + "\n"
    )
