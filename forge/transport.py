"""HTTP to GitLab: timeouts, every page, bounded retries, and errors that name cause and remedy.

python-gitlab builds, authenticates and sends each request. The rest is ours, because in gitlab/client.py:

- Its retries repeat a write whose reply was lost, and sleep for any `Retry-After`, however long.
- Its lists are fetched with those retries, and follow `Link`, which can name another host.
- Its errors drop the headers, which hold the rate limit and the server's clock.
- Its objects are untyped. A missing field must fail when a reply is read, not when a rule looks at it.
"""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar
from urllib.parse import parse_qsl

import gitlab
import msgspec
import requests

from forge.connection import JOB_TOKEN, Connection
from forge.errors import GitLabError, LostReply, ServerDown, TokenRejected
from rules.text import one_line, shortened

T = TypeVar("T")

GRAPHQL = "/api/graphql"
"""The one path that is not below /api/v4."""
ONCE = 1
"""For a write that must not outlive its reasons: it sits a 429 out, and then fails."""
TIMEOUT_SECONDS = 30.0
MAX_REPLY_BYTES = 64 * 1024 * 1024
_LONGEST_PAUSE_SECONDS = 90
_MOST_PAGES = 1_000
_UNREADABLE = (msgspec.MsgspecError, UnicodeDecodeError, RecursionError)
_PAUSES = (0.25, 0.75, 2.25)
_PAUSES_WHEN_THROTTLED = (1, 10, 50)
"""Together they outlast the minute for which GitLab counts."""
_TRIES = len(_PAUSES) + 1
_CALLS_LEFT_FOR_A_RING = 50
"""A plain merge takes about 45."""
_SCARCE_CALLS = 600


def pause(seconds: float) -> None:
    time.sleep(seconds)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes
    next_link: str


@dataclass(frozen=True)
class _Allowance:
    limit: int
    left: int
    renewed_at: int
    """In seconds since 1970."""


class _Unsuccessful(Exception):
    """Carries a whole reply past python-gitlab's retries and errors."""

    def __init__(self, response: requests.Response) -> None:
        self.response = response


class _Session(requests.Session):
    """Follows no redirect, and reads no reply past its limit."""

    _settings: Any = None

    def merge_environment_settings(self, *arguments: Any, **options: Any) -> Any:
        """All calls go to one server, and looking up its proxy costs more than the rest of a call."""
        self._settings = self._settings or super().merge_environment_settings(*arguments, **options)
        return self._settings

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        # A redirect would carry the token, or repeat a write, somewhere else.
        options.update(allow_redirects=False, stream=True)
        response = super().send(request, **options)
        body = bytearray()
        for chunk in response.iter_content(1 << 16):
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                response.close()
                raise GitLabError(
                    f"A reply is larger than {MAX_REPLY_BYTES >> 20} MiB.", "Open it in GitLab.", 413
                )
        response._content = bytes(body)
        if response.status_code >= 300:
            raise _Unsuccessful(response)
        return response


