"""What kg and its users have found that an export might act on, placed among the ontology's concepts."""

from collections.abc import Callable

import polars as pl

from kg.judgments import majorities, standing
from kg.model import EXACT, RELATED, RELATED_ID, STATEMENT, verdict_score

Keys = Callable[[pl.Series], pl.Series]

ENDS = ("subject", "object")
QUOTATION = ("evidence", "document", "place")
# These relations give a concept another wording, unless both ends are concepts. They have no direction.
LEXICAL = pl.col("relation").is_in(["synonym", RELATED])
# Where several edges make the same statement, the earliest of these decides its fate.
STANDINGS = ("asserted", "rejected", "accepted", "disputed", "valid", "invalid", "stale", "unreviewed")


def candidates(
    triples: pl.DataFrame, suggestions: pl.DataFrame, related: pl.DataFrame, log: pl.DataFrame
) -> pl.DataFrame:
    """Every edge that is stored, suggested or judged, once, with one of `STANDINGS` as its `status`.

    An axiom is `asserted` unless people have `rejected` it. What they judged, but neither accepted nor
    rejected, is `disputed`. `since` is the time of the first judgment, and each end may have a `_uri`.
    """
    stale, verdict = pl.col("stale").fill_null(False), pl.col("status")
    # The passage behind an invalid verdict speaks against the triple, even if people overrule it.
    quotation = pl.when(pl.col("evidence").is_not_null()).then(pl.struct(QUOTATION))
    parts = [
        triples.select(
            "id",
            *STATEMENT,
            "axioms",
            "measure",
            status=pl.when(stale, verdict == "valid").then(pl.lit("stale")).otherwise(verdict),
            score=pl.when(~stale).then(verdict_score(triples)),
            quotation=pl.when(verdict == "valid").then(quotation),
            subject_uri="subject_key",
            object_uri="object_key",
        ),
        suggestions.select(
            "id",
            *STATEMENT,
            "score",
            measure=pl.lit("suggestion"),
            quotation=pl.when(pl.col("document").is_not_null()).then(quotation),
            subject_text="text",
            object_uri="uri",
        ),
        related.sort(pl.col("method") != "fused", "method").select(
            "score",
            id=RELATED_ID,
            subject="seed",
            relation=pl.lit(RELATED),
            object="term",
            measure="method",
        ),
        standing(log).select(*STATEMENT, id="edge", since="time"),
    ]
    axiom = (pl.col("axioms").list.len() > 0).fill_null(False)
    status = pl.coalesce(
        pl.when(pl.col("judgment") == 0).then(pl.lit("rejected")),
        pl.when(axiom).then(pl.lit("asserted")),
        pl.when(pl.col("judgment") == 2).then(pl.lit("accepted")),
        pl.when(pl.col("since").is_not_null()).then(pl.lit("disputed")),
        pl.when(verdict.is_in(STANDINGS)).then(verdict),
        pl.lit("unreviewed"),
    )
    return (
        pl.concat(parts, how="diagonal")
        .with_columns(measure=pl.when(pl.col("score").is_not_null()).then("measure"))
        .group_by("id")
        .agg(pl.all().first(ignore_nulls=True))
        .join(majorities(log), left_on="id", right_on="edge", how="left")
        .with_columns(status=status, axiom=axiom)
        .drop("judgment")
        .unnest("quotation")
    )


def placed(found: pl.DataFrame, labels: pl.DataFrame, terms: pl.DataFrame, keys: Keys) -> pl.DataFrame:
    """Find the concept at each end of the `candidates`, among the `labels` of the concepts in use.

    Each end gets a `_text`, a `_uri` or null, and a `_node`: that IRI, or else the key that the term's
    spellings share. `_shared` tells that the term labels several concepts, and may mean any of them.
    """
    live = labels["uri"].implode()
    found = found.with_columns(
        pl.when(pl.col("axiom") | pl.col(f"{end}_uri").is_in(live)).then(f"{end}_uri") for end in ENDS
    )
    names = pl.concat([found.filter(pl.col(f"{end}_uri").is_null())[end] for end in ENDS]).unique()
    meanings = _meanings(names, labels, keys)
    texts = terms.select("name", "text").unique("name", keep="first")
    for end in ENDS:
        known = pl.col(f"{end}_uri")
        written = [pl.col("subject_text")] if end == "subject" else []
        found = (
            found.join(meanings, left_on=end, right_on="name", how="left")
            .join(texts, left_on=end, right_on="name", how="left")
            .with_columns(
                pl.coalesce(known, "uri"),
                pl.coalesce(known, "uri", "key").alias(f"{end}_node"),
                (known.is_null() & pl.col("shared")).alias(f"{end}_shared"),
                pl.coalesce(*written, "text", end).alias(f"{end}_text"),
            )
            .drop("uri", "key", "shared", "text")
        )
    return found


def _meanings(names: pl.Series, labels: pl.DataFrame, keys: Keys) -> pl.DataFrame:
    """For each `name`: its `key`, the `uri` that it best labels, and whether several concepts share it."""
    if names.is_empty():
        return pl.DataFrame(schema={"name": pl.String, "key": pl.String, "uri": pl.String, "shared": bool})

    def keyed(frame: pl.DataFrame) -> pl.DataFrame:
        return frame.with_columns(key=keys(frame["name"]).replace("", None).fill_null(frame["name"]))

    wanted = keyed(names.to_frame("name"))
    distance = 2 * (pl.col("name") != pl.col("name_right")) + (pl.col("kind") == "alternative")
    best = (
        wanted.join(keyed(labels.filter(EXACT)), on="key")
        .filter(distance == distance.min().over("name"))
        .group_by("name")
        .agg(pl.col("uri").min(), shared=pl.col("uri").n_unique() > 1)
    )
    return wanted.join(best, on="name", how="left").with_columns(pl.col("shared").fill_null(False))
