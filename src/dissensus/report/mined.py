"""The page of mined beliefs."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import polars as pl

from dissensus.core.errors import plural
from dissensus.core.results import Table
from dissensus.report.page import Html, Section, page

STYLE = """
.beliefs { max-width: 50rem; padding-left: 2.5rem; }
.beliefs li { padding: 0.6rem 0; border-bottom: 1px solid var(--rule); content-visibility: auto; }
.beliefs p { margin: 0; }
.beliefs details { margin: 0.15rem 0 0; font-size: 0.87rem; }
.beliefs summary { color: var(--quiet); }
.beliefs details p { margin-top: 0.4rem; padding: 0.6rem 0.8rem; background: var(--tint); }
"""
CAUTION = (
    "A model picked these sentences, so some are wrong. Read each one whole: it may say that people do not "
    "hold a belief. Open the line under a sentence to see its paragraph."
)
CONTEXT = 1500  # characters of the paragraph on each side of the sentence


def mined_page(
    beliefs: pl.DataFrame, topics: Sequence[str], lead: Sequence[str], skipped: Sequence[Mapping[str, str]]
) -> str:
    sections = [_section(f"Nearest to “{topic}”", beliefs.filter(topic=topic)) for topic in topics]
    sections = sections or [_section("Surest first", beliefs)]
    if skipped:
        rows = [(entry["document"], entry["cause"]) for entry in skipped]
        sections.append(Section("Documents that were not read", [Table("", ["Document", "Cause"], rows)]))
    return page("Beliefs found in the documents", sections, [*lead, CAUTION], STYLE)


def _section(title: str, beliefs: pl.DataFrame) -> Section:
    entries = "\n".join(map(_entry, beliefs.iter_rows(named=True)))
    body = Html(f'<ol class="beliefs">{entries}</ol>') if entries else "None was found."
    return Section(f"{title}: {plural(beliefs.height, 'belief')}", [body])


def _entry(belief: Mapping[str, Any]) -> str:
    sentence, start = belief["sentence"], belief["start"]
    marked = f"{escape(sentence[:start])}<mark>{escape(belief['trigger'])}</mark>"
    marked += escape(sentence[start + len(belief["trigger"]) :])
    facts = [
        belief["document"] + (f", page {belief['page']}" if belief["page"] else ""),
        f"score {belief['score']:.2f}",
    ]
    if belief["similarity"] is not None:
        facts.append(f"similarity {belief['similarity']:.2f}")
    before, found, after = belief["paragraph"].partition(sentence)
    paragraph = f"{escape(before[-CONTEXT:])}<strong>{escape(found)}</strong>{escape(after[:CONTEXT])}"
    return (
        f'<li><p dir="auto">{marked}</p>'
        f'<details><summary>{escape(" · ".join(facts))}</summary><p dir="auto">{paragraph}</p></details></li>'
    )
