"""From a PDF's lines to its paragraphs: running heads go, and text that a column or page broke is joined."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from dissensus.core.errors import DataError
from dissensus.corpus.paragraphs import BULLET, ENDED, Paragraph
from dissensus.corpus.pdf_lines import Line, read_lines

NARROWEST = 14  # the width of a column of running text, in units of its type size

_PAGE_NUMBER = re.compile(r"(?i)\W*(page\s*)?(\d{1,4}|[ivx]{1,6})(\s*(of|/)\s*\d{1,4})?[^\w.]*")
_CAPTION = re.compile(
    r"((Figure|Fig\.|Table|Box|Chart|Map|FIGURE|TABLE) ?\d[\d.]*([:.]| [A-Z–—-]|$)|(Source|Note)s?:)"
)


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
    return [_paragraph(lines, body) for lines in _rejoined(pieces)]


def _paragraph(lines: list[Line], body: float) -> Paragraph:
    first = lines[0]
    small = first.size < 0.93 * body and (
        len(lines) == 1
        or first.width < NARROWEST * first.size
        or not any(ENDED.search(line.text) for line in lines)
    )
    return Paragraph(
        [line.text for line in lines],
        [line.page for line in lines],
        heading=first.size > 1.1 * body and len(lines) < 5 and not ENDED.search(lines[-1].text),
        aside=small or bool(_CAPTION.match(first.text)),
    )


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
        or (
            words(line)
            and len(recurring[words(line)]) > 1
            and (line.edge < 0.08 or not ENDED.search(line.text))
        )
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
            new = indented or room > 2 * line.size or bool(BULLET.match(following.text))
        else:
            listed = BULLET.match(following.text) and (room > 0 or BULLET.match(piece[0].text))
            heading = room > 0.15 * width or not line.fonts & following.fonts
            new = bool(listed) or (heading and not following.text[0].islower() and line.text[-1] not in ",-")
        if new and not _CAPTION.fullmatch(line.text):  # "Table 3" has its title on the next line
            yield piece
            piece = []
        piece.append(following)
    yield piece


def _rejoined(pieces: list[list[Line]]) -> list[list[Line]]:
    """Let an unfinished paragraph go on in the next running text of its type, past notes, captions and tables."""
    widths: dict[int, list[float]] = defaultdict(list)
    for piece in pieces:
        widths[round(piece[0].size)] += [line.width for line in piece[:-1]]
    columns = {size: median(some) for size, some in widths.items() if some}

    def is_full(line: Line) -> bool:
        words = line.text.split()
        prose = sum(word == word.lower() and any(map(str.isalpha, word)) for word in words) > 0.3 * len(words)
        return prose and line.width > max(0.75 * columns.get(round(line.size), 0), NARROWEST * line.size)

    paragraphs: list[list[Line]] = []
    unfinished: dict[float, list[Line]] = {}  # the last one in each size of type
    for piece in pieces:
        first = piece[0]
        if _CAPTION.match(first.text):
            paragraphs.append(piece)
            continue
        size = next((size for size in unfinished if _same_type(unfinished[size][-1], first)), first.size)
        running = is_full(first) or (ENDED.search(first.text) and re.search(r"\w{3}|\]", first.text))
        if size in unfinished and running and _goes_on(unfinished[size][-1], piece):
            paragraph = unfinished.pop(size)
            paragraph += piece
        else:
            paragraphs.append(paragraph := piece)
            if is_full(first) and len(piece) > 1:
                unfinished.pop(size, None)
        last = paragraph[-1]
        if is_full(last) and not ENDED.search(last.text) and not last.text.endswith(":"):
            unfinished[size] = paragraph
    return paragraphs


def _goes_on(last: Line, piece: list[Line]) -> bool:
    first = piece[0]
    if first.page - last.page > 3 or BULLET.match(first.text):
        return False
    # A capital may also start a heading, or what follows one. So it takes more evidence.
    elsewhere = first.page > last.page or first.base > last.base
    alike = bool(first.fonts & last.fonts and (len(piece) > 1 or ENDED.search(first.text)))
    return first.text[0].islower() or (elsewhere and alike)
