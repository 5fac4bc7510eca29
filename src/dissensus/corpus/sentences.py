"""From paragraphs to sentences, without headings, reference lists and fragments."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

import sentencex

from dissensus.corpus.paragraphs import BULLET, ENDED, Joiner, Paragraph

LONGEST_PARAGRAPH = 5_000  # each sentence carries its paragraph, so a longer one is cut into several

_REFERENCES = re.compile(
    r"(?i)[\divx. ]{0,6}(references?( cited| list)?|bibliography|works cited|literature cited|références"
    r"|referencias|referências|bibliographie|bibliografía|literaturverzeichnis|المراجع)[:.]?"
)
_NEW_PART = re.compile(r"(?i)(appendix|appendices|annex|chapter)\b")
_DATED = re.compile(r"\b(1[89]|20)\d\d[a-z]?\b|doi|https?:|pp\.")
_CITATION = re.compile(r"\b(1[89]|20)\d\d[,;] ?\d+ ?(\(\d+\))?: ?\w|(?i:\bdoi: ?10\.)|(\. ?){5}|©")


def sentences_of(paragraphs: Sequence[Paragraph]) -> Iterator[tuple[int | None, str, str]]:
    """The page on which each sentence starts, the sentence, and its paragraph."""
    joiner = Joiner(paragraphs)
    for paragraph in _without_references(paragraphs):
        pieces = joiner.pieces(paragraph.lines)
        text, ends = "".join(pieces), list(accumulate(map(len, pieces)))
        bullet = BULLET.match(text)
        for start, part in _parts(text, bullet.end() if bullet else 0):
            for sentence in _segments(part):
                page = (
                    paragraph.pages[min(bisect_right(ends, start), len(ends) - 1)]
                    if paragraph.pages
                    else None
                )
                if _is_sentence(
                    sentence.strip(), bool(paragraph.pages), listed=bool(bullet) and not text[0].isalnum()
                ):
                    yield page, sentence.strip(), part.strip()
                start += len(sentence)


def _segments(text: str) -> list[str]:
    segments: list[str] = []
    for segment in sentencex.segment("en", text):
        # The splitter breaks inside "trials.gov", after "et al. [3]", and before the bracket that closes "(cf. [3])".
        inside = segments and segments[-1].endswith((".", "]", "] ")) and segment.lstrip()[:1].islower()
        if inside or (segments and segment.startswith((")", ",", ";"))):
            segments[-1] += segment
        else:
            segments.append(segment)
    return segments


def _parts(text: str, start: int) -> Iterator[tuple[int, str]]:
    while len(text) - start > LONGEST_PARAGRAPH:
        part = text[start : start + LONGEST_PARAGRAPH]
        length = len(part) - len(sentencex.segment("en", part)[-1])
        length = length if length > len(part) / 4 else part.rfind(" ", len(part) // 2) + 1 or len(part)
        yield start, part[:length]
        start += length
    yield start, text[start:]


def _without_references(paragraphs: Sequence[Paragraph]) -> Iterator[Paragraph]:
    """A reference list runs from its heading to the next heading, or to a title with plain prose under it."""
    inside, after_title = False, False
    for paragraph in paragraphs:
        text = " ".join(paragraph.lines)
        if _REFERENCES.fullmatch(text):
            inside = True
        elif paragraph.heading or _NEW_PART.match(text) or (after_title and _is_prose(text)):
            inside = False
        after_title = (
            len(text) < 60 and not re.search(r"[.,:;]\D|\W$", text) and not _REFERENCES.fullmatch(text)
        )
        numbered = re.match(r"\[\d+\] ?[A-Z]", text) and _DATED.search(text)
        if not (inside or numbered or paragraph.heading or paragraph.aside):
            yield paragraph


def _is_prose(text: str) -> bool:
    words = text.split()
    plain = sum(word.islower() for word in words) > 0.6 * len(words)
    return plain and bool(ENDED.search(text)) and not _DATED.search(text)


def _is_sentence(text: str, laid_out: bool, listed: bool) -> bool:
    """On a laid-out page, what lacks the start or the end of a sentence is a piece of a table or a figure."""
    letters = sum(map(str.isalpha, text))
    if letters < 0.4 * len(text.replace(" ", "")) or letters < 2 or _CITATION.search(text):
        return False
    words, ended = text.split(), bool(ENDED.search(text)) or text.endswith(":")
    if text.lower() == text.upper():  # a script with no capitals, and perhaps no spaces or full stops
        return ended or letters >= 20
    if laid_out:
        starts = re.match(r"[\w\"'‘“«(\[¿¡…]", text) and not (words[0].islower() and text[0].isalpha())
        address = len(words) > 7 and sum(word.istitle() for word in words) > 2 * sum(map(str.islower, words))
        whole = ended or (listed and len(words) >= 6)
        return whole and len(words) >= 3 and bool(starts) and not address
    return ended or (len(words) >= 4 and sum(word[0].islower() for word in words) >= len(words) / 2)
