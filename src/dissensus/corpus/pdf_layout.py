"""From a PDF's lines to its paragraphs: running heads go, and text that a column or page broke is joined."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from dissensus.core.errors import DataError
from dissensus.corpus.paragraphs import BULLET, ENDED, Paragraph
from dissensus.corpus.pdf_lines import Line, read_lines

_PAGE_NUMBER = re.compile(r"(?i)\W*(page\s*)?(\d{1,4}|[ivx]{1,6})(\s*(of|/)\s*\d{1,4})?[^\w.]*")
_CAPTION = re.compile(r"((Figure|Fig\.|Table|Box|Chart|Map|FIGURE|TABLE) ?\d[\d.]*([:.]| [A-Z–—-]|$)|(Source|Note)s?:)")


def read_pdf(content: bytes) -> list[Paragraph]:
    pages = _without_heads(read_lines(content))
    lines = [line for page in pages for line in page]
    if not lines:
        raise DataError("it has no text, only pictures; if it is a scan, run it through OCR first")
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.size, 1)] += len(line.text)
    body = sizes.most_common(1)[0][0]
    steps = Counter(round((a.base - b.base) / a.size, 1) for a, b in pairwise(lines) if _follows(a, b, 2.6))
    leading = max(steps, key=lambda step: (steps[step], -step), default=1.2)
    pieces = [piece for block in _blocks(lines, 1.3 * max(leading, 1.15)) for piece in _split(block)]
    return [
        Paragraph(
            [line.text for line in paragraph],
            [line.page for line in paragraph],
            heading=paragraph[0].size > 1.1 * body and len(paragraph) < 5 and not ENDED.search(paragraph[-1].text),
        )
        for paragraph in _rejoined(pieces)
    ]


def _without_heads(pages: list[list[Line]]) -> list[list[Line]]:
    """Running heads stand apart at the top or bottom, and recur in their words or in their place."""

    def words(line: Line) -> str:
        return re.sub(r"[\d\W]+", "", line.text.casefold())

    outer = [line for page in pages for line in _outer_lines(page)]
    recurring = defaultdict(set)
    for line in outer:
        recurring[words(line)].add(line.page)
    heads = {
        line
        for line in outer
        if _PAGE_NUMBER.fullmatch(line.text)
        or (words(line) and len(recurring[words(line)]) > 1 and (line.edge < 0.08 or not ENDED.search(line.text)))
    }
    rows = {(line.page, round(line.base)) for line in heads}
    usual = Counter(base for _, base in rows)
    heads |= {
        line
        for line in outer
        if (line.page, round(line.base)) in rows or usual[round(line.base)] >= max(3, len(pages) / 3)
    }
    return [[line for line in page if line not in heads] for page in pages]


def _outer_lines(page: list[Line]) -> Iterator[Line]:
    """The lines of up to three rows at the top and at the bottom, with a gap between them and the rest."""
    for side in (1, -1):
        lines = sorted(page, key=lambda line: side * line.base)
        rows, last = 1, 0
        for place, (line, following) in enumerate(pairwise([*lines, None]), 1):
            if line is None or rows > 3 or line.edge > 0.2:
                break
            gap = abs(following.base - line.base) / line.size if following else 9
            rows += gap > 0.5
            last = place if gap > 1.7 or line.edge < 0.06 else last
        yield from lines[:last]


def _same_type(one: Line, other: Line) -> bool:
    return abs(one.size - other.size) < 0.04 * one.size


def _follows(line: Line, following: Line, leading: float) -> bool:
    below = 0.5 * line.size < line.base - following.base < leading * line.size
    beside = following.left > line.right or following.right < line.left
    return line.page == following.page and below and not beside and _same_type(line, following)


def _blocks(lines: list[Line], leading: float) -> Iterator[list[Line]]:
    block = lines[:1]
    for line, following in pairwise(lines):
        if not _follows(line, following, leading):
            yield block
            block = []
        block.append(following)
    yield block


def _split(block: list[Line]) -> Iterator[list[Line]]:
    """A block's paragraphs and headings, by their indents, bullets and short last lines."""
    width = max(line.width for line in block)
    piece = block[:1]
    for line, following in pairwise(block):
        next_word = following.width * (len(following.text.split()[0]) + 1) / len(following.text)
        room = width - line.width - next_word
        ended = ENDED.search(line.text) or line.text.endswith(":")
        indented = following.left - line.left > 0.6 * line.size and not BULLET.match(line.text)
        if ended:
            new = indented or room > 2 * line.size or BULLET.match(following.text)
        else:
            listed = BULLET.match(following.text) and (room > 0 or BULLET.match(piece[0].text))
            new = listed or (room > 0.15 * width and not following.text[0].islower() and line.text[-1] not in ",-")
        if new:
            yield piece
            piece = []
        piece.append(following)
    yield piece


def _rejoined(pieces: list[list[Line]]) -> list[list[Line]]:
    """Let an unfinished paragraph go on in the next running text of its type, past notes, captions and tables."""
    paragraphs: list[list[Line]] = []
    unfinished: list[list[Line]] = []
    for piece in pieces:
        first = piece[0]
        caption = _CAPTION.match(first.text)
        before = next((lines for lines in unfinished if _same_type(lines[-1], first) and not caption), None)
        if before and _goes_on(before[-1], piece):
            before += piece
            paragraph = before
        else:
            paragraphs.append(paragraph := piece)
        if paragraph is before or (not caption and len(piece) > 1 and _is_running(first)):
            unfinished = [lines for lines in unfinished if lines is not before]
        last = paragraph[-1]
        full = last.width > 0.7 * max(line.width for line in paragraph[-4:]) and _is_running(last)
        if full and not caption and not ENDED.search(last.text) and not last.text.endswith(":"):
            unfinished = [*unfinished[-8:], paragraph]
    return paragraphs


def _is_running(line: Line) -> bool:
    return line.width > 9 * line.size and sum(map(str.isalpha, line.text)) > 0.5 * len(line.text)


def _goes_on(last: Line, piece: list[Line]) -> bool:
    first = piece[0]
    if first.page - last.page > 3 or BULLET.match(first.text):
        return False
    ends = len(piece) == 1 and ENDED.search(first.text)
    if first.text[0].islower():
        return bool(ends) or first.width > 0.6 * last.width
    elsewhere = first.page > last.page or first.base > last.base
    return elsewhere and (bool(ends) or first.width > 0.8 * last.width)
