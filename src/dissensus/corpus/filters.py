"""What a text or a date has to be like to stay in a sample."""

import re
from collections.abc import Mapping, Sequence
from datetime import date

import polars as pl

from dissensus.core.errors import UsageError, clip
from dissensus.corpus.duplicates import wording
from dissensus.corpus.triggers import Triggers

# Not the country (US), a numeral (World War I, I-95) or i.e.; "mine" is more often a pit.
_FIRST_PERSON = re.compile(
    r"\b((?i:we|me|my|myself|our|ours|ourselves|let['’]s)|[Uu]s"
    r"|(?<!War )(?<!Part )(?<!Title )(?<!Phase )(?<![(.])[Ii](?![-.)]\w|\)))\b"
)


def word_counts(texts: pl.Series) -> pl.Series:
    """A word stands between spaces, and has a letter or a digit."""
    return texts.str.count_matches(r"\S*[\p{L}\p{N}]\S*")


def has_script(texts: pl.Series, scripts: Sequence[str]) -> pl.Series:
    return texts.str.contains(rf"[\p{{L}}&&{_letters(scripts, 'sc')}]")


def only_script(texts: pl.Series, scripts: Sequence[str]) -> pl.Series:
    others = rf"[\p{{L}}--\p{{sc=Common}}--{_letters(scripts, 'scx')}]"
    return has_script(texts, scripts) & ~texts.str.contains(others)


def _letters(scripts: Sequence[str], key: str) -> str:
    patterns = [rf"\p{{{key}={re.sub(r'[^A-Za-z]', '', script)}}}" for script in scripts]
    for script, pattern in zip(scripts, patterns, strict=True):
        try:
            pl.Series(["a"]).str.contains(pattern)
        except pl.exceptions.ComputeError:
            raise UsageError(
                f'"{clip(script)}" is no script. Give its Unicode name, such as Latin, Arabic, Cyrillic or Han.'
            ) from None
    return f"[{''.join(patterns)}]"


def in_first_person(texts: pl.Series) -> pl.Series:
    return pl.Series([bool(_FIRST_PERSON.search(text)) for text in texts], dtype=pl.Boolean)


def first_targets(texts: pl.Series, targets: Mapping[str, Sequence[str]]) -> pl.Series:
    """The first target that each text names: by its name or an alias, as it stands or as an English plural."""
    written = [
        *((name, name) for name in sorted(targets)),
        *((alias, name) for name in sorted(targets) for alias in targets[name]),
    ]
    written += [(_plural(form), name) for form, name in written if form[-1].islower()]
    meanings: dict[str, tuple[str, str]] = {}
    for form, name in written:
        meanings.setdefault(wording(form), (form, name))
    finder = Triggers(form.replace("...", " ") for form, _ in written)

    def first(text: str) -> str | None:
        for start, end in finder.find(text):
            form, name = meanings.get(wording(text[start:end]), ("", None))
            if name and (text[start:end].isupper() or not form.isupper() or len(form) > 4):  # WHO is not who
                return name
        return None

    return pl.Series([first(text) for text in texts], dtype=pl.String)


def _plural(noun: str) -> str:
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if re.search(r"([sxz]|[cs]h)$", noun) else "s")


def nearest_events(days: pl.Series, events: Sequence[tuple[str, date, date]], margin: int) -> pl.Series:
    """For each day, the nearest event that it falls in or within `margin` days of. Of two, the later to start."""

    def nearest(day: date) -> str | None:
        away, _, name = min(
            (max((start - day).days, (day - end).days, 0), day - start, name) for name, start, end in events
        )
        return name if away <= margin else None

    names = {day: nearest(day) for day in days.drop_nulls().unique()}
    return pl.Series([names.get(day) for day in days], dtype=pl.String)