class Transport:
    """One token's connection to GitLab's API."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        is_job = connection.token_name == JOB_TOKEN
        self._client = gitlab.Gitlab(
            connection.url,
            private_token=None if is_job else connection.token,
            job_token=connection.token if is_job else None,
            ssl_verify=connection.ca_file or True,
            timeout=TIMEOUT_SECONDS,
            user_agent="mergeguard",
            session=_Session(),
        )
        self._clock = (datetime.now(UTC), time.monotonic())
        self._allowance: _Allowance | None = None
        self.seconds_waited = 0.0
        self.calls = 0
        self.after_write: Callable[[Transport, str], None] | None = None

    def now(self) -> datetime:
        """The server's time. It is compared with the server's timestamps, so a runner's clock must not count."""
        seen, at = self._clock
        return seen + timedelta(seconds=time.monotonic() - at)

    @property
    def calls_are_scarce(self) -> bool:
        return self._allowance is not None and self._allowance.limit < _SCARCE_CALLS

    def leave_room(self) -> None:
        """Waits for the rate limit's next minute rather than use up what another run needs for one merge."""
        known = self._allowance
        if known and known.left < min(_CALLS_LEFT_FOR_A_RING, known.limit // 2):
            seconds = known.renewed_at - self.now().timestamp()
            if 0 < seconds <= _LONGEST_PAUSE_SECONDS:
                self._pause(seconds)

    def rest(self, seconds: float) -> None:
        self.seconds_waited += seconds
        pause(seconds)

    def get(self, path: str, kind: type[T], **query: Any) -> T:
        return self._read(path, query, kind)[0]

    def ask(self, path: str, kind: type[T], /, **data: Any) -> T:
        """A POST that changes nothing, and so is tried again like any read."""
        return self._read(path, {}, kind, data)[0]

    def raw(self, path: str, **query: Any) -> bytes:
        return self._read(path, query, bytes)[0]

    def pages(self, path: str, kind: type[T], /, **query: Any) -> Iterator[list[T]]:
        """Pages can be short or empty before the last, and `Link` can name another host."""
        query = {"per_page": 100, **query}
        for _ in range(_MOST_PAGES):
            items, reply = self._read(path, query, list[kind])  # type: ignore[valid-type]
            yield items
            if page := reply.headers.get("X-Next-Page"):
                query = query | {"page": page}
            elif reply.next_link:
                query = query | dict(parse_qsl(reply.next_link.partition("?")[2]))
            else:
                return
        raise GitLabError(f"GET {path} has more than {_MOST_PAGES:,} pages.", "Narrow the request.")

    def every(self, path: str, kind: type[T], /, **query: Any) -> list[T]:
        """An item added while paging pushes another onto two pages, so repeats are dropped."""
        return list(dict.fromkeys(item for page in self.pages(path, kind, **query) for item in page))

    def write(self, method: str, path: str, kind: type[T], sends: int = _TRIES, /, **data: Any) -> T:
        """Sent again only after a 429, which means that it was not carried out."""
        call = f"{method} {path}"
        for attempt in range(sends):
            try:
                reply = self._send(method, path, post_data=data)
            except requests.RequestException as error:
                raise LostReply(call, _why(error)) from None
            if reply.status != 429 or not self._wait(reply, attempt):
                break
        if reply.status >= 500:
            raise LostReply(call, f"the answer was {reply.status}")
        if reply.status >= 300:
            raise self._refusal(call, reply)
        if self.after_write:
            self.after_write(self, path)
        try:
            return msgspec.json.decode(b"null" if reply.status == 204 else reply.body, type=kind)
        except _UNREADABLE:
            raise LostReply(call, "the answer could not be read") from None

    def _read(self, path: str, query: dict[str, Any], kind: type[T], data: Any = None) -> tuple[T, Reply]:
        method = "GET" if data is None else "POST"
        call = f"{method} {path}"
        for attempt in range(_TRIES):
            reply = None
            try:
                reply = self._send(method, path, query_data=query, post_data=data)
                if reply.status < 300:
                    return self._decoded(call, reply, kind), reply
                if by_id := _after_move(path, reply):
                    return self._read(by_id, query, kind, data)
                failure = self._refusal(call, reply)
            except requests.exceptions.SSLError as error:
                remedy = "For a private CA, pass `--ca-file` or set CI_SERVER_TLS_CA_FILE."
                raise ServerDown(f"TLS to {self.connection.url} failed: {_why(error)}.", remedy) from None
            except requests.RequestException as error:
                remedy = "Check `--url` or CI_SERVER_URL, and that the server is up."
                failure = ServerDown(f"{self.connection.url} cannot be reached: {_why(error)}.", remedy)
            passing = reply is None or reply.status == 429 or reply.status >= 500
            if not (passing and self._wait(reply, attempt)):
                break
        raise failure

    def _send(self, method: str, path: str, **payload: Any) -> Reply:
        self.calls += 1
        path = self.connection.url + path if path == GRAPHQL else path
        try:
            response = self._client.http_request(method, path, retry_transient_errors=False, **payload)
        except _Unsuccessful as refused:
            response = refused.response
        next_link = response.links.get("next", {}).get("url", "")
        reply = Reply(response.status_code, response.headers, response.content, next_link)
        self._allowance = _allowance(reply.headers) or self._allowance
        # The header is cut to whole seconds; keep the finer estimate while the two agree.
        date = _http_date(reply.headers.get("Date", ""))
        if date and not timedelta(0) <= self.now() - date < timedelta(seconds=2):
            self._clock = (date, time.monotonic())
        return reply

    def _decoded(self, call: str, reply: Reply, kind: type[T]) -> T:
        is_html = "html" in reply.headers.get("Content-Type", "")
        if kind is bytes and not is_html:
            return reply.body  # type: ignore[return-value]
        if is_html or reply.body.lstrip().startswith(b"<"):
            raise ServerDown(
                f"{call} was answered with an HTML page, not by GitLab's API.", self._wrong_address
            )
        try:
            return msgspec.json.decode(reply.body, type=kind)
        except _UNREADABLE as error:
            raise GitLabError(f"The answer to {call} cannot be read: {error}.", self._wrong_address) from None

    def _wait(self, reply: Reply | None, attempt: int) -> bool:
        if attempt == _TRIES - 1:
            return False
        asked = reply.headers.get("Retry-After", "").strip() if reply else ""
        usual = _PAUSES_WHEN_THROTTLED if reply and reply.status == 429 else _PAUSES
        until = _http_date(asked)
        seconds = float(asked) if asked.isdecimal() else usual[attempt]
        seconds = (until - self.now()).total_seconds() if until else seconds
        if seconds > _LONGEST_PAUSE_SECONDS:
            return False
        self._pause(max(seconds, 0))
        return True

    def _pause(self, seconds: float) -> None:
        self._allowance = self._allowance and replace(self._allowance, left=self._allowance.limit)
        self.rest(seconds)

    def _refusal(self, call: str, reply: Reply) -> GitLabError:
        name, status = self.connection.token_name, reply.status
        cause = f"GitLab answered {status} to {call}: {_message(reply.body)}."
        if status == 401:
            remedy = f"Put a valid token with the `api` scope into {name}; this one may have expired."
            return TokenRejected(f"GitLab rejected {name} (401 on {call}).", remedy, status)
        if status < 400:
            return ServerDown(
                f"{call} was redirected to {reply.headers.get('Location')}.", self._wrong_address, status
            )
        remedies = {
            403: f"Check the scope of {name} (`api`) and its account's role in the project.",
            404: f"Check the name, and that the account of {name} is a member of the project.",
            429: "The rate limit is used up. The next run carries on.",
        }
        if reply.body.lstrip().startswith(b"<") and status < 500 and status != 429:
            # A proxy's 404 says nothing about whether the thing exists.
            return ServerDown(cause, self._wrong_address)
        return GitLabError(cause, remedies.get(status, "The next run tries again."), status)

    @property
    def _wrong_address(self) -> str:
        return (
            f"Check that {self.connection.url} is GitLab's own address, with no sign-in proxy in front of it."
        )


def _after_move(path: str, reply: Reply) -> str | None:
    """GitLab sends a project's former path on to its id (lib/api/helpers.rb). Only the id is taken from it."""
    named = re.match(r"/projects/[^/]*%2F[^/]*", path)
    number = re.search(r"/api/v4(/projects/[0-9]+)(?:[/?]|$)", reply.headers.get("Location", ""))
    return number[1] + path[named.end() :] if reply.status == 301 and named and number else None


def _allowance(headers: Mapping[str, str]) -> _Allowance | None:
    told = [headers.get(f"RateLimit-{name}", "") for name in ("Limit", "Remaining", "Reset")]
    return _Allowance(*map(int, told)) if all(re.fullmatch("[0-9]{1,12}", each) for each in told) else None


def _http_date(value: str) -> datetime | None:
    try:
        return parsedate_to_datetime(value).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def _message(body: bytes) -> str:
    if body.lstrip().startswith(b"<"):
        return "an HTML page"
    try:
        reply = msgspec.json.decode(body)
        said = reply.get("message") or reply.get("error") or reply
    except (*_UNREADABLE, AttributeError):
        said = body.decode(errors="replace")
    return shortened(one_line(str(said)), 200).rstrip(".")


def _why(error: requests.RequestException) -> str:
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return f"no answer within {TIMEOUT_SECONDS:g} s"
    said = re.search(r"\[(?:Errno -?\d+|SSL[^\]]*)\] ([^'\"()]+)", str(error))
    return said[1].strip() if said else "the connection broke off"
