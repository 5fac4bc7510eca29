"""The three ways to state a belief: "they think X", "X is thought" and "their belief that X"."""

import re
from typing import NamedTuple

from dissensus.corpus import grammar as g
from dissensus.corpus.clauses import (
    antecedent,
    clause_end,
    earlier_subject,
    main_subject,
    subject,
    verb_group,
)
from dissensus.corpus.grammar import Range, Sentence, vocabulary
from dissensus.corpus.negation import denials, hardly_anyone

# These two match the start of a trigger's word, and the rest match whole words.
FOR = re.compile(
    "want|wish|desir|prefer|favou?r|inten|willing|eager|keen|interest|lik(e|ing)|lov|enjoy|appreciat|valu|priz|"
    "emphasis|popular|satisf|happy|proud|approv|trust|hop(e|ing)|optimis|acceptable|support|welcom|admir"
)
_THINKS = re.compile("believ|think|thought|argu|sa[iy]|assum|claim|insist|convinced|confident|sure|reali")
_NOUN = re.compile(
    "(belief|opinion|attitude|myth|stigma|emphasi|.*(tion|ence|ness|ism|ance|ancy|ment|ity))s?"
)
_NOUN_OR_VERB = re.compile(
    "(view|concern|fear|hope|worry|worrie|doubt|desire|wish|wishe|claim|feeling|interest|trust|distrust|mistrust|"
    "understanding|thought|thinking|finding|love|dislike|regret|favou?r)s?"
)
# "Farmers are worried" names the believer first, though it looks like "Rice is preferred".
_FELT = re.compile(
    "(un)?convinced|concerned|worried|interested|.*satisfied|disappointed|frustrated|ashamed|opposed"
)
_OF_THINGS = re.compile("(un)?(popular|acceptable|desirable)")
_PARTICIPLE = re.compile(r"\w+[^e]ed|agreed|thought|felt|seen|found|said|understood|held|known")
_HOLDS = re.compile(
    "ha(ve|s|d|ving)|h[eo]lds?|puts?|took|lost|(express|shar|voic|rais|show|report|indicat|stat|plac|mention|"
    "describ|demonstrat|cit|display|develop|gain|lack|los|reflect|highlight|tak)(e|es|s|ed|ing)?"
)
_REJECTS = re.compile("(reject|dismiss|disput|challeng|question|abandon|refut)(e|es|s|ed)?")
_LINKS = vocabulary("of for about in to toward towards over with on at by regarding against among from")
_LACKING = vocabulary("no neither little lack lacked lacks lost without")
_AMONG = ("among", "amongst")


class Parts(NamedTuple):
    believer: Range | None  # in tokens
    belief: Range | None
    negations: int


def parts_of(s: Sentence, head: int) -> Parts:
    start = verb_group(s, head)
    helped = bool(set(s.words[start:head]) & (g.FINITE | g.BE))
    determined = s[start - 1] in g.ARTICLES | g.PREPOSITIONS - {"to"} | {"'s"} and not helped
    if _NOUN.fullmatch(s[head]) or (_NOUN_OR_VERB.fullmatch(s[head]) and (determined or _is_noun(s, head))):
        return _noun(s, head)
    participle = _PARTICIPLE.fullmatch(s[head]) and not _FELT.fullmatch(s[head])
    if _OF_THINGS.fullmatch(s[head]) or (participle and (determined or _is_passive(s, start, head))):
        return _passive(s, start, head)
    return _active(s, start, head)


def _is_noun(s: Sentence, head: int) -> bool:
    word, before, after = s[head], s[head - 1], s[head + 1]
    if before in g.PERSONAL | g.FINITE - g.BE - {"have", "has", "had"} | {"not", "n't", "who", "to"}:
        return False
    if word.endswith(("ing", "thought")):
        return before not in g.FUNCTION | {","} and s[head - 2] in g.ARTICLES and word != "thought"
    held = _HOLDS.fullmatch(before) or (_HOLDS.fullmatch(s[head - 2]) and not before.endswith("s"))
    modified = s[head - 2] in ("a", "an") or before in _LACKING | {"this", "these", ""}
    modified = modified or before.endswith(("sive", "ous", "ful", "spread", "strong", "deep"))
    return bool(
        held or modified or after in g.FINITE | {"of", "among"} or word.startswith(("concern", "inter"))
    )


