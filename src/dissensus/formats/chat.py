"""The chat completions protocol of OpenAI, which most servers of language models speak."""

import json
import os
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from http.client import HTTPException
from itertools import count
from typing import Any, TypeVar
from urllib import request
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit

from dissensus.core.errors import DataError, UsageError, clip
from dissensus.files.text import whole_characters

KEY_VARIABLE = "DISSENSUS_API_KEY"
MOST_BYTES, FIRST_WAIT, LONGEST_WAIT = 2**22, 1.0, 60.0

Message = dict[str, str]
T = TypeVar("T")


class Refusal(DataError):
    """The server will not take this request, and may take others."""


class Trouble(Refusal):
    """The server failed at every try of this request."""


@dataclass(frozen=True)
class Server:
    url: str = field(repr=False)  # its query may hold a secret
    retries: int
    timeout: float
    stopped: threading.Event = field(default_factory=threading.Event)  # ends every wait for another try

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not (valid and _plain(self.url)):
            raise UsageError("--url is no web address. Write it like http://127.0.0.1:8000/v1.")
        if "@" in parts.netloc:
            raise UsageError(f"--url holds a user name or a password. Put the key in {KEY_VARIABLE}.")
        if not _plain(_key()):
            raise UsageError(f"{KEY_VARIABLE} holds a space, or a character that no key has. Copy it again.")

    @property
    def base(self) -> str:
        parts = urlsplit(self.url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path.strip("/") else "/v1"
        return f"{parts.scheme}://{parts.netloc}{path}"

    def models(self) -> list[str]:
        """The names of its models, if it lists them."""
        try:
            return self._call("models", None, lambda body: [_hidden(model["id"]) for model in body["data"]])
        except DataError:
            return []

    def reply(self, messages: Sequence[Message], settings: Mapping[str, Any]) -> str:
        def content(body: Any) -> str:
            return _hidden(whole_characters(body["choices"][0]["message"].get("content") or ""))

        return self._call("chat/completions", {**settings, "messages": messages}, content)

    def _call(self, path: str, body: Mapping[str, Any] | None, read: Callable[[Any], T]) -> T:
        parts, address = urlsplit(self.url), f"{self.base}/{path}"
        headers = {"Content-Type": "application/json", "User-Agent": "dissensus"}
        headers |= {"Authorization": f"Bearer {_key()}"} if _key() else {}
        call = request.Request(
            address + f"?{parts.query}" * bool(parts.query),
            json.dumps(body).encode() if body else None,
            headers,
        )
        # A proxy could read a plain request, key and all, so only an encrypted one may go through it.
        opener = request.build_opener(
            _NoRedirects, request.ProxyHandler(None if parts.scheme == "https" else {})
        )
        kind: type[DataError]
        for attempt in count():
            wait, kind = FIRST_WAIT * 2**attempt, Trouble
            try:
                try:
                    response = opener.open(call, timeout=self.timeout)
                except HTTPError as error:
                    response = error
                with response:
                    status, content = response.status, response.read(MOST_BYTES)
                if status == 200:
                    return read(json.loads(content))
                problem = _problem(address, status, content)
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    wait = float(asked)
            except URLError as error:
                problem, kind = f"{address} cannot be reached: {error.reason}", DataError
            except (OSError, HTTPException) as error:
                problem = f"{address} broke off or took over {self.timeout:g} s ({type(error).__name__})"
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                problem = f"{address} sent no chat completion"
            if not body or attempt == self.retries or self.stopped.wait(min(wait, LONGEST_WAIT)):
                break
        raise kind(f"{problem}.\nCheck the server and run this again. The answers so far are cached.")


def _problem(address: str, status: int, content: bytes) -> str:
    """What went wrong, if another try may mend it. Otherwise this raises."""
    said = f"{address} answered {status}"
    if status in (401, 403):  # the reply may quote a part of the key
        raise DataError(f"{said}. Put a key that it accepts in the environment variable {KEY_VARIABLE}.")
    if 300 <= status < 400:
        raise DataError(
            f"{said}, a redirect. Texts and keys go only to the address that you give: give the final one."
        )
    words = "".join(filter(str.isprintable, " ".join(content[:10_000].decode(errors="replace").split())))
    said += f": {clip(_hidden(words), 300)}" * bool(words)
    if status in (400, 413, 422):
        raise Refusal(f"{said}\nCheck --model and --setting, or shorten the guidelines and --examples.")
    if status < 500 and status not in (408, 429):
        raise DataError(f"{said}\nCheck --url, which often ends in /v1, and --model.")
    return said


class _NoRedirects(request.HTTPRedirectHandler):
    def redirect_request(self, *_: Any) -> None:
        return None


def _key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def _plain(text: str) -> bool:
    return all("!" <= character <= "~" for character in text)


def _hidden(text: str) -> str:
    """A server's words without the key. A short one is a placeholder, such as "none", and may well be a label."""
    return re.sub(re.escape(_key()).replace("/", r"\\?/") if len(_key()) >= 8 else "(?!)", "[key]", text)
