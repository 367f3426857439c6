"""Mapping seeds to the terms that the corpus uses."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

import polars as pl

from kg.errors import InputError, NotFoundError, ServiceError, require_choice
from kg.jobs.parse import Choice, Models, chosen_models, is_parsed, vocabulary_of
from kg.judgments import judged_related
from kg.model import EXACT, MAX_TERM_LENGTH, TABLES, name_of, term_id, term_name
from kg.scoring.thesaurus import METHODS
from kg.state import Change, State
from kg.store.protocol import Transaction
from kg.view import View

if TYPE_CHECKING:
    from kg.corpus.parsing.vocabulary import Terms, Vocabulary
    from kg.scoring.fit.likeness import Encode
    from kg.scoring.thesaurus.encoder import Encoder

_CONTEXTS_SHOWN = 3
# One at a time, since the first list of a method builds that method's model.
_RANKING = Lock()


def thesaurus(
    state: State,
    methods: str | Iterable[str] = "fused",
    top: int = 10,
    *,
    pipeline: Choice = None,
    encoder: Choice = None,
) -> pl.DataFrame:
    """Write the `top` related terms of every seed as `RELATED` edges. Other methods' edges stay.

    Returns a row for each method: the `seeds`, how many are `covered` by a list, how many are too `rare` in
    the corpus or `absent` from it, the `edges`, the `concepts`, how many of those are `listed`, and the seeds
    whose list is `inferred` from other labels or from the concept's description. `pipeline` (a spaCy
    pipeline's name or folder) and `encoder` (a folder, or "none") are remembered; "default" forgets them.
    """
    from kg.corpus.parsing.candidates import least_mentions

    chosen = [_checked(method, top) for method in ([methods] if isinstance(methods, str) else methods)]
    chosen, models = chosen or ["fused"], chosen_models(state, pipeline, encoder)
    vocabulary_of(state, models)  # parsing is long, so it does not hold the writer's lock
    with state.writing() as change:
        graph, corpus, vocabulary = change.graph, state.corpus().fingerprint, vocabulary_of(state, models)
        view, stored = state.view(change), graph.read("related")
        if graph.meta.get("related_corpus") != corpus:
            chosen += stored["method"].unique().to_list()
        chosen = [method for method in METHODS if method in chosen]
        seeds = vocabulary.find(_seed_names(view))
        lists = [_by_concept(state, view, vocabulary, seeds, method, top, models) for method in chosen]
        found = _as_stored(pl.concat(lists), view)
        _put_related(graph, stored.filter(~pl.col("method").is_in(chosen)), found)
        graph.meta["related_corpus"], change.local.meta["thesaurus"] = corpus, models
    counts, labels = seeds.counts, _current_labels(view)
    return pl.DataFrame(
        {
            "method": method,
            "seeds": len(seeds),
            "covered": rows["seed"].n_unique(),
            "rare": int(((counts > 0) & (counts < least_mentions(vocabulary.text))).sum()),
            "absent": int((counts == 0).sum()),
            "edges": rows.height,
            "concepts": labels["uri"].n_unique(),
            "listed": labels.filter(pl.col("name").is_in(rows["seed"].implode()))["uri"].n_unique(),
            "inferred": rows.filter(pl.col("basis") != "mentions")["seed"].n_unique(),
        }
        for method, rows in zip(chosen, lists, strict=True)
    )


def related(
    state: State, *terms: str, method: str = "fused", top: int = 10, why: bool = False
) -> pl.DataFrame:
    """The related terms of concepts (by label or IRI) or of any terms of the corpus. It writes no edges.

    Rows hold `seed`, `term`, `score`, `rank`, `method`, WordNet's `relation` and the `basis`. With `why`, a
    pair has a row for each of up to three shared contexts, with `context`, `seed_sentence` and
    `term_sentence`.
    """
    from kg.scoring.thesaurus.neighbours import shared_contexts

    method, view, models = _checked(method, top), state.view(), chosen_models(state)
    asked = {term: _labels_of(term, view) for term in terms}
    vocabulary = vocabulary_of(state, models)
    wanted = {term: labels or [name_of(term)] for term, labels in asked.items()}
    seeds = vocabulary.find(list(dict.fromkeys(name for names in wanted.values() for name in names)))
    mentions = dict(zip(seeds.names, seeds.counts.tolist(), strict=True))
    for term, labels in asked.items():
        if not labels and not mentions[name_of(term)]:
            raise _unknown(term, [*vocabulary.table["name"], *_seed_names(view)])
    meant = [uri for term in terms for uri in concepts_named(term, view)]
    rows = _by_concept(state, view, vocabulary, seeds, method, top, models, meant)
    for term, names in wanted.items():
        if not rows["seed"].is_in(names).any():
            state.reporter.warn(
                f"The corpus says too little of {term!r} for a list "
                f"(mentions in distinct sentences: {max(map(mentions.__getitem__, names))})."
            )
    if why:
        evidence = shared_contexts(vocabulary, rows, _CONTEXTS_SHOWN)
        rows = rows.join(evidence, on=["seed", "term"], how="left", maintain_order="left_right")
    first = ["seed", "term", "score", "rank", "method", "relation"]
    rows = _as_stored(rows, view)
    return rows.select(*first, pl.exclude(*first, "text"))


def neighbours(
    state: State, terms: Sequence[str] | pl.Series, method: str = "fused", top: int = 10
) -> pl.DataFrame:
    """`related` for thousands of terms at once: `seed`, `term`, `score`, `rank`, `text` and `method`.

    Related terms keep the names that `corpus_terms` gives them. A term with too little text has no rows.
    """
    method, models = _checked(method, top), chosen_models(state)
    names = pl.select(term_name(pl.lit(pl.Series(terms, dtype=pl.String))).unique(maintain_order=True))
    vocabulary = vocabulary_of(state, models)
    return _ranked(state, vocabulary, vocabulary.find(names.to_series()), method, top, models)


def related_now(
    state: State, term: str, method: str = "fused", top: int = 10, why: bool = False
) -> pl.DataFrame:
    """`related` with each pair's `judgment`, from the stored edges if they suffice. It never parses."""
    view = state.view()
    graph, method = view.graph, require_choice("method", method, METHODS)
    rows = graph.read("related", where={"seed": [name_of(term)], "method": [method]}).sort("rank").head(top)
    if why or rows.height < top or graph.meta.get("related_corpus") != state.corpus().fingerprint:
        if is_parsed(state):
            with _RANKING:
                rows = related(state, term, method=method, top=top, why=why)
        elif why or rows.is_empty():
            raise NotFoundError("The corpus is not parsed yet. Run `kg thesaurus` to find related terms.")
    ids = {f"{end}_id": term_id(pl.col(end), view.lang) for end in ("seed", "term")}
    return judged_related(rows.with_columns(**ids), view.log).drop(*ids)


