"""The subject of a verb, and the end of what follows it."""

import re

from dissensus.corpus.grammar import (
    AND,
    ARTICLES,
    BE,
    DETERMINERS,
    FINITE,
    FUNCTION,
    NOT,
    OPENERS,
    PAUSES,
    PEOPLE,
    PERSONAL,
    PREPOSITIONS,
    QUOTES,
    RELATIVES,
    STOPS,
    Range,
    Sentence,
    vocabulary,
)

# Words that pass their subject on to the next verb: "tend to think", "reported feeling".
_BEFORE_TO = vocabulary(
    "tend tends tended seem seems seemed appear appears appeared come comes came begin begins began begun continue "
    "continues continued start started used likely unlikely inclined found reported said known refuse refuses "
    "refused fail fails failed cease ceased unable able learned learnt grown try tries tried"
)
_HELPERS = vocabulary(
    "seem seems seemed appear appears appeared feel feels felt reported described declare declared "
    "feeling quoted stopped grew having"
)
_ADJECTIVE = ("ic", "al", "ous", "ive", "ful", "able", "ed", "er", "ent")
_LEADING = OPENERS | PREPOSITIONS | vocabulary("such according given based compared following due")
_ADVERBIAL = re.compile("far from|at all|for (example|instance)|in (fact|general)|of course|(kind|sort) of")
_REASON = re.compile("(because|while|(as|so) (i|we|you|he|she|it|they)|(due|owing) to) ")
_AS = vocabulary("well many much such or whole")
_ABOUT = vocabulary("over about around between under nearly almost approximately only roughly more less just")


def verb_group(s: Sentence, verb: int) -> int:
    """Where the auxiliaries, adverbs and negations before a verb start."""
    i = verb
    while i > 1 or (i == 1 and s.adverb(0)):
        word = s[i - 1]
        # "they all agree", "are the most likely to agree"
        floats = word in ("all", "both", "each", "most") and (s[i - 2] in FINITE | PERSONAL or s.aside(i - 2))
        floats = floats or f"{word} {s[i]}" in ("the most", "most likely")
        if (word == "to" and s[i - 2] in _BEFORE_TO) or _ADVERBIAL.fullmatch(f"{s[i - 2]} {word}"):
            i -= 2
        elif word == "," and s[(opening := s.back_to(i - 1, (",",)) - 1) - 1] in FINITE | NOT:
            i = opening  # "do not, on the whole, believe"
        elif word in ("or", "nor") and s[i - 3] in NOT:  # "do not know or believe"
            i -= 2
        elif word == "to" and s[i - 2] in ("hard", "difficult", "impossible") and s[i - 3] == "it" and i > 4:
            i -= 4  # "find it hard to believe"
        elif word in FINITE | BE | NOT | _HELPERS or s.adverb(i - 1) or floats:
            i -= 1
        else:
            break
    return i


def subject(s: Sentence, end: int) -> Range | None:
    """The subject of the verb group that starts at `end`."""
    while s.aside(end - 1):
        end -= 1
    word = s[end - 1]
    if word in PERSONAL or (word in ("them", "us", "him", "me") and s[end - 2] not in PREPOSITIONS):
        pair = (s[end - 2], word) == ("and", "i") and s[end - 3].isalpha() and not s.has_verb(0, end)
        return end - 1 - 2 * pair, end
    if word in RELATIVES - {"that"} or (word == "that" and s[end - 2] not in FUNCTION | STOPS | {"", ","}):
        if s[end - 2] == "of" and s[end - 4] == ",":  # "workers, most of whom"
            end -= 2
        return antecedent(s, end - 1)
    if word == "to" and s[end - 3] in PERSONAL:  # "Those we spoke to"
        return _noun_phrase(s, _clause_start(s, end), end)
    if word in AND or word == "to" or word in ("as", "while", "when", "although", "though", "despite", "by"):
        return earlier_subject(s, end - 1)
    if word == ",":
        return _before_insertion(s, end - 1)
    return _noun_phrase(s, _clause_start(s, end), end)


