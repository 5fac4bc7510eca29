"""Where in an item's text its focus is."""

import re

from dissensus.core.errors import DataError, clip

_OFFSETS = re.compile(r"\[?\s*(\d{1,9})\s*[:,]\s*(\d{1,9})\s*\]?")


def locate(text: str, focus: str, where: str) -> tuple[int, int]:
    """The span of a focus given as `start:end` in code points, or as words to find in the text."""
    focus = focus.strip()
    words = re.escape(focus)
    for pattern in (rf"(?<!\w){words}(?!\w)", rf"(?i)(?<!\w){words}(?!\w)"):
        if found := re.search(pattern, text):
            return found.span()
    if offsets := _OFFSETS.fullmatch(focus):
        start, end = int(offsets[1]), int(offsets[2])
        if start < end <= len(text):
            return start, end
    elif found := re.search(rf"(?i){words}", text):  # some scripts put no spaces between words
        return found.span()
    raise DataError(
        f'{where}: the focus "{clip(focus)}" is not in the text "{clip(text)}".\n'
        "Give words of the text, or their place as start:end, or leave the cell empty."
    )
