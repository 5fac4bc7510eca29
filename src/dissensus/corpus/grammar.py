"""Just enough English grammar to find where a subject starts and a clause ends.

There is no parser. Function words, punctuation and a few hundred common verbs mark the boundaries.
"""

import re
from collections.abc import Container

Range = tuple[int, int]


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


BE = vocabulary(
    "am is are was were be been being 'm 're become becomes became becoming remain remains remained"
)
FINITE = vocabulary(
    "am is are was were has have had do does did can cannot could will would shall should may might must "
    "ca wo 'm 're 've 'd 'll"
)
NOT = vocabulary("not n't never cannot rarely seldom hardly scarcely barely neither nor no")
PERSONAL = vocabulary("i we you he she it they")
POSSESSIVE = vocabulary("my our your his her its their")
ARTICLES = vocabulary("the a an") | POSSESSIVE
DETERMINERS = ARTICLES | vocabulary(
    "this these those some many most few several all both each every any no other another such one two three"
)
PREPOSITIONS = vocabulary(
    "of in on at to for from by with without about among amongst between across within into over under through "
    "during against toward towards around near per than like unlike despite via upon throughout beyond regarding "
    "including after before along outside behind above below"
)
AND = vocabulary("and but or yet nor")
RELATIVES = vocabulary("who whom which whose that")
OPENERS = vocabulary(
    "because although though while whilst whereas since if unless when whenever where whether as so until once why how"
)
STOPS = vocabulary("; : . ? ! — – -- •")
PAUSES = STOPS | {",", ""}
QUOTES = vocabulary("\" “ ” ‘ ' « »")
ADVERBS = vocabulary(
    "also often still now then always sometimes even just very quite rather more less well long once already thus "
    "therefore however moreover furthermore nevertheless nonetheless hence indeed instead further again too much "
    "longer ever perhaps today meanwhile overall somewhat almost far here likewise maybe"
)
FUNCTION = BE | FINITE | NOT | PERSONAL | DETERMINERS | PREPOSITIONS | AND | RELATIVES | OPENERS | ADVERBS
_NO_ADVERB = vocabulary(
    "family supply elderly assembly italy july ally apply rely reply monopoly poly fly imply"
)
_NO_VERB = vocabulary("related based associated involved located aged randomised randomized")
_PAST = vocabulary(
    "said felt thought found saw made took gave came went got knew grew told held kept left met paid brought began "
    "became spoke chose bought sold lost led meant sent spent fell rose ran wrote understood built drew stood"
)
_VERBS = vocabulary(
    "say think feel believe know see find make take give get go come keep let put tell want need seem appear tend "
    "become remain continue include provide require allow help bring mean show suggest indicate reveal consider "
    "prefer expect agree argue grow live work use pay buy sell eat lead cause affect improve reduce increase "
    "depend exist occur belong contain produce receive rely lack play offer face try choose avoid protect prevent "
    "create apply ask learn lose meet send spend begin fall rise run hold perceive recognize recognise understand "
    "contribute deserve matter serve follow involve represent enable explain ensure hope fear trust report "
    "accept regard value view choose decide describe note state claim rate adopt"
)
PEOPLE = re.compile(
    r"\w+(ers|ors|ists|ants|ents|ians|ees|men)|people|children|staff|many|some|most|others|families|households|"
    r"communities|individuals|officials|nurses|locals|groups|professionals|members|experts|i|we|they|he|she"
)
_OBJECTS = ARTICLES | vocabulary("them us him every another anyone anything nothing themselves")
# A bracket, a pair of dashes or a spoken filler is one token, so that it hides its commas and full stops.
_TOKEN = re.compile(
    r"(?:, |(?<=[,.…] ))(?:you know|I mean),|"
    r"(?:--|—)(?:(?!--)[^—;.]){1,200}(?:--|—)|(?<= )[-–] [^;.–]{1,200}? [-–](?= )|"
    r"\([^()]{0,300}\)|\[[^\[\]]{0,300}\]|(?:[A-Za-z]\.){2,}|\b(?:al|etc|vs|Dr|Mrs?|Ms|St|spp?|[A-Z])\.(?= )"
    r"|\d+(?:[.,:–]\d+)+%?|\w+(?=n['’]t\b)|n['’]t\b|(?<=[\w\]])['’](?:m|re|ve|d|ll|s)\b|(?<=s)['’](?= \w)"
    r"|\w+(?:[-/&]\w+)*%?|--|\S"
)