def _ranked(
    state: State, vocabulary: "Vocabulary", seeds: "Terms", method: str, top: int, models: Models
) -> pl.DataFrame:
    from kg.scoring.thesaurus.neighbours import neighbours

    encoder = term_encoder(state, vocabulary, models) if method == "fused" else None
    return neighbours(vocabulary, seeds, method, top, encoder).with_columns(method=pl.lit(method))


def _by_concept(
    state: State,
    view: View,
    vocabulary: "Vocabulary",
    seeds: "Terms",
    method: str,
    top: int,
    models: Models,
    meant: Sequence[str] = (),
) -> pl.DataFrame:
    """`_ranked` with each list's `basis`. For `fused`, a label stands for a concept, `meant` ones first."""
    import numpy as np

    from kg.scoring.thesaurus.concepts import MENTIONS, ConceptLists

    labels = _current_labels(view)
    own = labels.filter(pl.col("name").is_in(seeds.names.implode()), method == "fused")
    own = own.sort(~pl.col("uri").is_in(list(meant)), maintain_order=True).unique("name", keep="first")
    plain = seeds.only(np.flatnonzero(~seeds.names.is_in(own["name"].implode()).to_numpy()))
    rows = _ranked(state, vocabulary, plain, method, top, models).with_columns(basis=pl.lit(MENTIONS))
    if own.is_empty():
        return rows
    parts = view.read("triples").filter(relation="part_of").select(child="subject_key", parent="object_key")
    encoder = term_encoder(state, vocabulary, models)
    encode = text_encoder(state, models) if encoder else None
    concepts = ConceptLists(
        vocabulary, labels, pl.concat([view.read("subclasses"), parts]), encoder if encode else None, encode
    )
    found = concepts.lists(own.select("uri", "name"), top).with_columns(method=pl.lit(method))
    order = pl.col("seed").replace_strict(seeds.names, range(len(seeds)), return_dtype=pl.Int64)
    return pl.concat([rows, found], how="diagonal").sort(order, "rank")


def _current_labels(view: View) -> pl.DataFrame:
    """`uri`, `name`, `exact` and `definition`, with the main labels first."""
    return (
        view.labels.filter(lang=view.lang, deprecated=False)
        .join(view.read("concepts").select("uri", "definition"), on="uri", maintain_order="left")
        .select("uri", "name", "definition", exact=EXACT)
        .unique(["uri", "name"], keep="first", maintain_order=True)
    )


def text_encoder(state: State, models: Models | None = None) -> "Encode | None":
    """The chosen encoder behind the workspace's cache, if there is one and it can be had."""
    from kg.scoring.fit.vectors import CachedEncoder

    source = (chosen_models(state) if models is None else models).get("encoder")
    if source == "none" or (source is None and state.view().lang != "en"):
        return None
    encode = CachedEncoder(replace(state.resources(), encoder=source))
    try:
        encode(["term"])
    except ServiceError as error:
        _warn_of_no_encoder(state, error)
        return None
    return encode


def _warn_of_no_encoder(state: State, error: ServiceError) -> None:
    state.reporter.warn(
        f"{error} These results come from the corpus alone. `kg thesaurus --encoder none` keeps it so, "
        "and `--encoder DIR` names a copy."
    )


