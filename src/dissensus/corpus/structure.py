"""Who believes what, by rules over a sentence and its trigger. A part is a span of the sentence, or None."""

import re
from typing import NamedTuple

from dissensus.corpus.clauses import earlier_subject
from dissensus.corpus.constructions import FOR, parts_of
from dissensus.corpus.grammar import FINITE, FUNCTION, PEOPLE, PERSONAL, PREPOSITIONS, Range, Sentence
from dissensus.corpus.negation import hardly_anyone, in_question

LONGEST = 150  # tokens. More is a list or a table that ran together.

# These match the start of a trigger's word.
_AGAINST = re.compile(
    "fear|afraid|worr|concern|anxious|pessimis|un(desir|willing|popular|satisf|happy|accept)|reluctan|hesitan|"
    "dis(lik|satisf|appoint|approv|trust)|hat(e|ing)|stigma|frustrat|ashamed|resent|regret|oppos|mistrust|"
    "suspicious|complain|blam|loath"
)
_DENYING = re.compile("doubt|disagree|disbelie|un(convinced|sure)|s[ck]eptic|den(y|ie)|reject|disput")


class Structure(NamedTuple):
    believer: Range | None = None  # in code points
    belief: Range | None = None
    polarity: str | None = None  # affirmed or negated
    attitude: str | None = None  # for or against, with any negation taken into account


def take_apart(text: str, trigger: Range) -> Structure:
    s = Sentence(text)
    if len(s) > LONGEST:
        return Structure()
    inside = s.within(trigger)
    if s.aside(inside[0]):  # what a bracket holds is read as a sentence of its own
        start, end = s.spans[inside[0]]
        return take_apart(" " * (start + 1) + text[start + 1 : end - 1], trigger)
    head = next((i for i in inside if s[i] not in FUNCTION - {"like"}), inside[0])  # as in "they value"
    who, what, negations = parts_of(s, head)
    who = who if who and _could_believe(s, *who) else None
    named = who and _named(s, who)
    believer, belief = s.span(named or who), s.span(what)
    if not belief or in_question(s, head, who):
        return Structure(believer, belief)
    negations += bool(_DENYING.match(s[head]))
    negations += bool(who and s[who[0] - 1] in ("that", "said") and hardly_anyone(s, named))
    negated, attitude = negations % 2, None
    if FOR.match(s[head]) and not (s[head].startswith(("appreciat", "trust")) and s[head + 1] == "that"):
        attitude = "against" if negated else "for"
    elif _AGAINST.match(s[head]) and not negated:  # not to oppose a thing is not to be for it
        attitude = "against"
    return Structure(believer, belief, "negated" if negated else "affirmed", attitude)


def _could_believe(s: Sentence, start: int, end: int) -> bool:
    """A guard against a boundary that was missed."""
    verb, nobody = s.first_verb(start + 1, end), PREPOSITIONS | {"there", "it", "this", "that"}
    return not (verb and s[verb] in FINITE) and s[end - 1] not in nobody


def _named(s: Sentence, who: Range) -> Range | None:
    """The people behind the pronoun in "Nurses said that they felt"."""
    named = earlier_subject(s, who[0]) if s[who[0]] == "they" else None
    words = s.words[slice(*named)][:4] if named else [""]
    return named if words[0] not in PERSONAL and any(map(PEOPLE.fullmatch, words)) else None
