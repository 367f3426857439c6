"""Counting a wiki's articles through MediaWiki's search API, with the CirrusSearch extension behind it."""

from collections.abc import Sequence
from typing import Any

from kg.errors import ServiceError
from kg.scoring.remote.connection import AtLeast, Busy, Crashed, Faulty, Unanswered, whole
from kg.scoring.remote.engine import DocumentEngine

_LONGEST_QUERY = 300
_COMMON = {"action": "query", "maxlag": 5, "format": "json", "formatversion": 2}
_SEARCH = {"list": "search", "srwhat": "text", "srinfo": "totalhits", "srprop": "", "srlimit": 1}
_BUSY = ("maxlag", "ratelimited", "cirrussearch-too-busy-error")
_CRASHED = ("cirrussearch-backend-error", "internal_api_error")


class MediaWiki(DocumentEngine):
    # CirrusSearch has no parentheses, so AND and OR cannot be mixed.
    alternatives = 1

    def size(self, words: Sequence[str]) -> int:
        about = {**_COMMON, "meta": "siteinfo", "siprop": "statistics|extensions"}
        articles, extensions = self.connection.ask(_read_site, self.address.url, params=about)
        if extensions and "CirrusSearch" not in extensions:
            self.connection.forget()
            raise ServiceError(
                f"{self.address.name} does not search with CirrusSearch. MediaWiki's own search "
                "has no OR and may skip short words, so its counts of patterns would be wrong."
            )
        return articles

    def fits(self, phrases: Sequence[str]) -> bool:
        return len(_query(phrases, " OR ")) <= _LONGEST_QUERY

    def count(self, phrases: Sequence[str]) -> int:
        return self._search(_query(phrases, " OR "))

    def count_both(self, first: Sequence[str], second: Sequence[str]) -> int:
        return self._search(_query(sorted([*first, *second]), " "))

    def _search(self, query: str) -> int:
        if len(query) > _LONGEST_QUERY:
            raise Unanswered(f"the terms do not fit in a query of {_LONGEST_QUERY} characters")
        search = {**_COMMON, **_SEARCH, "srnamespace": 0, "srsearch": query}
        return self.connection.ask(_read_hits, self.address.url, params=search)


def _query(phrases: Sequence[str], operator: str) -> str:
    # `bare` has left only words in the phrases, so nothing in them can end a quote or start a keyword.
    return operator.join(f'"{phrase}"' for phrase in phrases)


def _result(body: Any) -> Any:
    if "error" in body:
        code = str(body["error"]["code"])[:80]
        raise (Busy if code in _BUSY else Crashed if code.startswith(_CRASHED) else Faulty)(f"error {code}")
    return body["query"]


def _read_site(body: Any) -> tuple[int, set[str]]:
    site = _result(body)
    extensions = {extension.get("name") for extension in site.get("extensions", ())}
    return whole(site["statistics"]["articles"]), extensions


def _read_hits(body: Any) -> int:
    found = _result(body)["searchinfo"]
    if "search" in body.get("warnings", ()):
        raise Faulty("the search gave a warning, so its result may be partial")
    if found.get("approximate_totalhits", False) is not False:
        raise AtLeast(whole(found["totalhits"]))
    return whole(found["totalhits"])