class Sentence:
    """Tokens in lower case. Ranges of them are [start, end), and a place outside the sentence holds ""."""

    def __init__(self, text: str) -> None:
        self.text, self.spans = text, [token.span() for token in _TOKEN.finditer(text)]
        self.words = [text[start:end].lower().replace("’", "'") for start, end in self.spans]
        for i, word in enumerate(self.words):
            if word == "'s" and self[i - 1] in ("it", "that", "there", "he", "she", "what"):
                self.words[i] = "has" if self[i - 1].endswith("he") else "is"
            elif word == "'" and self[i - 1].endswith("s") and not re.search(r"(?<!\w)['‘]", text):
                self.words[i] = "'s"
            elif word[1:-1] in PERSONAL and word[0] == "[":  # an editor's "[she]"
                self.words[i] = word[1:-1]
            elif word == "-" and text[self.spans[i][0] - 1 : self.spans[i][1] + 1] == " - ":
                self.words[i] = "—"

    def __getitem__(self, i: int) -> str:
        return self.words[i] if 0 <= i < len(self.words) else ""

    def __len__(self) -> int:
        return len(self.words)

    def within(self, span: Range) -> list[int]:
        return [i for i, (start, end) in enumerate(self.spans) if start < span[1] and end > span[0]]

    def span(self, tokens: Range | None) -> Range | None:
        return tokens and (self.spans[tokens[0]][0], self.spans[tokens[1] - 1][1])

    def closes_quotation(self, end: int) -> bool:
        """Whether `,"` or `",` comes before a place. In `said, "We` the mark opens one."""
        marks = {self[end - 2], self[end - 1]}
        return (
            bool(marks & QUOTES and marks & set(",.?!")) and self.spans[end - 2][1] == self.spans[end - 1][0]
        )

    def adverb(self, i: int) -> bool:
        return self[i] in ADVERBS or (self[i].endswith("ly") and self[i] not in _NO_ADVERB)

    def aside(self, i: int) -> bool:
        return self[i].startswith(("(", "[", "—", "-", "–", ", ", "you ", "i ")) and len(self[i]) > 2

    def verb(self, i: int) -> bool:
        """Whether the word looks like the finite verb of a clause."""
        word, before, after = self[i], self[i - 1], self[i + 1]
        if word in FINITE or (word.startswith(("becom", "became", "remain")) and not word.endswith("ing")):
            return before != "to" and not self._name(i)
        if (
            word in FUNCTION | _NO_VERB
            or not word.isalpha()
            or word.endswith("ing")
            or self._name(i)
            or self.adverb(i)
        ):
            return False
        if before in ARTICLES | PREPOSITIONS | BE | {"", "'s"}:
            return False
        if word in _PAST or before in PERSONAL - {"it", "you"} or after in _OBJECTS:
            return True
        if word.endswith("ed") and len(word) > 4 and not word.endswith("eed"):
            opens = before in DETERMINERS or (self.adverb(i - 1) and self[i - 2] in ARTICLES | {""})
            return after != "by" and not (opens and after not in FUNCTION)  # "some insured farmers"
        if after in FINITE | {"of"}:
            return False
        if before.endswith("s") and word.endswith(("ise", "ize", "ate", "ify")):
            return True
        return word in _VERBS or re.sub("ies$", "y", word).removesuffix("s") in _VERBS

    def _name(self, i: int) -> bool:
        return i > 0 and self.text[self.spans[i][0]].isupper()

    def first_verb(self, start: int, end: int) -> int | None:
        """The main verb of a clause. One in a relative clause, or a participle before another verb, is passed over."""
        owed = False
        for i in range(start, end):
            if self[i] in ("who", "which") or (self[i] == "that" and i > start and self.verb(i + 1)):
                owed = True
            elif self.verb(i) and self[i - 1] not in FINITE | NOT:
                if not owed and not (self[i].endswith("ed") and self.verb(i + 1) and self[i + 1] in FINITE):
                    return i
                owed = False
        return None

    def has_verb(self, start: int, end: int) -> bool:
        return any(map(self.verb, range(start, end)))

    def back_to(self, end: int, marks: Container[str]) -> int:
        """The place after the last of the marks before `end`."""
        return next((i + 1 for i in range(end - 1, -1, -1) if self[i] in marks), 0)

    def on_to(self, start: int, marks: Container[str]) -> int:
        return next((i for i in range(start, len(self)) if self[i] in marks), len(self))

    def in_list(self, comma: int) -> bool:
        """Whether the comma parts the items of `a, b and c`."""
        if self[comma + 1] in ("and", "or"):
            earlier = self.back_to(comma, PAUSES)
            return self[earlier - 1] == "," and comma - earlier <= 4 and not self.has_verb(earlier, comma + 4)
        end = self.on_to(comma + 1, STOPS | {",", "and", "or"})
        item = end - comma <= 5 and not self.has_verb(comma + 1, end) and not self.adverb(comma + 1)
        first = self[comma + 1]
        if not item or first in OPENERS | RELATIVES | PREPOSITIONS | AND | {"such"} or first.endswith("ed"):
            return False
        if self[end] == "," and self[end + 1] not in ("and", "or"):
            return self.in_list(end)
        return self[end] not in STOPS | {""}

    def trimmed(self, start: int, end: int) -> Range | None:
        """A range without the punctuation, citations and loose function words at its ends."""
        while start < end and (not self[start][0].isalnum() or self[start] in AND or self.aside(start)):
            start += 1
        while start < end and (not self[end - 1][0].isalnum() or self[end - 1] in AND | ARTICLES - {"her"}):
            end -= 1
        if end - start > 1 and self[end - 1].isdigit() and self[end - 2] in ".,":  # a footnote's mark
            return self.trimmed(start, end - 1)
        inside = self.words[start:end]
        opened = inside.count('"') % 2 or inside.count("“") > inside.count("”")
        return (start, end + bool(opened and self[end] in ('"', "”"))) if inside else None