def _is_passive(s: Sentence, start: int, head: int) -> bool:
    """Whether a form such as "considered" is a participle, with or without "is", rather than the past tense."""
    word, before, after, group = s[head], s[start - 1], s[head + 1], set(s.words[start:head])
    if group & g.BE or (before == "most" and s[start - 2] in g.ARTICLES):
        return True
    if s[head - 1] in g.PERSONAL or group & g.FINITE:
        return False
    if after in ("as", "by") or (start == 0 and (head == 1 or after not in g.FUNCTION)):
        return True
    if after == "to":
        return not FOR.match(word) and word not in ("agreed", "claimed")
    if after == "that" or not word.startswith(("consider", "deem", "perceiv", "judg")):
        return False
    if before in g.AND:
        return bool(g.BE & set(s.words[:head]))
    clause = s.back_to(start, g.PAUSES | g.OPENERS | g.RELATIVES | g.AND)
    return before in (",", "although", "though", "if") or (
        after not in g.FUNCTION and s.has_verb(clause, start - 1)
    )


def _complement(s: Sentence, start: int, head: int) -> Range | None:
    """What follows a trigger, less the words that lead into it."""
    while s.aside(start) or (s.adverb(start) and s[start + 1] in _LINKS | {"that", ","}):
        start += 1
    start += s[start] in g.QUOTES and s[start + 1] == "that"
    if s[start] == "," and s[(close := s.on_to(start + 1, (",",))) + 1] in ("that", "to"):
        start = close + 1
    that = s.on_to(start, g.PAUSES | {"that"})
    near = that < start + (14 if s[head].startswith("agree") else 7)
    if s[start] in ("with", "in", "at", "from", "among", "by") and s[that] == "that" and near:
        start = start if s.verb(that + 1) else that  # "agree with them that"
    word, after = s[start], s[start + 1]
    opens = head < 4 and s[head - 1] not in g.BE and not s.has_verb(0, head)  # "We felt, if"
    said = word in (":", ",") and (after in g.QUOTES or s[head].startswith("sa") or opens)
    if word in g.PAUSES | g.AND and not said:
        return None
    if word in ("this", "that", "so", "it") and after in g.PAUSES and (word, after) != ("that", ","):
        return start, start + 1
    proposition = said or (word in ("that", "whether") and not s.verb(start + 1))
    if proposition or word in _LINKS - {"to"} or (word == "to" and s[head].startswith("oppos")):
        start += word != "whether"
    elif _THINKS.match(s[head]) or word in g.OPENERS:
        proposition = word != "to"
    elif not FOR.match(s[head]) and word != "to":
        proposition = s.first_verb(start + 1, s.on_to(start, g.PAUSES | g.AND | g.OPENERS)) is not None
    return s.trimmed(start, clause_end(s, start, proposition))


def _active(s: Sentence, start: int, head: int) -> Parts:
    after = head + 1
    if s[start - 1] in g.ARTICLES | {"make", "makes", "made", "making"}:  # "a hopeful sign", "make sure"
        return Parts(None, None, 0)
    if s[after] in ("and", "or") and s[after + 2] in g.DETERMINERS | _LINKS | {"that"}:
        after += 2 * (s[after + 1] not in g.FUNCTION)  # "trust and respect the elders"
    if s.closes_quotation(head):  # "X," said a farmer
        return Parts(s.trimmed(after, s.on_to(after, g.PAUSES)), s.trimmed(0, start), 0)
    who = subject(s, start)
    if not who and s[head].endswith("ing") and start <= 1:  # "Fearing X, farmers left"
        who = main_subject(s, s.on_to(head, (",",)) + 1, len(s))
    belief = _complement(s, after, head)
    if who and who[1] <= start:
        belief = _fronted(s, who, after, belief)
    return Parts(who, belief, denials(s, start, head) + hardly_anyone(s, who))


