"""For the tests of queries: a graph small enough to work out answers on paper, and what must be refused."""

import time
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from uuid import uuid4

import polars as pl

from kg.model import JUDGMENTS, TABLES, empty, identified, term_id

EX = "http://example.org/Zoo#"
TRIPLES = [
    # subject, relation, object, webp, status, from the ontology
    ("dog", "is_a", "mammal", 40.0, "valid", True),
    ("cat", "is_a", "mammal", 20.5, "valid", True),
    ("mammal", "is_a", "animal", 30.0, "valid", True),
    ("whale", "is_a", "fish", 0.0, "invalid", True),
    ("bat", "is_a", "mammal", 1.0, "unknown", False),
    ("tail", "part_of", "dog", 16.0, "valid", False),
    ("pooch", "synonym", "dog", 17.0, "valid", False),
    ("1984", "is_a", "year", None, None, False),
]
CONCEPTS = ["Animal", "Cat", "Dog", "Fish", "Mammal", "Whale"]
OTHER_LABELS = [("Dog", "en:hound", None), ("Dog", "pt:cão", None), ("Dog", "en:canid", "broad")]
RELATED_TERMS = {
    "dog": [("puppy", 0.9), ("pet", 0.8), ("fur", 0.5)],
    "hound": [("pet", 0.85), ("beagle", 0.7)],
    "cat": [("pet", 0.6), ("fur", 0.4), ("kitten", 0.3)],
}


def table(name, rows):
    frame = rows if isinstance(rows, pl.DataFrame) else pl.DataFrame(rows, infer_schema_length=None)
    return pl.concat([empty(name), frame], how="diagonal_relaxed").cast(dict(TABLES[name]))


def triple_table(triples):
    rows = [
        {
            "subject": s,
            "relation": relation,
            "object": o,
            "webp": webp,
            "status": status,
            "valid": {"valid": True, "invalid": False}.get(status),
            "sources": ["zoo.ttl" if asserted else "notes.tsv"],
            "axioms": [f"{EX}{s.title()} subClassOf {EX}{o.title()}"] if asserted else [],
        }
        for s, relation, o, webp, status, asserted in triples
    ]
    return table("triples", identified(pl.DataFrame(rows, schema_overrides={"webp": pl.Float64}), "en"))


def fill(store, triples=TRIPLES, subclasses=None):
    """Put the whole graph; `triples` and `subclasses` replace the usual ones."""
    if subclasses is None:
        subclasses = [("Dog", "Mammal"), ("Cat", "Mammal"), ("Mammal", "Animal"), ("Whale", "Fish")]
    concepts = sorted({*CONCEPTS, *(name for pair in subclasses for name in pair)})
    labels = [{"uri": EX + name, "term_id": f"en:{name.lower()}", "kind": "preferred"} for name in concepts]
    labels += [{"uri": EX + c, "term_id": t, "kind": "alternative", "scope": s} for c, t, s in OTHER_LABELS]
    related = pl.DataFrame(
        {"seed": seed, "term": term, "method": "fused", "score": score, "rank": rank}
        for seed, terms in RELATED_TERMS.items()
        for rank, (term, score) in enumerate(terms, 1)
    ).with_columns(seed_id=term_id(pl.col("seed"), "en"), term_id=term_id(pl.col("term"), "en"))
    edges = triple_table(triples)
    ids = {
        *edges["subject_id"],
        *edges["object_id"],
        *related["term_id"],
        *(row["term_id"] for row in labels),
    }
    tables = {
        "concepts": [
            {"uri": EX + c, "label": c, "deprecated": False, "sources": ["zoo.ttl"]} for c in concepts
        ],
        "terms": [{"id": i, "lang": i[:2], "name": i[3:], "text": i[3:]} for i in sorted(ids)],
        "subclasses": [{"child": EX + child, "parent": EX + parent} for child, parent in subclasses],
        "labels": labels,
        "triples": edges,
        "related": related,
    }
    with store.writing() as graph:
        for name, rows in tables.items():
            graph.put(name, table(name, rows))


def judge(store, subject, relation, object, value):
    """Append one judgment; `relation` may be `RELATED`."""
    entry = identified(pl.DataFrame({"subject": subject, "relation": relation, "object": object}), "en")
    entry = entry.with_columns(edge="id", id=pl.lit(uuid4().hex), rater=pl.lit("a"), value=value, rank=None)
    store.append_judgments(
        entry.with_columns(time=datetime.now(UTC)).select(*JUDGMENTS).cast(dict(JUDGMENTS))
    )


def ladder(levels=30):
    """Pairs of child and parent that close into a cycle, with 3 ** `levels` paths around it."""
    return [(f"n{i}{a}", f"n{(i + 1) % levels}{b}") for i in range(levels) for a in "abc" for b in "abc"]


# The engine never looks at its deadline inside these loops.
ENDLESS = "RETURN reduce(a = 0, x IN range(1, 9000000) | reduce(b = a, y IN range(1, 9000000) | b + 1))"
WRITES = [
    "CREATE (:Term {name: 'new'})",
    "CREATE (:Brand)",
    "MERGE (n:Term {name: 'new'}) RETURN n",
    "MATCH (n:Term) SET n.name = 'new'",
    "MATCH (n:Term) SET n:Brand",
    "MATCH ()-[t:TRIPLE]->() REMOVE t.webp",
    "MATCH (n) DETACH DELETE n",
    "MATCH (a:Term {name: 'dog'}) CREATE (a)-[:TRIPLE]->(a)",
    "FOREACH (i IN [1] | CREATE (:Term))",
    "CALL () { CREATE (:Term) } RETURN 1",
    "CALL merge.node(['Term'], {name: 'new'}, {}) YIELD node RETURN node",
    "CALL do.when(true, 'CREATE (:Term)', '', {}) YIELD value RETURN value",
    "RETURN sql.eval('1 + 1')",
    "CREATE INDEX FOR (n:Term) ON (n.text)",
    "CREATE CONSTRAINT FOR (n:Term) REQUIRE n.text IS UNIQUE",
    "CREATE USER someone SET PASSWORD 'long enough'",
]


@contextmanager
def csv_server():
    """A loopback server of one CSV file. Yields its URL and the list of the requests that it gets."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"a,b\n")

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/rows.csv", requests
        server.shutdown()


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("The condition never held.")
