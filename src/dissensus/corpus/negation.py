"""Whether a sentence says that a belief is not held."""

import re

from dissensus.corpus.grammar import AND, FINITE, NOT, OPENERS, PAUSES, Range, Sentence, vocabulary

_DENIALS = NOT - {"neither"} | vocabulary(
    "refuse refuses refused fail fails failed cease ceased unlikely unable stopped hard difficult impossible"
)
_FEW = re.compile(
    r"(very |relatively |only a |only )?few\b|no\b|none|nobody|neither|not (?!only|surpri)|fewer than"
    r"|a (small )?minority|(hardly|scarcely) any|almost no|only [1-4]?\d(\.\d+)? ?(%|per)"
)


def denials(s: Sentence, start: int, end: int) -> int:
    """How often the words before a trigger deny it."""
    if "more" in (s[end - 1], s[end + 1]) and {"never", "could"} & set(s.words[start:end]):
        return 0  # "never more hopeful", "could not agree more"
    return sum(
        (s[i] in _DENIALS and s[i + 1] not in ("only", "just", "merely", "surprisingly"))
        or f"{s[i]} {s[i + 1]}" in ("far from", "less likely")
        for i in range(start, end)
    )


def hardly_anyone(s: Sentence, who: Range | None) -> bool:
    if not who:
        return False
    return bool(
        _FEW.match(" ".join(s.words[who[0] - s.adverb(who[0] - 1) : who[1]])) or _FEW.match(s[who[0]])
    )


def in_question(s: Sentence, head: int, who: Range | None) -> bool:
    """Whether the sentence asks about the belief, or denies a clause that holds it: "It is not true that"."""
    start = min(head, who[0]) if who else head
    if s[start - 1] == "whether" or (
        s[s.on_to(head, tuple(".?!;"))] == "?" and FINITE & {s[0], s[start - 1]}
    ):
        return True
    earlier = s.words[s.back_to(start, PAUSES | AND | OPENERS | {"who", "which"}) : start]
    denied = (NOT | {"false", "untrue", "wrong"}) & set(earlier[:-1])
    return bool(denied and start < head and not {"surprising", "only"} & set(earlier))
