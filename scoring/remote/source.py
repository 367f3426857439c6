"""The `CountSource` over a service, which asks as little as it can.

For each triple it asks whether the terms occur at all, then for several patterns in one query, and
only where that has hits for single patterns and their marginals. No question is put twice.
"""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import polars as pl

from kg.corpus.counts import HITS, Counts
from kg.corpus.language import Language
from kg.corpus.patterns import Pattern
from kg.errors import ServiceError
from kg.scoring.remote.connection import AtLeast, Unanswered, Unsent
from kg.scoring.remote.engine import CountEngine, DocumentEngine
from kg.scoring.remote.infinigram import OPERATOR
from kg.scoring.remote.phrasing import PatternPhrases, Phrasebook
from kg.scoring.remote.spelling import Forms, bare, inflect

_Row = tuple[Any, ...]
_Pack = list[tuple[int, PatternPhrases]]  # patterns, by number, that one request can ask for
_PAIRS = {"row": pl.Int64, "a": pl.Int64, "b": pl.Int64, "ab": pl.Int64}
_SAMPLE = 100
_WITH_HITS = 3  # how many times the screening a triple with several hits costs; only for the estimate


class _Absent(Exception):
    """A term is not in the service's text."""


class RemoteCounts:
    def __init__(
        self, engine: CountEngine, language: Language, written: Mapping[str, str], advice: str
    ) -> None:
        """`written` gives terms' capitals, which names have lost. `advice` goes with the estimate."""
        self.name = engine.address.name
        self.offers = frozenset({"patterns", "pairs"} if isinstance(engine, DocumentEngine) else {"patterns"})
        self._engine, self._link, self._language = engine, engine.connection, language
        self._written, self._advice = written, advice
        self._book = Phrasebook(language, engine.literal)
        self._forms: dict[str, list[Forms]] = {}
        self._count = cache(engine.count)
        self._n: int | None = None
        self._latency = 0.0

    def edition(self) -> str:
        """Changes with the service's text, where it can tell. Asking makes sure that the service works."""
        self._size()
        return self._engine.edition

    def patterns(self, language: Language, relations: Iterable[str]) -> list[Pattern]:
        return self._book.patterns(relations)

    def pattern_counts(self, triples: pl.DataFrame, patterns: Sequence[Pattern]) -> Counts:
        def packs(x: Forms, relation: str, y: Forms) -> list[_Pack]:
            own = [(n, p) for n, p in enumerate(patterns) if p.relation == relation]
            return self._packed([(n, self._book.phrases(pattern, x, y)) for n, pattern in own])

        def look_up(subject: str, relation: str, object: str) -> Iterator[_Row]:
            x, y = self._present(subject, object)
            # A symmetric relation's patterns already come in both orders.
            for reversed in (False,) if relation == "synonym" else (False, True):
                if not (asked := packs(y, relation, x) if reversed else packs(x, relation, y)):
                    raise Unanswered(f"no pattern of {relation} has a word to search for")
                for pack in asked:
                    for number, phrases, ab in self._hits(pack, self._any(pack)):
                        yield number, reversed, self._count((*phrases.a,)), self._count((*phrases.b,)), ab

        def cost(subject: str, relation: str, object: str) -> int:
            x, y = self._forms[subject][0], self._forms[object][0]
            return len(packs(x, relation, y)) * (1 if relation == "synonym" else 2)

        return self._counts(triples, look_up, cost, HITS)

    def pair_counts(self, pairs: pl.DataFrame, unit: str) -> Counts:
        """Counts documents, whatever `unit` is."""
        engine = self._engine
        assert isinstance(engine, DocumentEngine)

        def look_up(subject: str, relation: str, object: str) -> Iterator[_Row]:
            x, y = (
                (*self._book.sent(f.both)[: engine.alternatives],) for f in self._present(subject, object)
            )
            a, b = self._count(x), self._count(y)
            yield a, b, engine.count_both(x, y) if a and b else 0

        counts = self._counts(pairs, look_up, lambda *triple: 1, _PAIRS)
        rows = pl.DataFrame({"row": range(pairs.height)}, {"row": pl.Int64})
        table = rows.join(counts.table, on="row", how="left", maintain_order="left").drop("row")
        return Counts(counts.n, table, counts.absent, counts.failed)

    def _counts(
        self,
        frame: pl.DataFrame,
        look_up: Callable[[str, str, str], Iterator[_Row]],
        cost: Callable[[str, str, str], int],
        schema: Mapping[str, Any],
    ) -> Counts:
        n, triples = self._size(), frame.select("subject", "relation", "object").rows()
        self._spell({term for subject, _, object in triples for term in (subject, object)})
        rows: list[_Row] = []
        absent: list[str | None] = [None] * len(triples)
        failed: list[str | None] = [None] * len(triples)

        def settle(row: int) -> bool:
            """Look a triple up, and tell whether all its requests could be made."""
            failed[row] = None
            try:
                rows.extend([(row, *counts) for counts in look_up(*triples[row])])
            except _Absent as reason:
                absent[row] = str(reason)
            except Unanswered as reason:
                failed[row] = f"look-up failed: {reason}"
                return not isinstance(reason, Unsent)
            return True

        with self._link.cache_only(), self._link.reporter.task("Reading the cache", len(triples)) as advance:
            waiting = [row for row in _counting(range(len(triples)), advance) if not settle(row)]
        if waiting and self._link.stopped is None:
            self._announce([triples[row] for row in waiting], cost)
            with self._link.reporter.task(f"Asking {self.name}", len(waiting)) as advance:
                for row in _counting(waiting, advance):
                    settle(row)
        if reasons := [reason for reason in failed if reason]:
            why = self._link.stopped if waiting and self._link.stopped else reasons[0].partition(": ")[2]
            self._link.reporter.warn(
                f"{len(reasons):,} of {len(triples):,} look-ups in {self.name} failed: {why}. Those triples "
                "keep their earlier scores. Replies are cached, so another run goes on from here."
            )
        table = pl.DataFrame(rows, dict(schema), orient="row").sort("row", maintain_order=True)
        return Counts(n, table, pl.Series(absent, dtype=pl.String), pl.Series(failed, dtype=pl.String))

    def _size(self) -> int:
        if self._n is None:
            started, sent = time.monotonic(), self._link.sent
            try:
                self._n = self._engine.size(self._book.words())
            except Unanswered as reason:
                raise ServiceError(f"Cannot count in {self.name}: {reason}. No score was changed.") from None
            self._latency = (time.monotonic() - started) / max(self._link.sent - sent, 1)
        if not self._n:
            self._link.forget()
            raise ServiceError(f"{self.name} holds no text to count in.")
        return self._n

    def _announce(self, triples: list[_Row], cost: Callable[[str, str, str], int]) -> None:
        sample = triples[:: -(-len(triples) // _SAMPLE)]
        terms = {term for subject, _, object in triples for term in (subject, object)}
        screening = len(triples) * sum(cost(*triple) for triple in sample) / len(sample)
        few, many = len(terms) + screening, len(terms) + screening * _WITH_HITS
        rate, limit = self._link.request_rules.rate, self._link.limit
        each = max(60 / rate if rate else 0.01, min(self._latency, 1))
        times = dict.fromkeys(_duration(each * min(requests, limit or requests)) for requests in (few, many))
        self._link.reporter.notice(
            f"Sending the terms of {len(triples):,} triples to {self.name}: about {few:,.0f} to {many:,.0f} "
            "requests, depending on the hits"
            + (f", stopping at {limit:,}" if limit is not None and limit < many else "")
            + f". That takes {' to '.join(times)}"
            + (f", at {rate:,} a minute" if rate else "")
            + ". Ctrl-C loses no reply: the same command goes on from there."
        )
        if self._advice:
            self._link.reporter.notice(self._advice)

    def _spell(self, names: set[str]) -> None:
        def spellings(name: str) -> list[str]:
            if not self._engine.literal:
                return [name]
            # Labels are often capitalised where text is not, so the commoner spelling is looked for.
            return list(
                dict.fromkeys((name, self._written.get(name, name if name.isupper() else name.title())))
            )

        spelt = {name: spellings(name) for name in names - self._forms.keys()}
        forms = inflect(
            {text for texts in spelt.values() for text in texts}, self._language, self._book.misspelt
        )
        self._forms.update({name: [forms[text] for text in texts] for name, texts in spelt.items()})

    def _present(self, *names: str) -> list[Forms]:
        """The forms of each term, in its commonest spelling. It stops at the first that does not occur."""
        found = []
        for name in names:
            spellings = [forms for forms in self._forms[name] if self._searchable(forms.singular[0])]
            if not spellings:
                raise Unanswered(f'the service cannot search for "{name}" exactly')
            counts = [self._frequency(forms) for forms in spellings]
            if not max(counts):
                raise _Absent(f'"{name}" is not in {self.name}')
            found.append(spellings[counts.index(max(counts))])
        return found

    def _searchable(self, term: str) -> bool:
        if self._engine.literal:
            return not OPERATOR.search(term)
        # An analyser would read C++ as C, and WHO as who.
        confused = re.search(r"\w[+#]+(?!\w)", term) or (
            term.isupper() and term.lower() in self._language.function_words
        )
        return bool(re.search(r"\w", bare(term))) and not confused

    def _frequency(self, forms: Forms) -> int:
        for form in self._book.sent(forms.both):
            try:
                if count := self._count((form,)):
                    return count
            except AtLeast:
                return 1
        return 0

    def _packed(self, patterns: _Pack) -> list[_Pack]:
        """Put patterns together in as few queries as will hold them, the largest first."""
        packs: list[_Pack] = []
        for number, phrases in sorted(patterns, key=lambda entry: -len("".join(entry[1].ab))):
            # Occurrences add up over several queries, but documents do not.
            while not self._engine.literal and len(phrases.ab) > 1 and not self._engine.fits(phrases.ab):
                phrases.ab.pop()
            if not phrases.ab:  # its only article does not go with this term
                continue
            room = (pack for pack in packs if self._engine.fits([*_joint(pack), *phrases.ab]))
            if (pack := next(room, None)) is None:
                packs.append(pack := [])
            pack.append((number, phrases))
        return packs

    def _any(self, pack: _Pack) -> int:
        return self._count(_joint(pack))

    def _hits(self, pack: _Pack, total: int) -> Iterator[tuple[int, PatternPhrases, int]]:
        """Find by halving which patterns have the `total` hits of their pack."""
        if total and len(pack) == 1:
            yield *pack[0], total
        elif total:
            first, second = pack[: len(pack) // 2], pack[len(pack) // 2 :]
            count = self._any(first)
            yield from self._hits(first, count)
            yield from self._hits(second, self._any(second) if count else total)


def _joint(pack: _Pack) -> tuple[str, ...]:
    return tuple(dict.fromkeys(phrase for _, phrases in pack for phrase in phrases.ab))


def _counting(rows: Iterable[int], advance: Callable[[float], None]) -> Iterator[int]:
    for row in rows:
        yield row
        advance(1)


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{max(seconds, 2):.0f} seconds"
