"""Errors that say what was found, where, and the fix; and notes on what was done to the input."""

import difflib
import logging
from collections.abc import Iterable

# With no handler set, logging prints a warning's bare message on stderr.
log = logging.getLogger("dissensus")


class DissensusError(Exception):
    """A problem that the user can mend. The command line prints it without a traceback."""

    exit_code = 1


class DataError(DissensusError):
    """The input is not what it has to be."""


class UsageError(DissensusError):
    """The call is not what it has to be."""

    exit_code = 2


def note(message: str) -> None:
    """Tell the user something that they should know but need not act on."""
    log.warning(message)


def listing(names: Iterable[object], most: int = 12, last: str = "and") -> str:
    """`a, b and c`, cut short after `most` names."""
    words = [clip(str(name)) for name in names]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words) or "none"


def suggest(word: str, choices: Iterable[str]) -> str:
    """A closing ` Did you mean "x"?`, or nothing when no choice is near."""
    known = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(word[:200].casefold(), known, n=1)
    return f' Did you mean "{known[near[0]]}"?' if near else ""


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def clip(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
