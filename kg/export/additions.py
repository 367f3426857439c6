"""What kg and its users have found that the ontology does not say yet, placed among its concepts."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

import polars as pl
from xxhash import xxh3_64_hexdigest

from kg.export.namespaces import NAMESPACE
from kg.judgments import majorities
from kg.model import EXACT, RELATED, RELATED_ID, verdict_score

Keys = Callable[[pl.Series], pl.Series]

DEFAULT_NAMESPACE = "https://example.org/ontology#"
ENDS = ("subject", "object")
# These relations give a concept another wording, unless both ends are concepts. They have no direction.
LEXICAL = pl.col("relation").is_in(["synonym", RELATED])


@dataclass(frozen=True)
class Enrichment:
    """An ontology's concepts, and the statements to add to it.

    An addition has a `relation`, a `status` (accepted, valid or unreviewed), perhaps a `score` and its
    `measure`, and for each end `_uri`, `_text` and `_new` (whether kg made up the IRI). `object_uri` is
    null where the object is only another wording of the subject.
    """

    lang: str
    namespace: str
    concepts: pl.DataFrame
    labels: pl.DataFrame  # with each term's `name`, `text` and `lang`
    subclasses: pl.DataFrame
    additions: pl.DataFrame

    @property
    def new_concepts(self) -> pl.DataFrame:
        """`uri` and `text`."""
        ends = (self.additions.filter(f"{e}_new").select(uri=f"{e}_uri", text=f"{e}_text") for e in ENDS)
        return pl.concat(ends).unique("uri", keep="first").sort("uri")


def claims(
    triples: pl.DataFrame, suggestions: pl.DataFrame, related: pl.DataFrame, log: pl.DataFrame
) -> pl.DataFrame:
    """Every edge that is stored, suggested or judged, once, with the `status` that decides its fate.

    Beside the scores' verdicts, that is `asserted` by an ontology, `accepted` or `rejected` by people,
    or `unreviewed`.
    """
    statement = ("id", "subject", "relation", "object")
    parts = [
        triples.select(*statement, "status", "measure", "axioms", score=verdict_score(triples)),
        suggestions.select(*statement, "uri", "text", "score", measure=pl.lit("suggestion")),
        related.sort(pl.col("method") != "fused", "method").select(
            "score",
            id=RELATED_ID,
            subject="seed",
            relation=pl.lit(RELATED),
            object="term",
            measure="method",
        ),
        log.select(pl.col("edge").alias("id"), *statement[1:]),
    ]
    status = (
        pl.when(pl.col("axioms").list.len() > 0)
        .then(pl.lit("asserted"))
        .when(pl.col("judgment") == 2)
        .then(pl.lit("accepted"))
        .when(pl.col("judgment") == 0)
        .then(pl.lit("rejected"))
        .when(pl.col("status").is_in(["valid", "invalid"]))
        .then("status")
        .otherwise(pl.lit("unreviewed"))
    )
    return (
        pl.concat(parts, how="diagonal")
        .with_columns(measure=pl.when(pl.col("score").is_not_null()).then("measure"))
        .group_by("id")
        .agg(pl.all().first(ignore_nulls=True))
        .join(majorities(log), left_on="id", right_on="edge", how="left")
        .with_columns(status=status)
        .drop("axioms", "judgment")
    )


def placed(
    found: pl.DataFrame, labels: pl.DataFrame, terms: pl.DataFrame, keys: Keys
) -> tuple[pl.DataFrame, list[str]]:
    """Find the concept at each end of the `claims`, and keep the new statements, each once.

    Also returns the names that stand for several concepts; statements about those are left out.
    """
    names = pl.concat([found[end] for end in ENDS]).unique()
    meanings = _meanings(names, labels, keys).join(terms.select("name", "text"), on="name", how="left")
    for end in ENDS:
        found = found.join(
            meanings.select(pl.all().name.prefix(f"{end}_")), left_on=end, right_on=f"{end}_name"
        )
    # A suggestion knows its concept, and how the corpus writes its term.
    found = found.with_columns(
        object_uri=pl.coalesce("uri", "object_uri"),
        object_shared=pl.col("object_shared") & pl.col("uri").is_null(),
        subject_text=pl.coalesce("text", "subject_text", "subject"),
        object_text=pl.coalesce("object_text", "object"),
    )
    closed = pl.col("status").is_in(["asserted", "rejected"])
    shared = pl.concat([found.filter(~closed, f"{end}_shared")[end] for end in ENDS]).unique().sort()
    # Other labels can spell the same statement, so compare what the ends stand for.
    subject, object = (pl.coalesce(f"{end}_uri", f"{end}_key") for end in ENDS)
    turn = LEXICAL & (subject > object)
    new = (
        found.filter(~pl.any_horizontal("subject_shared", "object_shared"), subject != object)
        .with_columns(
            low=pl.when(turn).then(object).otherwise(subject),
            high=pl.when(turn).then(subject).otherwise(object),
        )
        .sort(~closed, pl.col("status") != "accepted", pl.col("status") != "valid", "id")
        .unique(["low", "relation", "high"], keep="first")
        .filter(~closed)
    )
    # A wording that the concept already has, in whatever role, is no news.
    for end, other in (ENDS, ENDS[::-1]):
        known = new.filter(LEXICAL).join(
            labels, left_on=[f"{end}_uri", other], right_on=["uri", "name"], how="semi"
        )
        new = new.join(known, on="id", how="anti")
    return new, shared.to_list()


def _meanings(names: pl.Series, labels: pl.DataFrame, keys: Keys) -> pl.DataFrame:
    """For each `name`: its `key`, the `uri` that it best labels, and whether several concepts share it."""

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


def with_new_concepts(new: pl.DataFrame, namespace: str, taken: pl.Series) -> pl.DataFrame:
    """Give an IRI, none of those `taken`, to each term that has to be a concept. The result is additions."""

    def unplaced(frame: pl.DataFrame, end: str) -> pl.DataFrame:
        return frame.filter(pl.col(f"{end}_uri").is_null()).select(key=f"{end}_key", text=f"{end}_text")

    def of(end: str, frame: pl.DataFrame) -> pl.Expr:
        return pl.col(f"{end}_uri").is_not_null() | pl.col(f"{end}_key").is_in(frame["key"].implode())

    linked = pl.concat(unplaced(new.filter(~LEXICAL), end) for end in ENDS)
    # Of two wordings that are both new, the first becomes the concept.
    loose = unplaced(new.filter(LEXICAL, ~of("subject", linked), ~of("object", linked)), "subject")
    minted = pl.concat([linked, loose]).sort("text").unique("key", keep="first", maintain_order=True)
    used, iris = set(taken), {}
    for key, text in minted.iter_rows():
        iri = namespace + quote("".join(word[0].upper() + word[1:] for word in re.findall(r"\w+", text)))
        if iri in used or iri == namespace:
            iri += f"_{xxh3_64_hexdigest(key.encode())[:6]}"
        used.add(iri)
        iris[key] = iri
    for end in ENDS:
        made = pl.col(f"{end}_key").replace_strict(iris, default=None, return_dtype=pl.String)
        new = new.with_columns(
            pl.coalesce(f"{end}_uri", made).alias(f"{end}_uri"),
            (pl.col(f"{end}_uri").is_null() & made.is_not_null()).alias(f"{end}_new"),
        )
    turn = pl.col("subject_uri").is_null()
    ends = (
        pl.when(turn).then(f"{other}_{part}").otherwise(f"{end}_{part}").alias(f"{end}_{part}")
        for end, other in (ENDS, ENDS[::-1])
        for part in ("uri", "text", "new")
    )
    return new.select(*ends, "relation", "status", "measure", "score").sort(
        "subject_uri", "relation", "object_text"
    )


def usual_namespace(concepts: pl.DataFrame) -> str:
    """The namespace that holds the most concepts."""
    return min(concepts["uri"].str.extract(NAMESPACE, 0).drop_nulls().mode(), default=DEFAULT_NAMESPACE)
