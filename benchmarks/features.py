"""Each feature as each interface asks for it, in an order that builds a workspace from nothing."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass

import httpx
import polars as pl

from kg import Workspace

TRIPLE = {"subject": "dog", "relation": "is_a", "object": "animal"}
BATCH = [{**TRIPLE, "subject": name} for name in ("cat", "horse", "oak", "violin", "salmon")]
THRESHOLD = "MATCH (s)-[t:TRIPLE]->(o) WHERE t.webp > 16 RETURN s.name, t.relation, o.name, t.webp"
LOOK_UP = "MATCH (s:Kg {name: 'cat'})-[t:TRIPLE]->(o) RETURN t.relation, o.name, t.status"
RELATED = "MATCH (:Kg {name: 'city'})-[r:RELATED]->(t) RETURN t.name, r.score"
SPARQL = 'SELECT ?name { ?t kg:subject/kg:name "cat"; kg:object/kg:name ?name }'


@dataclass(frozen=True)
class Feature:
    name: str
    line: str
    python: Callable[[Workspace], object]
    http: Callable[[httpx.Client], httpx.Response] | None = None
    cypher: str | None = None
    repeats: bool = True  # whether a second call does the same work as the first
    parses: bool = False  # `thesaurus_speed` times these on large corpora

    @property
    def command(self) -> list[str]:
        return shlex.split(self.line)


def _get(path: str, **parameters: object) -> Callable[[httpx.Client], httpx.Response]:
    return lambda api: api.get(path, params=parameters)


def _job(name: str, line: str, python: Callable[[Workspace], object], parses: bool = False) -> Feature:
    return Feature(name, line, python, repeats=False, parses=parses)


FEATURES = [
    _job("Load the corpus", "load corpus.jsonl", lambda w: w.load("corpus.jsonl")),
    _job("Load the ontology", "load ontology.ttl", lambda w: w.load("ontology.ttl")),
    _job("Load the triples", "load triples.tsv", lambda w: w.load("triples.tsv")),
    _job("Validate by `webp`", "validate --measure webp", lambda w: w.validate("webp")),
    _job("Score `pmi`", "score --measure pmi", lambda w: w.score("pmi")),
    _job("Validate by `plausibility`", "validate", lambda w: w.validate("plausibility")),
    _job("Thesaurus", "thesaurus", lambda w: w.thesaurus(), parses=True),
    Feature(
        "Related",
        "related city",
        lambda w: w.related("city"),
        _get("related", term="city"),
        RELATED,
        parses=True,
    ),
    Feature("Status", "status", lambda w: w.status(), _get("status")),
    Feature(
        "20 valid triples",
        "triples --status valid --limit 20",
        lambda w: w.triples(status="valid").head(20),
        _get("triples", status="valid", limit=20),
    ),
    Feature("Explain", "explain dog is_a animal", lambda w: w.explain(**TRIPLE), _get("explain", **TRIPLE)),
    Feature(
        "Concordance",
        "concord city --limit 50",
        lambda w: w.concord("city", 50),
        _get("concordance", term="city"),
    ),
    Feature(
        "Score 5 new triples",
        "",
        lambda w: w.assess(pl.DataFrame(BATCH)),
        lambda api: api.post("score", json={"triples": BATCH}),
    ),
    _job("First query", "query 'RETURN 1'", lambda w: w.query("RETURN 1")),
    Feature("Cypher, one term", f'query "{LOOK_UP}"', lambda w: w.query(LOOK_UP), cypher=LOOK_UP),
    Feature(
        "Cypher, threshold",
        f'query "{THRESHOLD}" --format csv',
        lambda w: w.query(THRESHOLD),
        _get("queries/triples-over"),
        THRESHOLD,
    ),
    Feature("SPARQL, one term", f"sparql '{SPARQL}'", lambda w: w.sparql(SPARQL)),
    Feature(
        "Judge",
        "judge dog is_a animal 2 --rater a",
        lambda w: w.judge(*TRIPLE.values(), 2, rater="b"),
        lambda api: api.post("judgments", json={**TRIPLE, "value": 2, "rater": "c"}),
    ),
    _job(
        "Evaluate 1,000 triples",
        "evaluate gold.tsv --measure webp",
        lambda w: w.evaluate("gold.tsv", ["webp"]),
    ),
    _job("Check", "check --limit 20", lambda w: w.check()),
    _job("Extract", "extract --limit 20", lambda w: w.extract()),
    _job("Suggest", "suggest --limit 20", lambda w: w.suggest()),
    _job("Export the ontology", "export enriched.ttl", lambda w: w.export("python.ttl")),
    _job("Unload the triples", "unload triples.tsv", lambda w: w.unload("triples.tsv")),
]