def _fronted(s: Sentence, who: Range, after: int, belief: Range | None) -> Range | None:
    """A belief may start before its believer: "the seed that they prefer", "X, they say"."""
    first, before = who[0], s[who[0] - 1]
    said = s[after - 1].startswith("sa") and (s[after] in g.PREPOSITIONS or s.closes_quotation(first))
    if (before == "," or s.closes_quotation(first)) and (said or not belief) and s[after] not in g.AND:
        return s.trimmed(0, first if s.has_verb(0, first) else clause_end(s, after + 1, True))
    noun = before.isalpha() and before not in g.FUNCTION and not s.verb(first - 1)
    gap = not belief or s[after] in g.FINITE | {"as"} or (s[after], s[after + 1]) == ("to", "be")
    gap = gap or (before == "which" and s[first - 2] not in g.PREPOSITIONS and s[after] not in g.FUNCTION)
    if gap and (noun or before in g.RELATIVES) and s[who[1]] not in g.RELATIVES | {","}:
        thing = antecedent(s, first - (not noun))
        return thing and (thing[0], (belief or thing)[1])
    return belief


def _passive(s: Sentence, start: int, head: int) -> Parts:
    """The belief is the whole clause, with its trigger and any "not", since its two halves lie apart."""
    end = clause_end(s, head + 1 if s[head + 1] == "," and s[head + 2] in ("by", *_AMONG) else head, False)
    who, by = _agent(s, head, end)
    negations = denials(s, start, head) + hardly_anyone(s, who)
    that = s.on_to(head, ("that",))
    if s[start - 1] == "it" and that < end and s[head + 1] in g.PREPOSITIONS - {"to"} | {"that"}:
        return Parts(who, _complement(s, that, head), negations)  # "It is widely believed that X"
    if who and who[1] >= (s.trimmed(head, end) or (0, end))[1]:
        end = by
    first = start
    while s[first - 1] in g.DETERMINERS | {"'s"} or (first < start and s.adverb(first - 1)):
        first -= 1
    if first == start > 0 and s[start - 1] not in g.PREPOSITIONS - {"to"}:
        bare = s[start - 1] not in g.AND | g.OPENERS and not set(s.words[start:head]) & (g.FINITE | g.BE)
        thing = antecedent(s, start) if bare else subject(s, start)
        negations += not bare and hardly_anyone(s, thing)
    elif g.BE & {s[first - 1], s[first - 2]}:  # "Rice is the preferred crop"
        group = verb_group(s, first - (s[first - 1] not in g.BE))
        thing, negations = subject(s, group), negations + denials(s, group, first)
    elif not start and s[head + 1] in g.FUNCTION:  # "Long seen as a weed, the plant"
        thing, end = (0, head), (main_subject(s, end + 1, len(s)) or (0, end))[1]
    else:  # "the preferred crop is rice"
        thing = min(first, (antecedent(s, head + 1) or (first,))[0]), head
    if not who and s[0] in (*_AMONG, "according") and thing and thing[0] == s.on_to(0, (",",)) + 1:
        who = s.trimmed(1 + (s[1] == "to"), thing[0])
    who = who or (_possessor(s, head) if first < start else None)
    return Parts(who, thing and s.trimmed(min(thing[0], head), end), negations)


def _agent(s: Sentence, head: int, end: int) -> tuple[Range | None, int]:
    """The people after "by" or "among", and the place of that word."""
    for by in range(head + 1, end):
        word, after, near = s[by], s[by + 1], by == head + 1
        if word in g.RELATIVES or (word == "to" and after != "be" and not near):
            break
        own = near and (word, s[head][-4:]) in (("with", "ular"), ("to", "able"))  # popular, acceptable
        if not (own or word in ("by", *_AMONG)) or s[by - 1] in g.BE or s[by + 2] == "most":
            continue
        means = after.endswith("ing") or after == "far" or (after.isdigit() and len(after) == 4)
        # "caused by" belongs to another verb, and "expected to rise by" gives an amount.
        others = _PARTICIPLE.fullmatch(s[by - 1]) or s[head].startswith(("expect", "anticip"))
        if not means and (near or word != "by" or not others):
            return s.trimmed(
                by + 1, min(s.on_to(by + 2, g.PAUSES | g.OPENERS | {"to", "that", "for"}), end)
            ), by
    return None, end


