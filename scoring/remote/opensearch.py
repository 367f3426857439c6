"""Counting the documents of an OpenSearch or Elasticsearch index, by phrases in one text field."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import quote

from xxhash import xxh3_64_hexdigest

from kg.errors import InputError
from kg.scoring.remote.connection import AtLeast, Faulty, Unsent, whole
from kg.scoring.remote.engine import DocumentEngine

_MOST_PHRASES = 64
_REMEDY = "Name a text field with the standard analyser, as ?field=NAME in the address."
_Answer = TypeVar("_Answer")


class OpenSearch(DocumentEngine):
    def size(self, words: Sequence[str]) -> int:
        # The index is the user's, and can change between runs: then every cached count is void.
        before = None
        with self.connection.cache_only(), suppress(Unsent):
            before = self._state()
        state = self._state()
        if before != state:
            self.connection.forget()
            state = self._state()
        self.edition = xxh3_64_hexdigest(repr(state).encode())
        self._check_analysers(words)
        return state[0]

    def fits(self, phrases: Sequence[str]) -> bool:
        return len(phrases) <= _MOST_PHRASES

    def count(self, phrases: Sequence[str]) -> int:
        return self._count(self._any(phrases))

    def count_both(self, first: Sequence[str], second: Sequence[str]) -> int:
        return self._count({"bool": {"filter": [self._any(side) for side in sorted([[*first], [*second]])]}})

    def _any(self, phrases: Sequence[str]) -> dict[str, Any]:
        return {"bool": {"should": [{"match_phrase": {self.address.setting: text}} for text in phrases]}}

    def _count(self, query: dict[str, Any]) -> int:
        return self._search(_read_hits, {"query": query})

    def _search(self, read: Callable[[Any], _Answer], body: dict[str, Any], fresh: bool = False) -> _Answer:
        # Without track_total_hits, counting stops at 10,000.
        search = {"size": 0, "track_total_hits": True, **body}
        return self.connection.ask(read, f"{self.address.url}/_search", fresh, json=search)

    def _state(self) -> tuple[int, float, list[str]]:
        """N; the sum of the sequence numbers, which every write raises; and the indexes' own ids."""
        everything = {
            "query": {"exists": {"field": self.address.setting}},
            "aggs": {"writes": {"sum": {"field": "_seq_no"}}},
        }
        identities = self.connection.ask(
            lambda body: sorted(index["settings"]["index"]["uuid"] for index in _checked(body).values()),
            f"{self.address.url}/_settings/index.uuid",
            fresh=True,
        )
        n, writes = self._search(
            lambda body: (_read_hits(body), body["aggregations"]["writes"]["value"]), everything, fresh=True
        )
        return n, writes, identities

    def _check_analysers(self, words: Sequence[str]) -> None:
        field, name = self.address.setting, self.address.name
        url = f"{self.address.url}/_mapping/field/{quote(field, safe='')}"
        mappings = self.connection.ask(_read_mappings, url)
        if not mappings or any(
            mapping.get("type") not in ("text", "match_only_text") for mapping in mappings.values()
        ):
            raise InputError(f"{name} has no text field {field!r}. {_REMEDY}")
        server = self.address.url.rpartition("/")[0]
        for index, mapping in mappings.items():
            if mapping.get("index_options") in ("docs", "freqs"):
                raise InputError(f"{name} keeps no positions, so it cannot count phrases. {_REMEDY}")
            # A phrase is analysed once on its way into the index, and again in each query.
            searching = mapping.get("search_quote_analyzer") or mapping.get("search_analyzer")
            for analyser in [{"field": field}, *([{"analyzer": searching}] if searching else [])]:
                probe = {**analyser, "text": " ".join(words).capitalize()}
                tokens = self.connection.ask(_read_tokens, f"{server}/{quote(index)}/_analyze", json=probe)
                self._check_tokens(words, tokens)

    def _check_tokens(self, words: Sequence[str], tokens: dict[int, str]) -> None:
        starts = [sum(len(word) + 1 for word in words[:place]) for place in range(len(words))]
        if dropped := [word for word, start in zip(words, starts, strict=True) if start not in tokens]:
            raise InputError(
                f"The analyser of {self.address.name} drops {', '.join(map(repr, dropped))}, so it cannot "
                f"count patterns. {_REMEDY}"
            )
        if any(token != token.lower() for token in tokens.values()):
            raise InputError(f"The analyser of {self.address.name} keeps letter case. {_REMEDY}")
        if any(tokens[start] != word for word, start in zip(words, starts, strict=True)):
            self.connection.reporter.warn(
                f"The analyser of {self.address.name} stems or rewrites words, so a term also matches "
                "others like it. A field with the standard analyser gives exact counts."
            )


def _checked(body: Any) -> Any:
    if "error" in body and "status" in body:
        raise Faulty(f"error {str(body['error']['root_cause'][0]['type'])[:80]}")
    return body


def _read_hits(body: Any) -> int:
    shards = _checked(body).get("_shards", {})
    if shards.get("failed") or shards.get("successful", 0) < shards.get("total", 0):
        raise Faulty(f"only {whole(shards['successful'])} of {whole(shards['total'])} shards answered")
    if body.get("timed_out"):
        raise Faulty("the search timed out")
    total = body["hits"]["total"]
    if total["relation"] != "eq":
        raise AtLeast(whole(total["value"]))
    return whole(total["value"])


def _read_mappings(body: Any) -> dict[str, dict[str, Any]]:
    """The field's mapping in each index that has it."""
    return {
        index: mapping
        for index, found in _checked(body).items()
        for field in found["mappings"].values()
        for mapping in field["mapping"].values()
    }


def _read_tokens(body: Any) -> dict[int, str]:
    return {token["start_offset"]: token["token"] for token in _checked(body)["tokens"]}
