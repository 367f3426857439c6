"""A judgment about a concept follows its IRI, when the concept gets another label or another language.

The log never changes. Before sources do, `anchor` notes in the table `judged` which concepts each entry
means. `follow` then says there which edge stands for the entry now, and `kg.judgments.followed` reads it.
"""

import polars as pl

from kg.model import EXACT, RELATED, RELATED_ID, STATEMENT, TABLES, edge_id, term_id
from kg.store.protocol import Transaction
from kg.view import View

_ENDS = ("subject", "object")
_URIS = [f"{end}_uri" for end in _ENDS]


def anchor(graph: Transaction, view: View, lang: str | None) -> None:
    """`view` has the graph's tables as they are before the change.

    `lang` is its language then, or None if no concept will change, which spares the search for them.
    """
    stored, log = graph.read("judged"), view.log
    if log.is_empty():
        return
    rows = log.select("id", "edge", *STATEMENT).join(
        stored.select("id", *_URIS, "first_edge"), on="id", how="left"
    )
    rows = rows.with_columns(pl.col("first_edge").fill_null(pl.col("edge")))
    concepts = view.read("concepts")["uri"].implode()
    if lang and len(concepts[0]):
        keys = view.read("triples").select(edge="id", subject_own="subject_key", object_own="object_key")
        places = view.read("suggestions").select(
            edge="id", subject_own=pl.lit(None, pl.String), object_own="uri"
        )
        rows = rows.join(pl.concat([keys, places]).unique("edge", keep="first"), on="edge", how="left")
        for end in _ENDS:
            uri, own = pl.col(f"{end}_uri"), pl.col(f"{end}_own")
            named = _concepts_named(rows.filter(uri.is_null())[end].unique(), view, lang)
            found = pl.coalesce(
                pl.when(own.is_in(concepts)).then(own),
                pl.col(end).replace_strict(named["name"], named["uri"], default=None, return_dtype=pl.String),
                uri.max().over("edge"),
            )
            # A related term is a wording, whatever concept it may also name.
            wording = pl.lit(end == "object") & (pl.col("relation") == RELATED)
            rows = rows.with_columns(uri.fill_null(pl.when(~wording).then(found)))
    _put(graph, rows)


def follow(graph: Transaction) -> None:
    """Put each entry on the edge between its concepts. It stays on its own while only that one exists."""
    rows, view = graph.read("judged"), View(graph)
    if rows.is_empty():
        return
    # An entry whose concept has gone, or has been retired, goes by its name.
    concepts, anchors = view.concepts_in_use.implode(), rows.select("id", *_URIS)
    rows = rows.with_columns(pl.when(pl.col(uri).is_in(concepts)).then(uri) for uri in _URIS)
    for end in _ENDS:
        rows = rows.with_columns(_current_names(rows[end], rows[f"{end}_uri"], view).alias(f"new_{end}"))
    plain = edge_id(
        term_id(pl.col("new_subject"), view.lang),
        pl.col("relation"),
        term_id(pl.col("new_object"), view.lang),
    )
    triples = view.graph.read("triples", ["id", *STATEMENT, "subject_key", "object_key"])
    axioms = triples.sort("id").unique(["subject_key", "relation", "object_key"], keep="first")
    rows = (
        rows.join(
            axioms,
            left_on=[*_URIS, "relation"],
            right_on=["subject_key", "object_key", "relation"],
            how="left",
            suffix="_axiom",
        )
        .join(triples.select("subject_key", "object_key", edge="id"), on="edge", how="left")
        .with_columns(plain=plain)
    )
    edges = pl.concat([triples["id"], view.read("related").select(RELATED_ID).to_series()]).implode()
    # Its label may have gone to another concept, whose edge now has that id.
    usurped = pl.any_horizontal(
        pl.col(f"{end}_key").is_in(concepts) & (pl.col(f"{end}_key") != pl.col(f"{end}_uri")) for end in _ENDS
    ).fill_null(False)
    edge, plain, axiom = pl.col("edge"), pl.col("plain"), pl.col("id_axiom")
    stays = ~usurped & (edge.str.starts_with(plain) | (edge.is_in(edges) & ~plain.is_in(edges)))
    to_axiom = axiom.is_not_null() & ~(stays & edge.is_in(edges) & edge.str.starts_with(plain))
    # With no edge left for its concepts, it must not pass for a judgment of the other's.
    apart = pl.when(usurped & edge.str.starts_with(plain)).then(plain + "-0").otherwise(plain)
    _put(
        graph,
        rows.with_columns(
            pl.when(to_axiom).then(axiom).when(stays).then(edge).otherwise(apart).alias("edge"),
            *(
                pl.when(to_axiom)
                .then(f"{end}_axiom")
                .when(stays)
                .then(end)
                .otherwise(f"new_{end}")
                .alias(end)
                for end in _ENDS
            ),
        ).update(anchors, on="id"),
    )