def _before_insertion(s: Sentence, comma: int) -> Range | None:
    """The subject in "Farmers, by and large, think" or "They left, fearing"."""
    opening = s.back_to(comma, PAUSES) - 1
    if s[opening] == "," and s[opening - 1] in AND:
        return earlier_subject(s, opening - 1)
    if s[opening] == "," and not (s.has_verb(opening, comma) and s[opening + 1] not in RELATIVES | _LEADING):
        start = _clause_start(s, opening)
        if s[start] not in _LEADING and not s.first_verb(start, opening) and (found := subject(s, opening)):
            return found
    return earlier_subject(s, comma) or _noun_phrase(s, opening + 1, comma)


def _clause_start(s: Sentence, end: int) -> int:
    for i in range(end - 1, -1, -1):
        word = s[i]
        if word == ",":
            first = s.back_to(i, PAUSES)
            listed = s.on_to(i, AND) < end and i - first <= 5 and not s.has_verb(first, end)
            if _between_adjectives(s, i):
                continue
            if not listed or s[first] in _LEADING or s.adverb(first) or s[first].endswith(("ing", "ed")):
                return i + 1
        elif word in STOPS or (word in ('"', "“", "‘") and s[i - 1] in ("", ",", ":", "that", "said")):
            return i + 1
        elif word in ("as", "so") and _AS & {s[i - 1], s[i + 1], s[i + 2]}:  # "as well as", "or so"
            continue
        elif (
            (word in OPENERS | {"which", "whom", "what"} and not (word == "which" and s.verb(i + 1)))
            or (word == "that" and i + 1 < end and not _relative(s, i))
            or (word in AND and _joins_clauses(s, i))
        ):
            return i + 1
    return 0


def _between_adjectives(s: Sentence, comma: int) -> bool:
    adjective = s[comma - 1].endswith(_ADJECTIVE) and s[comma - 2] in ARTICLES | PREPOSITIONS
    return (
        adjective
        and s[comma + 1] not in FUNCTION
        and (s[comma + 1].endswith(_ADJECTIVE) or s.adverb(comma + 1))
    )


def _joins_clauses(s: Sentence, conjunction: int) -> bool:
    start = s.back_to(conjunction, PAUSES | OPENERS | {"that"})
    return bool(s.first_verb(start, conjunction)) or (
        conjunction - start > 12 and s[conjunction + 1] == "the"
    )


def _relative(s: Sentence, that: int) -> bool:
    after_noun = s[that - 1].endswith("s") and s[that - 1] not in FUNCTION and not s.verb(that - 1)
    return s.verb(that + 1) or (after_noun and s[that + 1] not in FUNCTION and not s.has_verb(0, that))


def _noun_phrase(s: Sentence, start: int, end: int) -> Range | None:
    """A subject, less any opening phrase or earlier clause that no comma sets off."""
    while start < end - 1 and (
        s[start] in AND | QUOTES | {"do", "does", "did"} or s.aside(start) or s.adverb(start)
    ):
        if s[start] in _ABOUT or (s[start].endswith("ly") and s[start + 1].endswith("ed")):
            break
        start += 1
    start += s[start] in ("after", "before") and not s.has_verb(start, end)
    verb = s.first_verb(start + 1, end - 1)
    # "P use efficiency" and "farmers interviewed in May" hold no clause.
    doubtful = verb and (s[verb + 1] in PREPOSITIONS or verb == end - 2) and s[verb] not in FINITE
    if verb and not (doubtful and not s[verb].startswith(("sa", "think", "thought"))):
        return antecedent(s, end)
    if s[start] in PREPOSITIONS - _ABOUT:
        later = range(start + 2, end)
        fresh = (i for i in later if s[i - 1] not in FUNCTION and (s[i] in DETERMINERS or s[i][0].isdigit()))
        start = next(fresh, end - 1 if end - start > 2 else end)
    return s.trimmed(start, end)


