"""Every job gives the same result on Neo4j as on the embedded store."""

import polars as pl

from tests.store.sample import assert_same_rows


def test_the_jobs_agree_with_the_embedded_store(workspace, remote, garden, tmp_path):
    def exported(each):
        each.export(tmp_path / "graph.csv")
        return pl.read_csv(tmp_path / "graph.csv")

    jobs = [
        lambda each: each.load(*garden),
        lambda each: each.load(*garden),
        lambda each: each.score("all"),
        lambda each: each.validate("webp", 16),
        lambda each: each.judge("mint", "is_a", "weed", 2, rater="ann").drop("id", "time"),
        lambda each: each.validate("pmi", 50, strict=True),
        lambda each: each.triples(),
        lambda each: each.triples(status="valid"),
        lambda each: each.concord("rake"),
        lambda each: each.check(),
        lambda each: each.sparql("SELECT * WHERE { ?s ?p ?o }"),
        exported,
        lambda each: each.unload(garden[1], garden[2]),
        lambda each: each.triples(),
        lambda each: each.status(),
        lambda each: each.counts(),
    ]
    for job in jobs:
        assert_same_rows(job(remote), job(workspace))