def redirected(rows: pl.DataFrame, view: View) -> pl.DataFrame:
    """New judgments under a concept's former label, as in an older sheet, join those that have moved."""
    moved = view.read("judged").filter(pl.col("edge") != pl.col("first_edge"))
    if moved.is_empty():
        return rows
    moved = moved.join(view.graph.read("triples", ["id"]), left_on="first_edge", right_on="id", how="anti")
    moved = moved.unique("first_edge", keep="last").select("first_edge", "edge", *_ENDS)
    return rows.with_columns(first_edge="edge").update(moved, on="first_edge").drop("first_edge")


def note_former_labels(graph: Transaction, before: pl.DataFrame) -> None:
    """`before` is the earlier `labels` table. A sheet that is out with a rater still has those."""
    prefix, now = f"{View(graph).lang}:", graph.read("labels")
    lost = before.filter(EXACT, pl.col("term_id").str.starts_with(prefix)).join(now, on="term_id", how="anti")
    lost = lost.select(name=pl.col("term_id").str.strip_prefix(prefix), uri="uri").unique("name", keep="none")
    rows = pl.concat([graph.read("former_labels"), lost]).unique("name", keep="last").sort("name")
    rows = rows.filter(
        pl.col("uri").is_in(now["uri"].implode()), ~(prefix + pl.col("name")).is_in(now["term_id"].implode())
    )
    if not rows.equals(graph.read("former_labels")):
        graph.put("former_labels", rows)


def relabelled(rows: pl.DataFrame, view: View) -> pl.DataFrame:
    """Give a sheet's rows that are on no edge the labels that their concepts have now."""
    former = view.read("former_labels").filter(pl.col("uri").is_in(view.concepts_in_use.implode()))
    if former.is_empty():
        return rows
    labels = view.labels.filter(EXACT, lang=view.lang).unique("uri", keep="first")
    former = former.join(labels.select("uri", label="name"), on="uri")
    stray = ~pl.col("edge").is_in(
        pl.concat([view.graph.read("triples", ["id"])["id"], view.log["edge"]]).implode()
    )
    names = {end: pl.col(end).replace(former["name"], former["label"]) for end in _ENDS}
    names["object"] = pl.when(pl.col("relation") == RELATED).then("object").otherwise(names["object"])
    changed = stray & pl.any_horizontal(names[end] != pl.col(end) for end in _ENDS)
    edge = edge_id(
        term_id(names["subject"], view.lang), pl.col("relation"), term_id(names["object"], view.lang)
    )
    return rows.with_columns(
        pl.when(changed).then(new).otherwise(name).alias(name)
        for name, new in {**names, "edge": edge}.items()
    )


def _put(graph: Transaction, rows: pl.DataFrame) -> None:
    rows = rows.select(list(TABLES["judged"])).sort("id")
    if not rows.equals(graph.read("judged")):
        graph.put("judged", rows)


def _concepts_named(names: pl.Series, view: View, lang: str) -> pl.DataFrame:
    """`name` and `uri`, for the names that best label just one concept, in singular or plural."""
    labels = view.labels.filter(EXACT, lang=lang, deprecated=False)
    if names.is_empty() or labels.is_empty():
        return labels.select("name", "uri").clear()
    pairs = pl.DataFrame({"name": names, "key": view.keys(names)}).join(
        labels.with_columns(key=view.keys(labels["name"])), on="key"
    )
    distance = 2 * (pl.col("name") != pl.col("name_right")) + (pl.col("kind") == "alternative")
    best = pairs.filter(distance == distance.min().over("name"), pl.col("key") != "")
    return best.select("name", "uri").unique().unique("name", keep="none")


def _current_names(names: pl.Series, uris: pl.Series, view: View) -> pl.Series:
    """Each name, or its concept's label if the concept is loaded and no longer has that name."""
    labels = view.labels.filter(EXACT, pl.col("uri").is_in(uris.implode()), lang=view.lang)
    rows = pl.DataFrame({"name": names, "uri": uris})
    lost = rows.unique().join(labels, on="uri", how="semi").join(labels, on=["uri", "name"], how="anti")
    if lost.is_empty():
        return names
    keyed = labels.with_columns(key=view.keys(labels["name"]))
    lost = lost.with_columns(key=view.keys(lost["name"])).join(keyed, on=["uri", "key"], how="anti")
    lost = lost.join(labels.unique("uri", keep="first").select("uri", label="name"), on="uri")
    return rows.join(lost, on=["name", "uri"], how="left", maintain_order="left")["label"].fill_null(names)
