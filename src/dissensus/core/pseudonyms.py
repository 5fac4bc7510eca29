"""Stand-in names for what leaves the research team."""

import hashlib
from dataclasses import replace

import polars as pl

from dissensus.core.annotations import Annotations


def pseudonyms(data: Annotations) -> dict[str, str]:
    """A pseudonym for each annotator: the source's own, or else numbers in an order that follows
    from what people answered, because alphabetical order would hint at their names."""
    names = data.annotators["annotator"].to_list()
    if all(name in data.pseudonyms for name in names):
        return {name: data.pseudonyms[name] for name in names}
    said = pl.concat_str("item", "question", "value", separator="\t").sort().str.join("\n")
    digests = {
        name: hashlib.sha256(text.encode()).digest()
        for name, text in data.answers.group_by("annotator").agg(said).iter_rows()
    }
    names.sort(key=lambda name: (digests.get(name, b""), name))
    return {name: f"A{place:0{len(str(len(names)))}}" for place, name in enumerate(names, 1)}


def pseudonymous(data: Annotations) -> Annotations:
    """The same annotations under pseudonyms."""
    names = pseudonyms(data)
    renamed = pl.col("annotator").replace_strict(names, default=None, return_dtype=pl.String)
    return replace(
        data,
        answers=data.answers.with_columns(renamed),
        annotators=data.annotators.with_columns(renamed).sort("annotator"),
        pseudonyms={name: name for name in names.values()},
    )
