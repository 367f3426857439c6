"""A small graph with every table and every kind of value, for the stores' tests."""

import uuid
from datetime import UTC, datetime

import polars as pl
from polars.testing import assert_frame_equal

from kg.model import JUDGMENTS, TABLES, identified

ODD = "o'brien \"`}) // $x: \\ ünï 犬"


def table(name, *rows):
    return pl.DataFrame(list(rows), schema=TABLES[name], orient="row")


def triples(*rows, **columns):
    """A `triples` table from (subject, relation, object), with the given columns as lists or constants."""
    frame = identified(pl.DataFrame(list(rows), ["subject", "relation", "object"], orient="row"), "en")
    frame = frame.with_columns(sources=pl.lit(["a.tsv"]), axioms=pl.lit([], pl.List(pl.String)), stale=False)
    frame = frame.with_columns(
        pl.Series(name, values) if isinstance(values, list) else pl.lit(values).alias(name)
        for name, values in columns.items()
    )
    return pl.concat([table("triples"), frame], how="diagonal_relaxed")


def terms(*names):
    return table("terms", *((f"en:{name}", name, name.title(), "en") for name in names))


def tables():
    return {
        "concepts": table(
            "concepts",
            ("urn:dog", "Dog", "It barks.\nLoudly.", False, ["zoo.ttl", "pets.ttl"]),
            ("urn:animal", "Animal", None, True, ["zoo.ttl"]),
        ),
        "terms": terms("dog", "animal", "tail", "hound", ODD),
        "subclasses": table("subclasses", ("urn:dog", "urn:animal")),
        "labels": table(
            "labels",
            ("urn:dog", "en:dog", "preferred", None),
            ("urn:dog", "en:hound", "alternative", "exact"),
            ("urn:animal", "en:animal", "derived", None),
        ),
        "triples": triples(
            ("dog", "is_a", "animal"),
            ("tail", "part_of", "dog"),
            (ODD, "bites `at`", "dog"),
            axioms=[["urn:dog urn:sub urn:animal"], [], []],
            webp=[40.5, 0.0, None],
            valid=[True, False, None],
            status=["valid", "invalid", "unknown"],
            reason=["above theta", "reversed", "no hits"],
            measure="webp",
            theta=16.0,
        ),
        "related": table(
            "related",
            ("dog", "hound", "en:dog", "en:hound", "fused", 0.75, 1, "synonym", "mentions"),
            ("dog", "hound", "en:dog", "en:hound", "second", 0.5, 2, None, None),
        ),
        "sources": table("sources", ("a.tsv", "/data/a.tsv", "triples", "tsv", "abc", 3, *[None] * 5)),
        "originals": table("originals", ("zoo.ttl", "turtle", "urn:", bytes(range(256)))),
    }


def fill(store, **replaced):
    with store.writing() as change:
        for name, frame in (tables() | replaced).items():
            change.put(name, frame)


def judgment(subject, relation, object, value, rater="ann"):
    edge = triples((subject, relation, object))["id"].item()
    row = (uuid.uuid4().hex, edge, subject, relation, object, rater, value, None, datetime.now(UTC))
    return pl.DataFrame([row], schema=JUDGMENTS, orient="row")


def assert_same_rows(left, right):
    assert_frame_equal(left, right, check_row_order=False, check_column_order=False, check_exact=True)
