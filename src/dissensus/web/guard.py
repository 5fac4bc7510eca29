"""What every request passes: a size limit, headers that confine the page, and who is asking."""

import hmac
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from fastapi import Depends, Request, Response
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dissensus.study.people import ROLES, digest, signed_in
from dissensus.study.store import Db, Refused, Row, Store

MOST_BYTES = 2**20
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        b"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"no-store"),
]


def guarded(app: ASGIApp) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def confined(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        async def replayed() -> Message:
            return messages.pop(0) if messages else await receive()

        if scope["type"] != "http":
            return await app(scope, receive, send)
        messages: list[Message] = []
        declared, size = int(dict(scope["headers"]).get(b"content-length", 0)), 0
        while max(declared, size) <= MOST_BYTES:
            messages.append(await receive())
            size += len(messages[-1].get("body", b""))
            if size <= MOST_BYTES and not messages[-1].get("more_body"):
                return await app(scope, replayed, confined)
        refusal = JSONResponse({"detail": "The request is larger than the limit of 1 MiB."}, 413)
        return await refusal(scope, receive, confined)

    return guard


@dataclass(frozen=True)
class Caller:
    """Whoever sent a request. Their token is checked inside each transaction, so revoking takes effect at once."""

    store: Store
    token: str
    roles: tuple[str, ...]
    browser: bool

    @contextmanager
    def reading(self) -> Iterator[tuple[Db, Row]]:
        with self.store.reading() as db:
            yield db, signed_in(db, self.token, self.roles)

    @contextmanager
    def writing(self) -> Iterator[tuple[Db, Row]]:
        with self.store.writing() as db:
            yield db, signed_in(db, self.token, self.roles)

    def check(self) -> None:
        """Refuse anyone else, ahead of work that has transactions of its own."""
        with self.reading():
            pass

    @property
    def csrf(self) -> str:
        return digest("csrf " + self.token)


def role(*roles: str) -> Any:
    """A route's caller, who must have one of these roles."""

    async def caller(request: Request) -> Caller:
        store = request.app.state.store
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return Caller(store, token.strip(), roles, browser=False)
        cookies = (request.cookies.get(cookie_name(store, name)) for name in (*roles, *ROLES))
        found = Caller(store, next(filter(None, cookies), ""), roles, browser=True)
        if not found.token:
            raise Refused(401, "Open your personal link to sign in. The study's lead can give you one.")
        if request.method != "GET":
            proof = request.headers.get("x-csrf-token") or (await request.form()).get("csrf")
            if not hmac.compare_digest(digest(str(proof)), digest(found.csrf)):
                raise Refused(403, "This page is out of date, or belongs to another sign-in. Reload it.")
        return found

    return Depends(caller)


def cookie_name(store: Store, role: str) -> str:
    """Cookies ignore ports, so each study has its own. So has each role, for a lead who tries an annotator's link."""
    return f"dissensus-{digest(store.salt)[:8]}-{role}"


def sign_in(request: Request, response: Response, role: str, token: str) -> None:
    name, secure = cookie_name(request.app.state.store, role), request.url.scheme == "https"
    response.set_cookie(name, token, max_age=180 * 86_400, httponly=True, samesite="lax", secure=secure)
