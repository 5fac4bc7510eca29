"""The lead's pages on what people answered: items, disputes, feedback, review, and the statistics."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Any
from urllib.parse import urlencode

import polars as pl
from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from dissensus.core.annotations import pick
from dissensus.core.errors import DataError, clip
from dissensus.core.results import Table
from dissensus.report.page import markup
from dissensus.study import progress, review
from dissensus.study.rounds import round_ids
from dissensus.web.lead import Lead, Text, page
from dissensus.workflows.live import Live, disputes, whole

router = APIRouter(prefix="/lead", include_in_schema=False)
PageNumber = Annotated[int, Query(alias="page", ge=1, le=10**9)]
PAGE = 25


def _live(request: Request) -> Live:
    live: Live = request.app.state.live
    return live


@router.get("/figures/{name}")
def figures(name: str, request: Request, caller: Lead, round: str = "") -> Response:
    with caller.reading() as (db, _):
        rounds = list(round_ids(db))
    name = pick(name, ("summary", "agreement", "consensus", "audit", "diagnosis", "rounds"), "page")
    return page(
        caller,
        "figures",
        here=name,
        body=markup(_live(request).figures(name, round or None)),
        rounds=rounds,
        round=round,
    )


@router.get("/items")
def items(request: Request, caller: Lead, search: str = "", number: PageNumber = 1) -> Response:
    caller.check()
    data = _live(request).of(whole)
    cells = pl.exclude("focus").str.to_lowercase().str.contains(search.lower(), literal=True)
    return _listing(
        request, caller, "items", data.items.filter(pl.any_horizontal(cells))["item"], number, search
    )


@router.get("/disputed")
def disputed(request: Request, caller: Lead, number: PageNumber = 1) -> Response:
    caller.check()
    return _listing(request, caller, "disputed", _live(request).of(disputes)["item"], number, "")


def _listing(
    request: Request, caller: Lead, here: str, names: pl.Series, number: int, search: str
) -> Response:
    shown = _cards(request, caller, names.slice((number - 1) * PAGE, PAGE).to_list())
    more = len(names) > number * PAGE
    return page(
        caller, "items", here=here, total=len(names), number=number, more=more, search=search, **shown
    )


@router.get("/item")
def item(name: str, request: Request, caller: Lead) -> Response:
    caller.check()
    data = _live(request).of(whole)
    if name not in data.items["item"]:
        raise DataError(f'There is no item "{clip(name)}".')
    answers = data.answers.filter(item=name).select(
        *("round", "annotator", "revision", "question", "value", "status", "reason", "rechecked"),
        pl.col("seconds").round().cast(pl.Int64, strict=False),
    )
    table = Table("Every answer", [column.capitalize() for column in answers.columns], answers.rows())
    return page(caller, "item", here="items", body=markup([table]), **_cards(request, caller, [name]))


def _cards(request: Request, caller: Lead, names: Sequence[str]) -> dict[str, Any]:
    """Items with their votes, verdicts, notes and causes."""
    data, chosen = _live(request).of(whole), pl.col("item").is_in(names)
    cards: dict[str, dict[str, Any]] = {
        row["item"]: {"cells": row, "votes": defaultdict(list), "verdicts": {}, "notes": [], "causes": []}
        for row in data.items.filter(chosen).iter_rows(named=True)
    }
    votes = data.counted.filter(chosen).group_by("item", "question", "value").len()
    for name, question, value, count in votes.sort(-pl.col("len").cast(pl.Int64), "value").iter_rows():
        cards[name]["votes"][question].append((value, count))
    for name, question, value, source in data.verdicts.filter(chosen).iter_rows():
        cards[name]["verdicts"][question] = (value, source)
    with caller.reading() as (db, _):
        notes, tags = progress.notes(db), progress.notes(db, causes=True)
    for key, rows in (("notes", notes), ("causes", tags)):
        for row in (row for row in rows if row.item in cards):
            cards[row.item][key].append(row if key == "notes" else row.text)
    causes = dict.fromkeys([*progress.CAUSES, *sorted(tag.text for tag in tags)])
    return {"cards": [cards[name] for name in names], "data": data, "causes": causes}


@router.post("/tag")
def tag(caller: Lead, item: Text, cause: Annotated[list[str], Form(default_factory=list)]) -> Response:
    with caller.writing() as (db, _):
        progress.tag(db, item, cause)
    return RedirectResponse(f"/lead/item?{urlencode({'name': item})}", 303)


@router.get("/feedback")
def feedback(caller: Lead) -> Response:
    with caller.reading() as (db, _):
        notes = progress.notes(db)
    return page(caller, "feedback", notes=notes)


@router.get("/review")
def reviews(request: Request, caller: Lead) -> Response:
    with caller.reading() as (db, _):
        cases = [(said, review.decide(said)) for said in review.opinions(db).values()]
    return page(caller, "review", cases=cases[::-1], body=markup(_live(request).figures("review")))
