"""Asking a service politely, and keeping on disk only the replies that hold an answer."""

import math
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.cookiejar import DefaultCookiePolicy
from pathlib import Path
from time import monotonic, sleep
from typing import Any, TypeVar

import requests
from requests.adapters import HTTPAdapter
from requests_cache import CachedSession
from requests_cache.backends.sqlite import SQLiteCache
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from kg.errors import ServiceError, StoreError
from kg.progress import Reporter

_TO_CONNECT, _BETWEEN_BYTES = 10, 60  # seconds
_TRIES = 4
# Where one reply in five fails, this loses one question in 78,000.
_TRIES_WHILE_WORKING = 7
_LONGEST_WAIT = 600
_FAILURES_IN_A_ROW = 10

_Answer = TypeVar("_Answer")


class Unanswered(ServiceError):
    """One question has no count. The message is the reason that the triple is given."""


class AtLeast(Unanswered):
    """The service stopped counting, so all that is known is that there are hits."""

    def __init__(self, bound: int) -> None:
        super().__init__(f"a lower bound, at least {bound}, is not a count")


class Faulty(Unanswered):
    """The reply is an error. Many in a row end the job."""


class Busy(Faulty):
    """It is worth asking again. If that does not help, the service is down and nothing more is sent."""


class Crashed(Busy):
    """It is worth asking again. If that does not help, the question may be the cause, so others are tried."""


class Unsent(Unanswered):
    """The reply is not in the cache, and nothing more is sent."""


@dataclass(frozen=True)
class RequestRules:
    headers: Mapping[str, str]
    """Who is asking: the User-Agent and any credentials."""
    rate: int | None
    """Requests a minute."""
    throttles: tuple[int, ...] = (429,)
    """The statuses with which the service asks for a pause."""


class _Wire(HTTPAdapter):
    """Below the cache, so it paces only real requests, and the cache sees no header in either direction."""

    def __init__(self, request_rules: RequestRules) -> None:
        super().__init__()
        self._rules, self._due = request_rules, 0.0
        self.sent = 0
        self.retry_after: str | None = None

    def send(self, request: requests.PreparedRequest, *args: Any, **kwargs: Any) -> requests.Response:
        sleep(max(0, self._due - monotonic()))
        self._due = monotonic() + (60 / self._rules.rate if self._rules.rate else 0)
        self.sent += 1
        signed = request.copy()
        signed.headers.update(self._rules.headers)
        response = super().send(signed, *args, **kwargs)
        self.retry_after = response.headers.get("Retry-After")
        # With its Location gone, no redirect can take the terms or the credentials elsewhere.
        response.headers.clear()
        response.cookies.clear()
        response.request = request
        return response