def term_encoder(state: State, vocabulary: "Vocabulary", models: Models) -> "Encoder | None":
    from kg.scoring.thesaurus.encoder import MINILM, Encoder
    from kg.scoring.thesaurus.fused import encoded_candidates

    source = models.get("encoder", MINILM if vocabulary.language.code == "en" else "none")
    if source == "none":
        return None
    encoder = Encoder(source, state.jobs, state.reporter)
    try:
        encoded_candidates(vocabulary, encoder)
    except ServiceError as error:
        _warn_of_no_encoder(state, error)
        return None
    return encoder


def load_wordnet(state: State, change: Change, folder: Path | None, relations: bool) -> None:
    """Keep WordNet's nouns as the source `wordnet`, and type the related terms that are stored."""
    from kg.derivation import replace_source
    from kg.loaders.wordnet import read_senses, relations_of

    graph, language = change.graph, state.view(change).language
    if language.code != "en":
        raise InputError(f"WordNet is English, and this workspace's language is {language.code!r}.")
    with state.reporter.task("Reading WordNet", None):
        senses = read_senses(folder)
    graph.put("senses", senses.select(pl.lit("wordnet").alias("source"), pl.all()))
    replace_source(graph, "wordnet", "wordnet", relations_of(senses if relations else senses.clear()))
    graph.put("related", _typed(graph.read("related"), state.view(change)))


def _checked(method: str, top: int) -> str:
    if top < 1:
        raise InputError(f"top must be 1 or more, not {top}.")
    return require_choice("method", method.lower(), METHODS)


def _seed_names(view: View) -> pl.Series:
    listed = view.read("seeds").select(term_name(pl.col("text"))).to_series()
    return pl.concat([view.labels.filter(lang=view.lang, deprecated=False)["name"], listed]).unique().sort()


def concepts_named(asked: str, view: View) -> list[str]:
    """The IRIs of the concepts that have this IRI, or this label in any language."""
    named = (pl.col("name") == name_of(asked)) | (pl.col("uri") == asked.strip().strip("<>"))
    return view.labels.filter(named)["uri"].unique(maintain_order=True).to_list()


def _labels_of(asked: str, view: View) -> list[str]:
    """The seeds that an IRI, a label in any language or a listed seed stands for; none for other terms."""
    if not asked.strip() or len(asked) > MAX_TERM_LENGTH:
        raise InputError(f"A term needs 1 to {MAX_TERM_LENGTH:,} characters, not {len(asked.strip()):,}.")
    name = name_of(asked)
    if view.lang in view.read("terms").filter(name=name)["lang"]:
        return [name]
    uris = [asked.strip().strip("<>"), *view.labels.filter(name=name)["uri"]]
    return (
        view.labels.filter(pl.col("uri").is_in(uris), lang=view.lang)["name"]
        .unique(maintain_order=True)
        .to_list()
    )


def _unknown(term: str, names: list[str]) -> NotFoundError:
    near = get_close_matches(name_of(term), dict.fromkeys(names), cutoff=0.7)
    hint = f"Did you mean {' or '.join(map(repr, near))}?" if near else "Try a shorter term."
    return NotFoundError(f"{term!r} is not in the corpus, and is no concept's label or IRI. {hint}")


def _as_stored(rows: pl.DataFrame, view: View) -> pl.DataFrame:
    """Give each related term the name of its stored singular or plural, and its type."""
    return _typed(
        rows.with_columns(term=view.twins(view.keys(rows["term"]), "name").fill_null(rows["term"])), view
    )


def _typed(rows: pl.DataFrame, view: View) -> pl.DataFrame:
    """With what each `term` is to its `seed` in WordNet, if that is loaded, as `relation`."""
    graph, language = view.graph, view.language
    if rows.is_empty() or "wordnet" not in graph.read("sources", ["kind"])["kind"]:
        return rows.with_columns(relation=pl.lit(None, pl.String))
    from kg.scoring.thesaurus.senses import places_of, wordnet_relations

    concepts, labels, subclasses = map(graph.read, ("concepts", "labels", "subclasses"))
    places = places_of(rows["seed"].unique().to_list(), concepts, labels, subclasses, language)
    return rows.with_columns(relation=wordnet_relations(rows, places, graph.read("senses"), language))


def _put_related(graph: Transaction, kept: pl.DataFrame, found: pl.DataFrame) -> None:
    from kg.derivation import rebuild

    lang = graph.meta.setdefault("lang", "en")
    found = found.with_columns(seed_id=term_id(pl.col("seed"), lang), term_id=term_id(pl.col("term"), lang))
    written = found.select(id="term_id", name="term", text="text", lang=pl.lit(lang))
    graph.put(
        "terms", pl.concat([graph.read("terms"), written]).unique("id", keep="first", maintain_order=True)
    )
    edges = pl.concat(part.select(list(TABLES["related"])) for part in (kept, found))
    graph.put("related", edges.sort("seed", "method", "rank"))
    rebuild(graph, only=())
