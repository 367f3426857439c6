"""Counting occurrences in infini-gram's indexes. Its AND means "nearby" and is sampled, so it is not used."""

import re
from collections.abc import Sequence
from typing import Any

from kg.scoring.remote.connection import Faulty, Unanswered, whole
from kg.scoring.remote.engine import CountEngine

_MOST_PHRASES = 4
# The limit is 500 tokens, and a character can take as many as it has bytes.
_LONGEST_QUERY = 490
OPERATOR = re.compile(r"(?:^| )(?:AND|OR)(?: |$)")
"""The service has no way to escape these."""


class InfiniGramEngine(CountEngine):
    literal = True

    def size(self, words: Sequence[str]) -> int:
        return self._ask("")[0]

    def fits(self, phrases: Sequence[str]) -> bool:
        return len(phrases) <= _MOST_PHRASES and len(" OR ".join(phrases).encode()) <= _LONGEST_QUERY

    def count(self, phrases: Sequence[str]) -> int:
        if len(phrases) > 1 and self.fits(phrases):
            count, sampled = self._ask(" OR ".join(phrases))
            if not sampled:
                return count
        # An OR of frequent phrases is only estimated. One phrase is always counted exactly.
        counts = [self._ask(phrase) for phrase in phrases]
        if any(sampled for _, sampled in counts):
            raise Unanswered("an estimate from a sample is not a count")
        return sum(count for count, _ in counts)

    def _ask(self, query: str) -> tuple[int, bool]:
        question = {"index": self.address.setting, "query_type": "count", "query": query}
        return self.connection.ask(_read, self.address.url, json=question)


def _read(body: Any) -> tuple[int, bool]:
    if "error" in body:
        raise Faulty(f"error: {str(body['error'])[:200]}")
    count, sampled = whole(body["count"]), bool(body.get("approx"))
    if sampled and not count:
        raise Unanswered("a zero from a sample is not a count")
    return count, sampled