class Connection:
    """The connection to one service, and its cache."""

    def __init__(
        self, cache: Path, request_rules: RequestRules, limit: int | None, reporter: Reporter
    ) -> None:
        self.request_rules, self.limit = request_rules, limit
        self.stopped: str | None = None
        """Why nothing is sent. The cache still answers."""
        self.deadline: float | None = None
        """On the monotonic clock. With one, a failure ends the whole job and not just its question."""
        self.reporter, self._path, self._wire, self._failures = reporter, cache, _Wire(request_rules), 0
        self._working = False
        """Whether the last question that was sent got its answer."""
        try:
            # JSON, since loading a pickle from a workspace that someone else made would run their code.
            self._session = CachedSession(
                backend=SQLiteCache(cache, serializer="json", busy_timeout=60_000, fast_save=True),
                allowable_methods=("GET", "POST"),
            )
        except sqlite3.Error as error:
            raise self._damaged(error) from error
        self._session.cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, self._wire)

    @property
    def sent(self) -> int:
        return self._wire.sent

    def close(self) -> None:
        self._session.close()  # type: ignore[no-untyped-call]

    def forget(self) -> None:
        self._session.cache.clear()  # type: ignore[no-untyped-call]

    @contextmanager
    def cache_only(self) -> Iterator[None]:
        """Send nothing for a while."""
        stopped, self.stopped = self.stopped, self.stopped or "the reply is not in the cache"
        try:
            yield
        finally:
            self.stopped = stopped

    def ask(self, read: Callable[[Any], _Answer], url: str, fresh: bool = False, **request: Any) -> _Answer:
        """What `read` makes of the JSON reply to `params` or `json`. A reply that it refuses is not kept.

        `fresh` asks again, unless nothing is being sent.
        """
        sending = self.stopped is None
        try:
            return self._persistently(read, url, fresh, request)
        except (Faulty, Unsent) as error:
            if sending and self.deadline is not None:
                raise ServiceError(f"The count service failed: {error}.") from None
            raise

    def _seconds_left(self) -> float:
        return math.inf if self.deadline is None else self.deadline - monotonic()

    def _persistently(
        self, read: Callable[[Any], _Answer], url: str, fresh: bool, request: dict[str, Any]
    ) -> _Answer:
        tries = 0
        while True:
            if self.stopped is None and self._seconds_left() <= 0:
                self.stopped = "it did not finish within the time limit"
            if self.stopped is None and self.limit is not None and self.sent >= self.limit:
                self.stopped = f"stopped at --max-requests {self.limit}"
            sent, tries = self.sent, tries + 1
            try:
                answer = self._once(read, url, fresh, request)
            except Faulty as error:
                if isinstance(error, Busy) and self._waited(error, tries):
                    continue
                self._failures, self._working = self._failures + 1, False
                if self._failures >= _FAILURES_IN_A_ROW:
                    self.stopped = f"stopped after {self._failures} errors in a row; the last was: {error}"
                raise
            else:
                if self.sent > sent:
                    self._failures, self._working = 0, True
                return answer

    def _once(
        self, read: Callable[[Any], _Answer], url: str, fresh: bool, request: dict[str, Any]
    ) -> _Answer:
        def usable(response: requests.Response) -> bool:
            with suppress(Unanswered):
                _decoded(read, response)
                return True
            return False

        self._session.settings.filter_fn, self._wire.retry_after = usable, None
        left = max(self._seconds_left(), 0.01)
        try:
            response = self._session.request(
                "POST" if "json" in request else "GET",
                url,
                timeout=(min(_TO_CONNECT, left), min(_BETWEEN_BYTES, left)),
                only_if_cached=self.stopped is not None,
                force_refresh=fresh and self.stopped is None,
                **request,
            )
        # These errors quote the URL and perhaps a proxy's password, so none is passed on.
        except requests.exceptions.SSLError:
            self.stopped = (
                "its TLS certificate or protocol was refused (REQUESTS_CA_BUNDLE names an authority)"
            )
            raise Unsent(self.stopped) from None
        except requests.RequestException as error:
            raise Busy("it timed out" if isinstance(error, requests.Timeout) else "no connection") from None
        except sqlite3.Error as error:
            raise self._damaged(error) from error
        status = response.status_code
        if self.stopped is not None and status != HTTPStatus.OK:
            raise Unsent(self.stopped)
        if status in (*self.request_rules.throttles, 502, 503, 504):
            raise Busy(f"HTTP {status}")
        if status == HTTPStatus.INTERNAL_SERVER_ERROR:
            try:
                return _decoded(read, response)
            except Faulty as error:
                raise Crashed(str(error)) from None
        if 300 <= status < 400:
            self.stopped = f"it redirects (HTTP {status}), and kg follows no redirect; give the final address"
        elif status in (401, 403):
            self.stopped = f"access was refused (HTTP {status}); check the credentials and their rights"
        elif status == HTTPStatus.NOT_FOUND:
            self.stopped = "there is no such index or page (HTTP 404)"
        else:
            return _decoded(read, response)
        raise Unsent(self.stopped)

    def _waited(self, error: Busy, tries: int) -> bool:
        """Pause before the next try, or else give up: on this question, or by `Unsent` on all."""
        throttled = str(error) in (f"HTTP {status}" for status in self.request_rules.throttles)
        seconds: float = 2 ** (tries - 1) * (15 if throttled else 1)
        spent = tries >= (_TRIES_WHILE_WORKING if self._working and not throttled else _TRIES)
        if spent and isinstance(error, Crashed):
            return False
        with suppress(InvalidHeader):
            seconds = Retry().parse_retry_after(self._wire.retry_after or "")
        if seconds > _LONGEST_WAIT:
            self.stopped = f"it asks for a pause of {seconds / 60:,.0f} minutes ({error})"
        elif spent:
            self.stopped = f"{error}, {tries} times in a row"
        elif seconds >= self._seconds_left():
            self.stopped = f"{error}, and the time limit allows no further try"
        else:
            if seconds >= 10:
                self.reporter.notice(f"The service is busy ({error}); waiting {seconds:.0f} seconds.")
            sleep(seconds)
            return True
        raise Unsent(self.stopped)

    def _damaged(self, error: sqlite3.Error) -> StoreError:
        return StoreError(f"The cache {self._path} cannot be used ({error}). If it is damaged, delete it.")


def _decoded(read: Callable[[Any], _Answer], response: requests.Response) -> _Answer:
    ok = response.status_code == HTTPStatus.OK
    # `read` may well find more in an error's body than its status says.
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        answer = read(response.json())
        if ok:
            return answer
    raise Faulty("the reply holds no count" if ok else f"HTTP {response.status_code}")


def whole(value: Any) -> int:
    """A count in a reply."""
    if type(value) is not int or not 0 <= value < 2**60:
        raise ValueError(value)
    return value
