"""One offline HTML page from sections of text, tables and charts. It has no script and loads nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files

from dissensus.core.results import Table

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


@dataclass(frozen=True)
class Html:
    """Markup that is already safe, such as a chart."""

    markup: str

    def _repr_html_(self) -> str:
        return self.markup


@dataclass(frozen=True)
class Folded:
    """Parts that stay closed until the reader opens them."""

    title: str
    parts: Sequence["Part"]


Part = str | Table | Html | Folded


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]  # a result's `view()` will do


def stylesheet() -> str:
    return files(__package__).joinpath("page.css").read_text(encoding="utf-8")


def page(title: str, sections: Sequence[Section], lead: Sequence[Part] = (), style: str = "") -> str:
    """A whole page. `lead` stands under the title, and `style` adds to the stylesheet."""
    links = "".join(f'<li><a href="#s{n}">{escape(s.title)}</a></li>' for n, s in enumerate(sections, 1))
    contents = f'<nav aria-label="Contents"><ul>{links}</ul></nav>' if len(sections) > 2 else ""
    body = "\n".join(
        f'<section id="s{n}"><h2 dir="auto">{escape(section.title)}</h2>\n{markup(section.parts)}</section>'
        for n, section in enumerate(sections, 1)
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{escape(title)}</title>
<style>{stylesheet()}{style}</style>
</head>
<body>
<header><h1 dir="auto">{escape(title)}</h1>{markup(lead)}{contents}</header>
<main>
{body}
</main>
</body>
</html>
"""


def markup(parts: Iterable[Part]) -> str:
    """Parts as HTML with no inline style or script, so that a page with a strict policy can embed it."""
    return "\n".join(map(_markup, parts))


def _markup(part: Part) -> str:
    if isinstance(part, str):
        return f"<p>{escape(part)}</p>"
    if isinstance(part, Folded):
        return f"<details><summary>{escape(part.title)}</summary>\n{markup(part.parts)}</details>"
    if isinstance(part, Table):  # a keyboard can scroll only what it can focus
        return f'<div class="scroll" tabindex="0">{part._repr_html_()}</div>'
    return part.markup