def antecedent(s: Sentence, end: int) -> Range | None:
    """The noun phrase that ends at `end`, or at a comma before it."""
    while s[end - 1] == "," or s.aside(end - 1):
        end -= 1
    first = _clause_start(s, end)
    if not s.has_verb(first, end - 1) and s[first] not in _LEADING:
        return s.trimmed(first, end)
    start = end - 1
    while start > first and (
        s[start - 1] == "of" or not (s.verb(start - 1) or s[start] in ARTICLES | {"those"})
    ):
        if s[start - 1] in FUNCTION - DETERMINERS - {"of", "and", "per"} or s[start - 1] == ",":
            break
        start -= 1
    return s.trimmed(start + (s[start] == "of"), end)


def main_subject(s: Sentence, start: int, end: int) -> Range | None:
    """The subject of the first main clause in a range."""
    while start < end:
        comma = min(s.on_to(start, (",",)), end)
        opening = (
            (s[start] in _LEADING - _ABOUT) or s[start].endswith("ing") or comma - start == s.adverb(start)
        )
        if not opening or not s.has_verb(comma, end):
            break
        start = comma + 1
    verb = s.first_verb(start + 1, end)
    return subject(s, verb_group(s, verb)) if verb else None


def earlier_subject(s: Sentence, end: int) -> Range | None:
    """The subject that a second verb shares with the clause before."""
    start = s.back_to(end, (";", ":", "."))
    for i in range(end - 2, start, -1):  # the nearest clause about people, or else the main one
        opens = s[i - 1] in OPENERS | {"that"} or (s[i - 1] in AND | {","} and s[i] in PERSONAL)
        if (
            opens
            and not s.verb(i)
            and (found := main_subject(s, i, end))
            and PEOPLE.fullmatch(s[found[1] - 1])
        ):
            return found
    return main_subject(s, start, end)


def clause_end(s: Sentence, start: int, proposition: bool) -> int:
    """Where a complement ends. A proposition runs on at least to its verb, and keeps the reasons inside it."""
    quoted, opened = False, start
    for i in range(start, len(s)):
        word, after = s[i], s[i + 1]
        if word in ("“", "”", '"'):
            quoted = word == "“" or (word == '"' and s.text.count('"', 0, s.spans[i][0]) % 2 == 0)
        if proposition and word == "that" and s[i - 1] in AND:
            opened = i + 1
        around_adverb = word == "," and any(s.adverb(i + side) and s[i + 2 * side] == "," for side in (-1, 1))
        if quoted or i == start or around_adverb:
            continue
        # Many verbs are unknown, so a long run of words before a conjunction is taken to hold one.
        long = i - opened >= 3 and word == "," and after in AND | OPENERS and not s.in_list(i)
        whole = not proposition or long or s.first_verb(opened, i) is not None
        if word in (";", ".", "?", "!", "•") or (word in STOPS and whole):
            return i
        if not whole or ("that" in (after, s[i + 2] * (after in AND)) and proposition and after != "so"):
            continue
        if word == ",":
            conditional = proposition and s[opened] in OPENERS and "," not in s.words[opened:i]
            modal = proposition and after == "and" and s[i + 2] in ("have", "be")  # "should share, and have"
            if not (conditional or modal or s.in_list(i) or _between_adjectives(s, i) or s[i - 1] == after):
                return i
        elif word in ("whereas", "although", "though") or (word in AND and _new_clause(s, i, proposition)):
            return i
        if not proposition and _REASON.match(f"{word} {after} "):
            return i
    return len(s)


def _new_clause(s: Sentence, conjunction: int, proposition: bool) -> bool:
    i = conjunction + 1
    while s.adverb(i):
        i += 1
    if proposition:
        follows = s[conjunction + 1] in ("therefore", "thus", "so", "hence") and s[i] in FINITE
        return s[i] in ("i", "we") or follows or (s.verb(i) and s[i + 1] == "that")
    # Not "to buy and sell the seed", nor "dried and stored in bags".
    inflected = s[i].endswith(("s", "ed")) or "to" not in s.words[:conjunction]
    verb = s.verb(i) and inflected and s[i + 1] in FUNCTION and not s[conjunction - 1].endswith("ed")
    ahead = range(i + 1, min(s.on_to(i, PAUSES | RELATIVES | OPENERS), i + 5))
    return s[i] in PERSONAL | FINITE or verb or (s[i] in DETERMINERS and any(s[k] in FINITE for k in ahead))
