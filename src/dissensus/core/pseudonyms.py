"""Stand-in names for what leaves the research team."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from dissensus.core.annotations import Annotations

PSEUDONYM = re.compile(r"A[0-9]+-[0-9a-f]{4}")


def pseudonyms(data: Annotations) -> dict[str, str]:
    """A pseudonym for each annotator: the source's own, or else numbers in an order that follows
    from what people answered, because alphabetical order would hint at their names."""
    names = data.annotators["annotator"].to_list()
    if all(map(PSEUDONYM.fullmatch, names)) and not data.pseudonyms:
        return {name: name for name in names}
    if all(name in data.pseudonyms for name in names):
        return {name: data.pseudonyms[name] for name in names}
    said = pl.concat_str("item", "question", "value", separator="\t").sort().str.join("\n")
    digests = {
        name: hashlib.sha256(text.encode()).digest()
        for name, text in data.answers.group_by("annotator").agg(said).iter_rows()
    }
    names.sort(key=lambda name: (digests.get(name, b""), name))
    # The tag keeps the people of two exports apart.
    tag = hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()[:4]
    return {name: f"A{place:0{len(str(len(names)))}}-{tag}" for place, name in enumerate(names, 1)}


def pseudonymous(data: Annotations) -> Annotations:
    """The same annotations under pseudonyms."""
    names = pseudonyms(data)
    return replace(renamed(data, names), pseudonyms={name: name for name in names.values()})


def renamed(data: Annotations, names: Mapping[str, str]) -> Annotations:
    column = pl.col("annotator").replace(names)
    annotators = data.annotators.with_columns(column).sort("annotator")
    return replace(data, answers=data.answers.with_columns(column), annotators=annotators)
