"""Paragraphs, and how the lines of one are joined."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

ENDED = re.compile(
    r"[.!?…؟۔।。！？።][\"'”’»)\]」]*(\s?[\[(]\w?\d[\d,:–\s-]{0,30}[\])])?$"
)  # perhaps with a citation
BULLET = re.compile(
    r"([•●▪■◦‣○□➢►\ue000-\uf8ff]\s*|([–—*-]|\(?(\d{1,2}|[a-z]|[ivx]{2,4})\)|\d{1,2}\.)\s+)(?=\S)"
)

_LIGATURES = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ufffe\U000f0000-\U0010ffff]")
_ACCENTS = dict(zip("´¨˜ˇ", "\u0301\u0308\u0303\u030c", strict=True))  # TeX draws them before their letter
_WORD = re.compile(r"\w+(?:-\w+)*")
_UNSPACED = re.compile("[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]")
_ENDINGS = re.compile(
    r"(ing|ed|ers?|est|ly|ness|ments?|less|able|ably|ages?|ally|ful|ish|more|over|fore|ity|tions?|\w\w?)"
)
_FIRST_HALVES = re.compile(
    r"low|high|long|short|small|large|well|ill|self|non|half|full|cross|semi|quasi|socio|one|two|three|four|five"
)
_SECOND_HALVES = re.compile(
    r"based|related|specific|scale|term|level|income|oriented|driven|making|free|owned|up|led"
)


@dataclass(frozen=True)
class Paragraph:
    lines: Sequence[str]
    pages: Sequence[int] = ()  # of each line, in a PDF
    heading: bool = False
    aside: bool = False  # a caption, or a line of small print


def tidy(line: str) -> str:
    """A line with plain letters for ligatures, and single spaces."""
    line = re.sub("[\xad\u2010]$", "-", line.strip())
    line = re.sub("([´¨˜ˇ])([aeiouyıncz])", lambda tex: tex[2].replace("ı", "i") + _ACCENTS[tex[1]], line)
    line = _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _INVISIBLE.sub("", line))
    return " ".join(unicodedata.normalize("NFC", line).split())


class Joiner:
    """Tells a word that a line broke from one that has a hyphen, mainly by how the document spells it elsewhere."""

    def __init__(self, paragraphs: Iterable[Paragraph]) -> None:
        self.words: set[str] = set()
        breaks = []
        for paragraph in paragraphs:
            words = [_WORD.findall(line.casefold()) for line in paragraph.lines]
            for (line, _), (before, after) in zip(pairwise(paragraph.lines), pairwise(words), strict=True):
                if line.endswith("-") and before and after:
                    breaks.append(before.pop() + after.pop(0))
            self.words.update(word for some in words for word in some)
        # Word processors break lines only at hyphens that are really there.
        self.breaks_words = len(breaks) < 8 or sum(word in self.words for word in breaks) > 0.15 * len(breaks)

    def pieces(self, lines: Sequence[str]) -> list[str]:
        """Each line as it stands in the joined text."""
        return [*(self._before(line, following) for line, following in pairwise(lines)), *lines[-1:]]

    def _before(self, line: str, following: str) -> str:
        first, second = re.search(r"(\w+-)*(\w+)-$", line[-60:]), _WORD.match(following)
        if first and second and second[0] in ("and", "or"):  # as in "pre- and post-harvest"
            return line + " "
        if not (first and second) or "://" in line.rpartition(" ")[2]:
            return line if _UNSPACED.match(line[-1:]) or re.search(r"\S[-–—/]$", line[-2:]) else line + " "
        return line if self._has_hyphen(first[0][:-1], second[0]) else line[:-1]

    def _has_hyphen(self, first: str, second: str) -> bool:
        left, right = first.rpartition("-")[2].casefold(), second.partition("-")[0].casefold()
        if f"{first}-{second}".casefold() in self.words or f"{left}-{right}" in self.words:
            return True
        if left + right in self.words:
            return False
        if not (first[-1].islower() and second[0].islower() and self.breaks_words):
            return True
        if _SECOND_HALVES.fullmatch(right):
            return True
        both_words = min(len(left), len(right)) > 3 and left in self.words and right in self.words
        return not _ENDINGS.fullmatch(right) and (both_words or bool(_FIRST_HALVES.fullmatch(left)))
