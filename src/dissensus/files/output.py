"""Output that appears whole or not at all, and replaces only what Dissensus wrote.

A file is known by the digest of its content, kept in the user's cache; a folder by a manifest of
digests inside it. So an output that someone has edited since is theirs, and is left alone.
"""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from dissensus.core.errors import DataError, listing

MANIFEST = ".dissensus-files.json"


def cache_folder() -> Path:
    return Path(os.environ.get("DISSENSUS_CACHE") or user_cache_path("dissensus"))


def check_file(path: Path) -> None:
    """Refuse a path that is not ours to replace. Long jobs call this before they start."""
    if path.is_dir():
        raise DataError(f"{path} is a folder. Give the name of a file.")
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or _receipt(path).exists())):
        raise DataError(
            f"{path} exists, and is not as Dissensus wrote it. Choose another name, or delete it first."
        )


def check_folder(path: Path) -> None:
    """Refuse a folder that holds anything but our own unchanged files."""
    if path.is_file():
        raise DataError(f"{path} is a file. Give the name of a folder.")
    try:
        ours = dict(json.loads((path / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        ours = {}
    if theirs := [name for name in _files(path) if name not in ours or ours[name] != _digest(path / name)]:
        raise DataError(
            f"{path} holds files that are not as Dissensus wrote them: {listing(theirs, 5)}.\n"
            "Choose another folder, or move them first."
        )


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yield a draft to write. It takes the place of `path` once the block succeeds."""
    check_file(path)
    with _draft(path) as (draft, target):
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        with suppress(OSError):  # without a receipt the file is merely never replaced
            receipt = _receipt(draft, target)
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.touch()
        draft.replace(target)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a draft folder to fill. It takes the place of `path` once the block succeeds."""
    check_folder(path)
    with _draft(path) as (draft, target), _draft(path) as (old, _):
        draft.mkdir()
        yield draft
        digests = {name: _digest(draft / name) for name in _files(draft)}
        (draft / MANIFEST).write_text(json.dumps(digests, indent=1), encoding="utf-8")
        check_folder(path)  # a long job leaves time to put something there
        try:
            if target.exists():
                target.rename(old)
            draft.rename(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)


@contextmanager
def _draft(path: Path) -> Iterator[tuple[Path, Path]]:
    target = path.resolve()
    draft = target.with_name(f".draft-{secrets.token_hex(4)}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft, target
    except OSError as error:
        raise DataError(f"{path} cannot be written: {error.strerror or error}.") from None
    finally:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            draft.unlink()


def _files(folder: Path) -> list[str]:
    found = (
        path for path in folder.rglob("*") if not path.is_dir() and path.name not in (MANIFEST, ".DS_Store")
    )
    return sorted(path.relative_to(folder).as_posix() for path in found)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _receipt(content: Path, place: Path | None = None) -> Path:
    key = os.fsencode((place or content).resolve()) + _digest(content).encode()
    return cache_folder() / "written" / hashlib.sha256(key).hexdigest()
