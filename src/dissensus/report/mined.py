"""The map of mined beliefs: one offline page, whose script draws only what is being read."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from importlib.resources import files
from string import Template

import polars as pl

from dissensus.core.results import Table
from dissensus.report.page import Folded, Part, markup, stylesheet

CAUTION = (
    "A model picked these sentences and rules took them apart, so some are wrong. Each has its evidence."
)
CONTEXT = 1500  # characters of the paragraph on each side of the sentence
_SHOWN = (
    "sentence start who what polarity attitude holder needs_context referent_guess topic kind claim group side "
    "document page score similarity"
)


def mined_page(
    beliefs: pl.DataFrame,
    topics: Sequence[str],
    links: Mapping[str, str],
    lead: Sequence[str],
    skipped: Sequence[Mapping[str, str]],
) -> str:
    """`links` holds the address of each document."""
    parts: list[Part] = [*lead, CAUTION]
    if skipped:
        rows = [(entry["document"], entry["cause"]) for entry in skipped]
        parts.append(Folded("Documents that were not read", [Table("", ["Document", "Cause"], rows)]))
    columns = beliefs.select(*_SHOWN.split(), end=pl.col("start") + pl.col("trigger").str.len_chars())
    around = [
        paragraph.partition(sentence) for paragraph, sentence in beliefs["paragraph", "sentence"].iter_rows()
    ]
    script, style, frame = (_source(kind) for kind in ("js", "css", "html"))
    return Template(frame).substitute(
        digest=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=stylesheet() + style,
        lead=markup(parts),
        beliefs=_data(
            {"columns": columns.to_dict(as_series=False), "topics": topics, "links": [*links.items()]}
        ),
        paragraphs=_data([_cut(before, after) for before, _, after in around]),
        script=script,
    )


def _cut(before: str, after: str) -> tuple[str, str]:
    return "…" * (len(before) > CONTEXT) + before[-CONTEXT:], after[:CONTEXT] + "…" * (len(after) > CONTEXT)


def _source(kind: str) -> str:
    return files(__package__).joinpath(f"mined.{kind}").read_text(encoding="utf-8")


def _data(value: object) -> str:
    """JSON that cannot end the element that holds it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
