"""The card that goes with each model."""

import re
from collections.abc import Mapping
from dataclasses import asdict
from importlib.metadata import version

from dissensus.models.model import About

_RULES = {
    "consensus": "the verdict, or else the majority",
    "soft": "the shares of the votes, or else the verdict",
}
_SOURCES = {
    "votes": "votes",
    "reviewer": "a reviewer's verdict",
    "gold": "a gold label",
    "assumed": "assumption",
}


def card(
    about: About, labels: Mapping[str, int], sources: Mapping[str, int], rule: str | None, ties: int
) -> str:
    def table(head: str, rows: Mapping[str, object]) -> str:
        return "\n".join([head, "|---|---|", *(f"| {_text(k)} | {_text(v)} |" for k, v in rows.items())])

    positive = f" The positive label is {_text(about.positive)}." if about.positive else ""
    focus = (
        "- It reads each text at its focus. Where data marks none, it looks for the words it saw in focus.\n"
    )
    return f"""# A model of the question {_text(about.question.name)}

Made with Dissensus {version("dissensus")}. It reads {_text(", ".join(about.fields))} and gives one label.{positive}

    dissensus predict THIS_FOLDER items.csv --out predictions.csv
    dissensus evaluate THIS_FOLDER labelled.csv

## Data

{table("| Label | Items |", labels)}

{table("| Labelled by | Items |", {_SOURCES[source]: count for source, count in sources.items()})}

The rule for labels was {_text(rule or _RULES[about.recipe.views])}. Items left out for a tie: {ties}.

## Recipe

{table("| Setting | Value |", asdict(about.recipe))}

## Limits

- Training scores nothing. Run `dissensus evaluate` on items that it has not seen before you rely on it.
- It learned from the annotators as a whole, so it speaks for no one of them.
{focus if about.focus_words else ""}- Expect it to do worse on texts of another kind or language than it learned from.
- The encoder's licence applies, and weights can retain parts of the training texts.
"""


def _text(value: object) -> str:
    """A value that stays text in Markdown."""
    return re.sub(r"([\\`*\[\]<>|&])", r"\\\1", " ".join(str(value).split()))
