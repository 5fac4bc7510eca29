"""Bytes to text, and text to JSON values."""

import json
import re
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from dissensus.core.errors import DataError

MOST_BYTES = 2**30

_SURROGATE = re.compile("[\ud800-\udfff]")


def read_bytes(path: Path) -> bytes:
    try:
        if (size := path.stat().st_size) > MOST_BYTES:
            raise DataError(
                f"{path} has {size / 2**30:.1f} GiB, and the limit for one file is 1 GiB. Split it."
            )
        return path.read_bytes()
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def read_text(path: Path) -> str:
    # A wider choice of code pages would turn the few accents of a short Windows file into other letters.
    encodings = ["utf_8", "utf_16", "cp1252"]
    text = from_bytes(read_bytes(path), cp_isolation=encodings, preemptive_behaviour=False).best()
    if text is None:
        raise DataError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it with the UTF-8 encoding."
        )
    return str(text)


def parse_json(text: str, where: str) -> Any:
    """A JSON value whose numbers stay as they were written, because ids and labels are text."""
    try:
        value = json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda _: None)
        return whole_characters(value) if re.search(r"\\u[dD]", text) else value
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        raise DataError(f"{where} is not valid JSON at {line}column {error.colno}: {error.msg}.") from None
    except RecursionError:
        raise DataError(f"{where} is nested too deeply to be a table of items or answers.") from None


def whole_characters(value: Any) -> Any:
    """Text, or a JSON value, with each half of a cut emoji as U+FFFD, which keeps offsets and can be stored."""
    if isinstance(value, dict):
        return {whole_characters(key): whole_characters(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [whole_characters(inner) for inner in value]
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value
