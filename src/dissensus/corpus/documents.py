"""Files and folders as documents of sentences."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from dissensus.core.errors import DataError, listing, note
from dissensus.corpus.markup import read_docx, read_html, read_markdown, read_plain
from dissensus.corpus.paragraphs import Paragraph
from dissensus.corpus.pdf_layout import read_pdf
from dissensus.corpus.sentences import sentences_of
from dissensus.files.output import MANIFEST
from dissensus.files.progress import track
from dissensus.files.text import read_bytes, read_text

SENTENCES = pl.Schema(
    {"document": pl.String(), "page": pl.Int64(), "sentence": pl.String(), "paragraph": pl.String()}
)

_READERS: dict[str, Callable[[Path], list[Paragraph]]] = {
    ".pdf": lambda path: read_pdf(read_bytes(path)),
    ".docx": lambda path: read_docx(read_bytes(path)),
    ".txt": lambda path: read_plain(read_text(path)),
    **dict.fromkeys((".md", ".markdown"), lambda path: read_markdown(read_text(path))),
    **dict.fromkeys((".html", ".htm"), lambda path: read_html(read_text(path))),
}


@dataclass(frozen=True, eq=False)
class Document:
    name: str
    path: Path
    sentences: pl.DataFrame
    problem: str | None = None  # why it could not be read


def read_documents(paths: str | Path | Sequence[str | Path]) -> Iterator[Document]:
    """Each document in order of name. One that cannot be read is named with its cause, and the run goes on."""
    files = _named([Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths)])
    read = 0
    for name, path in track(files, "Reading documents"):
        document = _read(name, path)
        if document.problem:
            note(f"Skipped {name}: {document.problem}.")
        read += not document.problem
        yield document
    if not read:
        raise DataError(f"No document could be read: {listing(name for name, _ in files)}.")


def _read(name: str, path: Path) -> Document:
    try:
        if path.suffix.lower() not in _READERS:
            raise DataError(f"it is not a {listing(_READERS, last='or')} file")
        if not (rows := [(name, *row) for row in sentences_of(_READERS[path.suffix.lower()](path))]):
            raise DataError(
                "it holds no sentence"
                + "; if it is a scan, run it through OCR first" * (path.suffix == ".pdf")
            )
    except DataError as error:
        return Document(
            name, path, pl.DataFrame(schema=SENTENCES), str(error).replace(str(path), "it").rstrip(".")
        )
    return Document(name, path, pl.DataFrame(rows, SENTENCES, orient="row"))


def _named(paths: list[Path]) -> list[tuple[str, Path]]:
    """Each file once, named by its place in the folder that was given, or by its whole path where two would clash."""
    found: dict[Path, tuple[str, Path]] = {}
    for path in sorted(paths):
        if not path.exists():
            raise DataError(f"{path} does not exist. Name a document, or a folder of them.")
        for file in _files(path) if path.is_dir() else [path]:
            found.setdefault(
                file.resolve(), (file.relative_to(path).as_posix() if path.is_dir() else file.name, file)
            )
    if not found:
        raise DataError(f"There is no file in {listing(paths)}.")
    counts = Counter(name for name, _ in found.values())
    named = ((name if counts[name] == 1 else file.as_posix(), file) for name, file in found.values())
    return sorted((name.encode(errors="replace").decode(), file) for name, file in named)


def _files(folder: Path) -> Iterator[Path]:
    """Hidden files, Word's lock files and our own output are no documents."""
    for path in folder.glob("[!.~]*"):
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink() and not (path / MANIFEST).exists():
            yield from _files(path)
