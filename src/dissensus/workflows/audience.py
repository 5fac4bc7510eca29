"""Whom a model answers as: a person, a profile, or a population given as shares of profiles."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from dissensus.core.annotations import pick
from dissensus.core.errors import DataError, UsageError, listing, note, suggest
from dissensus.core.question import number
from dissensus.files.tables import read_table
from dissensus.models.about import About
from dissensus.models.people import People, Profile

As = str | Path | Sequence[str] | Mapping[str, float] | None
Audience = list[tuple[Profile, float]]  # each with its share

_SHARE = re.compile(r":\s*(-?[\d.]+)\s*%?\s*(?:[,;+]|$)")


def audience_of(given: As, about: About, annotators: pl.DataFrame) -> Audience:
    """`annotators` may hold the profile of someone whom the model never met."""
    if not given:
        return [({}, 1.0)]
    if not about.people.traits:
        raise UsageError(
            f"This model has {about.recipe.views} views, so it speaks for no one in particular. For --as, train "
            "with --views annotator, profile or separate."
        )
    if isinstance(given, Mapping):
        parts: list[tuple[str | Profile, float | None]] = [*given.items()]
    else:
        texts = [str(given)] if isinstance(given, str | Path) else given
        parts = [part for text in texts for part in _parts(text, about.people)]
    shares = [1.0 if all(share is None for _, share in parts) else own for _, own in parts]
    known = [share for share in shares if share is not None and share >= 0]
    if len(known) < len(parts) or not sum(known):
        raise UsageError("--as needs a share of 0 or more for every part, as in politics=liberal:0.6.")
    return [
        (_profile(who, about, annotators), share / sum(known))
        for (who, _), share in zip(parts, known, strict=True)
    ]


def _parts(text: str, people: People) -> list[tuple[str | Profile, float | None]]:
    if people.knows("annotator", text):
        return [(text, None)]
    if Path(text).suffix.lower() in (".csv", ".tsv", ".xlsx", ".jsonl"):
        sheet = read_table(text)
        shares = [number((cell or "").strip("% ")) for cell in sheet.frame[sheet.need("share")]]
        if None in shares:
            raise DataError(f"{sheet.where(shares.index(None))}: the share is no number.")
        return [*zip(sheet.frame.drop(sheet.need("share")).rows(named=True), shares, strict=True)]
    *pairs, rest = _SHARE.split(text)
    parts: list[tuple[str | Profile, float | None]] = [
        *zip(pairs[::2], map(number, pairs[1::2]), strict=True)
    ]
    return parts + [(rest, None)] * bool(rest.strip())


def _profile(who: str | Profile, about: About, annotators: pl.DataFrame) -> Profile:
    people = about.people
    if isinstance(who, str):
        if "=" not in who or people.knows("annotator", who):
            return _person(who.strip(), about, annotators)
        who = dict(part.partition("=")[::2] for part in re.split(r",(?=[^,=]+=)", who))
    if not people.columns:
        raise UsageError("This model learned no profiles. Name a person, or train it with --profile COLUMN.")
    profile = {
        pick(name, people.columns, "profile column"): v.strip() for name, v in who.items() if v is not None
    }
    for column, value in profile.items():
        if not people.knows(column, value):
            shared = people.columns[column]
            others = f" Several had {listing(shared)}.{suggest(value, shared)}" if shared else ""
            raise UsageError(f'Nobody in training had {column} "{value}".{others}')
    return profile


def _person(name: str, about: About, annotators: pl.DataFrame) -> Profile:
    profile = next(annotators.filter(annotator=name).iter_rows(named=True), {"annotator": name})
    if about.recipe.views == "profile" or not about.people.knows("annotator", name):
        whose = (
            "their profile's" if about.people.places({**profile, "annotator": None}) else "the population's"
        )
        note(f'The model holds no view of "{name}" in person, so it gives {whose}.')
    return profile
