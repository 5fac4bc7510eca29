"""Documents to a table of sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from dissensus.core.errors import plural
from dissensus.core.results import Result
from dissensus.corpus.documents import read_documents
from dissensus.files.tables import write_table
from dissensus.workflows.answered import table_path


@dataclass(frozen=True)
class Sentences(Result):
    documents: int
    sentences: int
    skipped: list[dict[str, str]]
    out: Path | None
    frame: pl.DataFrame = field(repr=False)

    def view(self) -> list[str]:
        found = f"{plural(self.sentences, 'sentence')} from {plural(self.documents, 'document')}"
        return [f"Wrote {found} to {self.out}." if self.out else f"{found}."]


def sentences(paths: str | Path | Sequence[str | Path], out: str | Path | None = None) -> Sentences:
    """The sentences of PDF, text, Markdown, HTML and DOCX files, each with its document, page and paragraph."""
    path = table_path(out)
    documents = list(read_documents(paths))
    frame = pl.concat(document.sentences for document in documents)
    skipped = [{"document": d.name, "cause": d.problem} for d in documents if d.problem]
    if path:
        write_table(frame, path)
    return Sentences(len(documents) - len(skipped), frame.height, skipped, path, frame)