def _possessor(s: Sentence, head: int) -> Range | None:
    for i in range(head - 1, head - 4, -1):
        if s[i] in g.POSSESSIVE:
            return i, i + 1
        if s[i] == "'s":
            return antecedent(s, i)
        if s[i] in g.FUNCTION - {"most"} | {","}:
            break
    return None


def _noun(s: Sentence, head: int) -> Parts:
    first = head  # of the noun's phrase
    while head - first < 4 and s[first - 1] not in g.FUNCTION - g.DETERMINERS - {"much"} | g.PAUSES:
        if s[first] in g.ARTICLES or (_HOLDS.fullmatch(s[first - 1]) and s[first - 2] not in g.ARTICLES):
            break
        first -= 1
    opinion = s[first - 1] == "in" and s[head] in ("view", "opinion")
    who, after = _owner(s, head, opinion)
    negations = len(_LACKING & set(s.words[max(first - 1, 0) : head])) + (s[first - 2] == "lack")
    verb = first - 1 - (s[first - 1] == "of" and s[first - 2] in g.BE)  # "are of the view"
    rejected = bool(_REJECTS.fullmatch(s[verb]))
    if (
        rejected
        or _HOLDS.fullmatch(s[verb])
        or verb < first - 1
        or (s[verb] in g.BE and s[verb - 1] == "there")
    ):
        start = verb_group(s, verb)
        holder = None if s[start - 1] == "there" else subject(s, start)
        negations += denials(s, start, first) * (s[first] != "no") + hardly_anyone(s, holder) + rejected
        who = who or holder
    elif s[first - 1] in ("in", "on", "with", "for", "of") and s[head] in (
        "belief",
        "hope",
        "fear",
        "assumption",
    ):
        who = who or earlier_subject(s, first - 1)  # "They left in the belief that"
    if opinion and who and s[after] == ",":  # "In their view, X"
        return Parts(who, s.trimmed(after + 1, clause_end(s, after + 1, True)), 0)
    after += s[after] in g.BE and s[after + 1] in ("that", "to")
    if s[after] not in _LINKS | {"that", ","} or not (belief := _complement(s, after, head)):
        return Parts(who, None, negations)
    start, end = belief
    if (
        s[first - 1] in g.PAUSES and s[after - 1] not in g.BE
    ):  # the noun is a subject, whose verb ends the belief
        own = s[after] in ("that", "to")
        verbs = [i for i in range(start + 1, end) if s.verb(i) and (not own or s.has_verb(start, i - 1))]
        end = verbs[-own] if verbs else end
    if not who and (among := s.on_to(start, _AMONG)) < len(s):
        who, end = s.trimmed(among + 1, clause_end(s, among, False)), min(among, end)
    return Parts(who, s.trimmed(start, end), negations)


def _owner(s: Sentence, head: int, opinion: bool) -> tuple[Range | None, int]:
    """The people in "their view", "concern among X" or "the view of X that", and the place where they end."""
    who, after = _possessor(s, head), head + 1
    after += bool(_HOLDS.fullmatch(s[after])) and s[after + 1] in ("by", "among")
    link = s.on_to(after + 1, g.PAUSES | g.BE | {"that", "about", "toward", "towards", "regarding", "over"})
    people = g.PEOPLE.fullmatch(s[link - 1]) and s[link] not in g.PAUSES | g.BE
    if s[after] in ("by", *_AMONG) or (s[after] == "of" and not who and (people or opinion)):
        return s.trimmed(after + 1, link), link
    return who, after
