"""The JVM's ahead-of-time cache, which more than halves the time to a first answer."""

import tempfile
from contextlib import closing, suppress
from pathlib import Path

import polars as pl
from xxhash import xxh3_64_hexdigest

from kg.errors import KgError
from kg.files import drafted, user_cache
from kg.graph import property_graph
from kg.model import JUDGMENTS, empty, identified
from kg.store.arcade.bundle import bundle
from kg.store.arcade.changes import update
from kg.store.arcade.child import Child

# The cache holds the classes that these load.
_REHEARSAL = (
    "MATCH (s)-[t:TRIPLE]->(o) WHERE t.webp > 1 RETURN s.name, t.relation, o.name, t.webp",
    "MATCH p = (s:Term {name: $name})-[t:TRIPLE*1..]->(:Kg) RETURN DISTINCT p, s, t ORDER BY s.id LIMIT 9",
    "MATCH (s:Term)-[t]->() WHERE $name IS NULL OR t[$name] IN [1.5] OR s.name STARTS WITH 'a' "
    "OPTIONAL MATCH (c:Concept)-[:HAS_LABEL]->(s) WITH s, count(*) AS n, collect(c.uri) AS uris "
    "UNWIND [x IN uris + [1] | toString(x)] AS x RETURN coalesce(x, ''), sum(CASE WHEN n > 0 THEN n END)",
)
_INSTALLATIONS_KEPT = 4
# The optimising compiler delays a first answer by a third of a second, and then halves a long scan.
_QUICK_COMPILER = "-XX:TieredStopAtLevel=1"


def startup_options(*, brief: bool) -> list[str]:
    """The JVM's options for `brief` work or long. The first call after installing makes the cache."""
    # The JVM ignores a cache made from jars of another path or date.
    jars = bundle() / "jars"
    path = user_cache() / "jvm" / f"{xxh3_64_hexdigest(f'{jars} {jars.stat().st_mtime_ns}'.encode())}.aot"
    with suppress(OSError):
        if not path.exists():
            _make(path)
    return [f"-XX:AOTCache={path}", *[_QUICK_COMPILER] * brief]


def _make(path: Path) -> None:
    from filelock import FileLock

    with FileLock(path.with_name("lock")):
        if path.exists():
            return
        for old in sorted(path.parent.glob("*.aot"), key=lambda file: -file.stat().st_mtime)[
            _INSTALLATIONS_KEPT - 1 :
        ]:
            old.unlink()
        with drafted(path) as draft, tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            with closing(Child([f"-XX:AOTCacheOutput={draft}", _QUICK_COMPILER])) as child, suppress(KgError):
                _rehearse(child, Path(scratch) / "graph")
            # Where none can be made, an empty one saves trying again before every query.
            draft.touch()


def _rehearse(child: Child, folder: Path) -> None:
    triple = pl.DataFrame(
        {"subject": "a", "relation": "is_a", "object": "b", "sources": [["a"]], "webp": 1.5}
    )
    tables = {
        "terms": pl.DataFrame({"id": ["en:a", "en:b"], "name": ["a", "b"]}),
        "triples": pl.concat([empty("triples"), identified(triple, "en")], how="diagonal"),
    }
    update(
        folder,
        property_graph(lambda name: tables.get(name, empty(name)), pl.DataFrame(schema=JUDGMENTS)),
        child,
    )
    child.call("reader.open", str(folder / "database"))
    for query in _REHEARSAL:
        child.call("reader.query", query, {"name": "a"})
    child.call("runtime.stop", timeout=120)
