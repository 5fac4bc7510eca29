"""Beliefs from documents: find triggers, classify, and map who believes what."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import polars as pl

from dissensus.core.errors import DataError, UsageError, listing, note, plural
from dissensus.core.focus import Passage
from dissensus.core.results import Result, Table
from dissensus.corpus.documents import read_documents
from dissensus.corpus.triggers import DEFAULT_LIST, Triggers, read_triggers
from dissensus.files.output import check_folder, new_folder
from dissensus.files.tables import write_delimited
from dissensus.models.folder import open_model
from dissensus.models.model import Model
from dissensus.report.mined import mined_page
from dissensus.workflows.belief_map import by_topic, with_claims, with_parts
from dissensus.workflows.load import Names, names
from dissensus.workflows.predict import read_at_triggers
from dissensus.workflows.starter import STARTER_NOTE, starter_model

COLUMNS = [
    *("document", "page", "sentence", "trigger", "score", "topic", "believer", "belief", "polarity"),
    *("similarity", "paragraph", "attitude", "holder", "needs_context", "referent_guess"),
    *("group", "documents", "claim", "side", "start"),
]


@dataclass(frozen=True)
class Mined(Result):
    model: Path
    starter: bool  # whether that is the starter model
    documents: int
    sentences: int
    candidates: int
    beliefs: int
    needing_context: int
    topics: dict[str, int]
    skipped: list[dict[str, str]]
    out: Path
    frame: pl.DataFrame = field(repr=False)

    def summary(self) -> str:
        model = "the starter model" if self.starter else f'the model in "{self.model.resolve().name}"'
        return (
            f"Found {plural(self.beliefs, 'belief')} in {plural(self.sentences, 'sentence')} of "
            f"{plural(self.documents, 'document')}, where {self.candidates:,} had a trigger. "
            f"They were read by {model}."
        )

    def table(self) -> Table:
        first = self.frame.group_by("topic", maintain_order=True).head(3)
        rows = first.select("topic", "sentence", "document").rows()
        return Table("The first three under each topic", ["Topic", "Sentence", "Document"], rows)

    def view(self) -> list[str | Table]:
        tables = [self.table()] if self.topics and self.beliefs else []
        return [self.summary(), *tables, f"Read {self.out / 'index.html'}, or beliefs.csv beside it."]


def mine(
    paths: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    model: str | Path | None = None,
    topic: Names = None,
    triggers: str | Path | None = None,
    threshold: float = 0.5,
) -> Mined:
    """Find the sentences that state a belief, take them apart, and write the tables and the map to `out`."""
    if not 0 <= threshold <= 1:
        raise UsageError(f"--threshold is {threshold}. Give a score from 0 to 1.")
    out = Path(out)
    check_folder(out)
    topics = list(dict.fromkeys(filter(None, map(str.strip, names(topic, split=False)))))
    listed = read_triggers(Path(triggers or DEFAULT_LIST))
    net = _belief_model(model) if model else None  # a wrong name should not wait for the documents

    parts, skipped, links, sentences = [], [], {}, 0
    for document in read_documents(paths):
        if document.problem:
            skipped.append({"document": document.name, "cause": document.problem})
            continue
        links[document.name] = _link(document.path, out)
        sentences += document.sentences.height
        has_trigger = [bool(listed.find(sentence)) for sentence in document.sentences["sentence"]]
        parts.append(document.sentences.filter(pl.Series(has_trigger, dtype=pl.Boolean)))
    candidates = pl.concat(parts)
    folder = Path(model) if model else starter_model()
    if net is None:
        net = _belief_model(folder)
        note(f"{STARTER_NOTE}\nIt is kept in {folder}.")
    read = with_parts(_classified(candidates, net, listed))
    kept = [read.filter(pl.col("score") >= threshold), _needing_context(read, net, listed, threshold)]
    mapped = with_claims(by_topic(pl.concat(kept), topics))
    table = mapped.filter(pl.col("score") >= threshold).select(COLUMNS)
    apart = mapped.filter(needs_context="belief").select(COLUMNS)

    named = (
        topics or table["topic"].drop_nulls().value_counts().sort("count", "topic", descending=True)["topic"]
    )
    counts = {topic: table.filter(topic=topic).height for topic in named}
    result = Mined(
        folder,
        not model,
        len(parts),
        sentences,
        candidates.height,
        table.height,
        apart.height,
        counts,
        skipped,
        out,
        table,
    )
    with new_folder(out) as draft:
        write_delimited(table, draft / "beliefs.csv")
        write_delimited(apart, draft / "needs_context.csv")
        lead = [result.summary(), *([] if model else [STARTER_NOTE])]
        (draft / "index.html").write_text(mined_page(mapped, topics, links, lead, skipped), encoding="utf-8")
    return result


def _belief_model(folder: str | Path) -> Model:
    model = open_model(folder)
    taught = model.about.taught[0]
    if taught.positive is None or len(model.about.fields) != 1:
        raise DataError(
            f"Mining needs a model that reads one text and chooses between two labels. The one in {folder} reads "
            f"{listing(model.about.fields)}, and chooses among {listing(taught.question.options)}."
        )
    return model


def _classified(candidates: pl.DataFrame, model: Model, triggers: Triggers) -> pl.DataFrame:
    taught = model.about.taught[0]
    focused, (reading, *_) = read_at_triggers(
        model, [Passage((text,)) for text in candidates["sentence"]], triggers
    )
    return candidates.with_columns(
        trigger=pl.Series([passage.focus_text for passage in focused], dtype=pl.String),
        start=pl.Series([passage.focus and passage.focus[1] for passage in focused], dtype=pl.Int64),
        score=model.chances(reading)[:, taught.question.options.index(str(taught.positive))].round(4),
    )


def _needing_context(read: pl.DataFrame, model: Model, triggers: Triggers, threshold: float) -> pl.DataFrame:
    """The guideline excludes "It is seen as a trick", so a model rightly scores it low. Such a sentence is
    read again with its pronoun's likely referent, and kept if it then states a belief."""
    low = read.filter(pl.col("score") < threshold, pl.col("resolved").is_not_null())
    return low.filter(_classified(low.select(sentence="resolved"), model, triggers)["score"] >= threshold)


def _link(document: Path, out: Path) -> str:
    """Relative, so that the page can move with the documents."""
    document, out = document.resolve(), out.resolve()
    if document.drive != out.drive:
        return document.as_uri()
    return quote(os.fsencode(Path(os.path.relpath(document, out)).as_posix()))
