"""The lines of a PDF, with their place and the size of their type."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from dissensus.core.errors import DataError
from dissensus.corpus.paragraphs import tidy

MOST_PAGES = 10_000

_BREAK = "\x02"  # PDFium's mark for a hyphen at the end of a line
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_WORDS = re.compile(rf"[A-Za-z]++(?={_RIGHT_TO_LEFT.pattern})|[^\s{_BREAK}]+{_BREAK}?|{_BREAK}")
_NOTE_MARK = re.compile(r"(?:(?<=[a-z]{3})|(?<=[.,;:?)”\"’]))\s{0,2}(\d{1,3}(?:[,–-]\d{1,3}){0,9})(?!\d)")


@dataclass(frozen=True)
class Line:
    text: str
    page: int
    left: float
    right: float
    base: float  # the baseline's height, which grows up the page
    size: float
    fonts: frozenset[bytes]
    edge: float  # how far it is from the top or bottom of the page, as a share of the page's height

    @property
    def width(self) -> float:
        return self.right - self.left


class _Word(NamedTuple):
    text: str  # with any space before it
    left: float
    right: float
    base: float
    size: float
    angle: int
    font: bytes


def read_lines(content: bytes) -> list[list[Line]]:
    """Each page's lines in the order in which the file draws them, which typesetters make the reading order."""
    try:
        with closing(pypdfium2.PdfDocument(content)) as pdf:
            if len(pdf) > MOST_PAGES:
                raise DataError(f"it has {len(pdf):,} pages, and the limit is {MOST_PAGES:,}")
            return [_page_lines(page, number) for number, page in enumerate(pdf, 1)]
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise DataError("it is locked with a password" if locked else "it is damaged, or not a PDF") from None


def _page_lines(page: Any, number: int) -> list[Line]:
    with closing(page), closing(page.get_textpage()) as letters:
        words, box = list(_words(letters)), page.get_bbox()
    if not words:
        return []
    # Text that runs another way than the rest is a stamp, a watermark or an axis label.
    upright = Counter(word.angle for word in words).most_common(1)[0][0]
    bottom, top = sorted(_turned(x, y, upright)[1] for x, y in (box[:2], box[2:]))
    lines = []
    for run in _runs([word for word in words if word.angle == upright]):
        usual = sorted((word.size, word.base) for word in run for _ in word.text)
        size, base = usual[len(usual) // 2]
        text = tidy(_in_reading_order(run).replace(_BREAK, "-"))
        edge = min(top - base, base - bottom) / (top - bottom or 1)
        if text:
            left, right = min(word.left for word in run), max(word.right for word in run)
            lines.append(
                Line(text, number, left, right, base, size, frozenset(word.font for word in run), edge)
            )
    return lines


def _in_reading_order(run: list[_Word]) -> str:
    """PDFium may give the words of a right-to-left line from the left."""
    if 2 * sum(bool(_RIGHT_TO_LEFT.search(word.text)) for word in run) <= len(run):
        return "".join(word.text for word in run)
    stretches = groupby(sorted(run, key=lambda w: -w.left), key=lambda w: bool(re.search("[A-Za-z]", w.text)))
    text = "".join(
        " " + word.text for latin, words in stretches for word in list(words)[:: -1 if latin else 1]
    )
    return re.sub(r"\s+(?=[\u064b-\u0652])", "", text)  # a vowel mark starts no word


def _runs(words: list[_Word]) -> Iterator[list[_Word]]:
    """Words on one baseline, with no gap as wide as that between columns or a table's cells."""
    run: list[_Word] = []
    left = right = 0.0
    for word in words:
        if run:
            size = max(word.size, run[-1].size)
            gap = max(word.left - right, left - word.right)
            after_bullet = (
                len(run) == 1 and len(run[0].text.strip()) <= 4 and not run[0].text.strip().isalnum()
            )
            if abs(word.base - run[-1].base) > 0.7 * size or gap > (4 if after_bullet else 2.2) * size:
                yield run
                run = []
        left, right = (min(left, word.left), max(right, word.right)) if run else (word.left, word.right)
        run.append(word)
    yield run


def _words(letters: Any) -> Iterator[_Word]:
    handle = letters.raw
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(letters.count_chars()))
    text = "".join(chr(code) if 0 < code < 0x110000 else "\x01" for code in codes)
    text = _NOTE_MARK.sub(lambda mark: "\x01" * len(mark[0]) if _is_raised(handle, mark) else mark[0], text)
    # The two letters of Arabic's lam-alef ligature share a box, and come out in the wrong order.
    text = re.sub("[اأإآ]ل", lambda pair: pair[0][:: -1 if _share_a_box(letters, pair.start()) else 1], text)
    name = ctypes.create_string_buffer(128)
    previous: _Word | None = None
    for found in _WORDS.finditer(text):
        start, end = found.span()
        base, size, angle = _setting(handle, start)
        raw.FPDFText_GetFontInfo(handle, start, name, len(name), None)
        font = name.value.rpartition(b"+")[2]  # without the tag of its subset
        boxes = (letters.get_charbox(start), letters.get_charbox(end - 1))
        ends = [_turned(x, y, angle)[0] for box in boxes for x, y in (box[:2], box[2:])]
        # PDFium breaks the line around a superscript, where the page has no space.
        glued = previous and text[start - 1] == "\n" and abs(min(ends) - previous.right) < 0.17 * size
        whole = found[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        previous = _Word(("" if glued else " ") + whole, min(ends), max(ends), base, size, angle, font)
        yield previous


def _share_a_box(letters: Any, index: int) -> bool:
    return bool(letters.get_charbox(index) == letters.get_charbox(index + 1))


def _is_raised(handle: Any, mark: re.Match[str]) -> bool:
    """Whether digits are a footnote's mark, which would hide the end of the sentence before it."""
    base, size, _ = _setting(handle, mark.start() - 1)
    raised, smaller, _ = _setting(handle, mark.start(1))
    return smaller < 0.9 * size and 0.15 * size < raised - base < 0.7 * size


def _setting(handle: Any, index: int) -> tuple[float, float, int]:
    """A letter's baseline, the size of its type in points, and its direction in degrees."""
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    raw.FPDFText_GetCharOrigin(handle, index, x, y)
    angle = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) * 15 % 360
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    return (
        _turned(x.value, y.value, angle)[1],
        abs(raw.FPDFText_GetFontSize(handle, index)) * scale or 1,
        angle,
    )


def _turned(x: float, y: float, angle: int) -> tuple[float, float]:
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos + y * sin, y * cos - x * sin
