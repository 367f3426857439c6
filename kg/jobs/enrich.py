"""Finding what the ontology lacks."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from kg.errors import InputError, require_choice
from kg.jobs.parse import chosen_models, corpus_terms, is_parsed, vocabulary_of
from kg.jobs.thesaurus import neighbours, term_encoder
from kg.jobs.validate import assess
from kg.model import MAX_TERM_LENGTH, TABLES, identified, term_name
from kg.relations import resolve_relation
from kg.state import State

if TYPE_CHECKING:
    from kg.corpus.index import Corpus
    from kg.scoring.algebra import Floats
    from kg.scoring.placement.signals import Findings, Hierarchy

SOURCE = "extracted"
MIN_SCORE = 0.02

# From each of these sizes on a triple needs one more sentence, since chance alone states more.
_LARGE = (1_000_000, 10_000_000)
_NEIGHBOURS = 50
_MOST_UNPARSED = 20_000  # terms from patterns and head words


def extract(state: State, *, min_support: int | None = None, relations: Sequence[str] = ()) -> pl.DataFrame:
    """Store the triples that the corpus states as the source `extracted`, in place of the last run's.

    A triple needs `min_support` sentences: by default 1, 2 from a million words on, and 3 from ten
    million. Rows hold `subject`, `relation`, `object`, `support`, whether it is `new`, and a `sentence`.
    """
    from kg.corpus.extraction import ENDS, sentences_of, statements
    from kg.derivation import replace_source

    if min_support is not None and min_support < 1:
        raise InputError(f"min_support must be 1 or more, not {min_support}.")
    _require_corpus(state)
    with state.writing() as change:
        corpus, graph = state.corpus(change), change.graph
        known = list(dict.fromkeys(pattern.relation for pattern in corpus.language.precise))
        if not known:
            raise InputError(
                f"There are no patterns for the language {corpus.language.code!r}. "
                "Write some as docs/languages.md shows, and `kg load` the file."
            )
        wanted = [require_choice("relation", resolve_relation(name)[0], known) for name in relations]
        found = statements(corpus).filter(pl.col("relation").is_in(wanted or known))
        least = min_support or 1 + sum(corpus.words >= size for size in _LARGE)
        rows, view = found.filter(pl.col("support") >= least), state.view(change)
        rows = rows.with_columns(
            view.twins(rows[f"{end}_key"], "text").fill_null(rows[end]).alias(end) for end in ENDS
        )
        replace_source(graph, SOURCE, "triples", rows)
        others = graph.read("triples", ["id", "sources"]).filter(pl.col("sources") != [SOURCE])
    if rows.height < found.height:
        state.reporter.notice(
            f"{found.height - rows.height:,} triples with fewer than {least} sentences are left out; "
            "see --min-support."
        )
    return identified(rows, corpus.language.code).select(
        "subject",
        "relation",
        "object",
        "support",
        new=~pl.col("id").is_in(others["id"].implode()),
        sentence=sentences_of(corpus, rows),
    )


def suggest(state: State, *terms: str, min_score: float = MIN_SCORE) -> pl.DataFrame:
    """Propose up to three places for each term that the ontology lacks, and store the proposals.

    Without `terms`, the corpus's own are placed. Rows come best first: the term's name as `subject`,
    `relation`, a concept's label as `object`, `score` (a probability), `rank` among the term's places,
    `evidence`, the term's `text`, the concept's `uri`, and `id`. What people have judged is left out.
    """
    from kg.corpus.extraction import sentences_of
    from kg.known_terms import decided, hierarchy_of, known_keys
    from kg.scoring.placement.proposals import proposals

    if not 0 <= min_score <= 1:
        raise InputError(f"min_score must be from 0 to 1, not {min_score}.")
    if not all(0 < len(term.strip()) <= MAX_TERM_LENGTH for term in terms):
        raise InputError(f"A term must have from 1 to {MAX_TERM_LENGTH} characters.")
    _require_corpus(state)
    with state.writing() as change:
        corpus, graph = state.corpus(change), change.graph
        view = state.view(change)
        hierarchy = hierarchy_of(view)
        judged = decided(view, hierarchy)
        accepted, known = judged.filter("accepted"), known_keys(view)
        findings = findings_of(
            state, hierarchy, known if terms else pl.concat([known, accepted["key"]]), terms
        )
        rows = proposals(hierarchy, findings, partial(plausibility, state), judged, min_score)
        rows = rows.with_columns(evidence=pl.coalesce(sentences_of(corpus, rows), "reason"))
        rows = rows.hstack(_whereabouts(corpus, rows))
        rows = identified(rows, view.lang).select(list(TABLES["suggestions"]))
        # An accepted suggestion stays stored, since an export needs its concept and its written form.
        untouched = ~pl.col("subject").is_in(findings.terms["name"].implode()) & findings.asked
        kept = graph.read("suggestions").filter(pl.col("id").is_in(accepted["edge"].implode()) | untouched)
        graph.put("suggestions", pl.concat([kept, rows]))
    if findings.near is None:
        state.reporter.notice("These come from patterns and head words alone. `kg thesaurus` adds more.")
    return rows.select("subject", "relation", "object", "score", "rank", "evidence", "text", "uri", "id")


def _whereabouts(corpus: "Corpus", rows: pl.DataFrame) -> pl.DataFrame:
    """The `document` and `place` of each row's `segment` and `sentence`; null where those are."""
    rows = rows.select("segment", "sentence").with_row_index()
    parts = [
        corpus.segments[number].whereabouts(part["sentence"].to_numpy()).with_columns(part["index"])
        for (number,), part in rows.drop_nulls().group_by("segment")
    ]
    found = pl.concat(
        [pl.DataFrame(schema={"index": pl.UInt32, "source": pl.String, "place": pl.String}), *parts],
        how="diagonal",
    )
    return rows.join(found, on="index", how="left", maintain_order="left").select(
        document="source", place="place"
    )


def _require_corpus(state: State) -> None:
    if not state.corpus().catalogue:
        raise InputError("There is no corpus to read. Load documents first: `kg load FOLDER`.")


def plausibility(state: State, triples: pl.DataFrame) -> pl.Series:
    if triples.is_empty():
        return pl.Series(dtype=pl.Float64)
    # Never the remembered service: these are thousands of terms that the user has not even seen.
    scored = assess(state, triples["subject", "relation", "object"], ["plausibility"], counts="corpus")
    return scored["plausibility"]


def findings_of(
    state: State, hierarchy: "Hierarchy", known: pl.Series, asked: Sequence[str] = ()
) -> "Findings":
    """What the corpus says of the `asked` terms or else of its own, but for the `known` keys."""
    from kg.corpus.extraction import statements
    from kg.known_terms import keyed
    from kg.scoring.placement.signals import Findings

    corpus, is_known = state.corpus(), pl.col("key").is_in(known.implode())
    stated, parsed = statements(corpus), is_parsed(state)
    if asked:
        terms = pl.DataFrame({"text": asked, "mentions": 1}).with_columns(name=term_name(pl.col("text")))
        terms = keyed(terms, "name", state.view())
        for text in terms.filter(is_known)["text"]:
            state.reporter.warn(f"{text!r} is in the ontology already.")
    else:
        terms = _candidates(state, hierarchy, stated, parsed)
    terms = terms.filter(~is_known).unique("key", keep="first", maintain_order=True)
    if not parsed or terms.is_empty():
        return Findings(terms, stated, asked=bool(asked))
    near = keyed(neighbours(state, hierarchy.labels["name"], top=_NEIGHBOURS), "term", state.view())
    return Findings(terms, stated, near.select("key", "score", name="seed"), _encoding(state), bool(asked))


def _candidates(state: State, hierarchy: "Hierarchy", stated: pl.DataFrame, parsed: bool) -> pl.DataFrame:
    """The thesaurus's terms, then those that a pattern states something of or that narrow a label."""
    from kg.corpus.extraction import compounds
    from kg.corpus.terms import term_keys
    from kg.known_terms import keyed

    corpus = state.corpus()
    # A class is often made up on the spot ("a greedy herb"), so being one does not make a term.
    ends = [(stated, "subject"), (stated.filter(pl.col("relation") != "is_a"), "object")]
    terms = (
        pl.concat(rows.select(key=f"{end}_key", text=end, mentions="support") for rows, end in ends)
        .vstack(compounds(corpus, hierarchy.labels["name"], _MOST_UNPARSED))
        .group_by("key")
        .agg(pl.first("text"), pl.sum("mentions"))
        .sort(-pl.col("mentions"), "key")
        .head(_MOST_UNPARSED)
        .with_columns(name=term_name(pl.col("text")))
    )
    if parsed:
        terms = keyed(corpus_terms(state), "name", state.view()).select(terms.columns).vstack(terms)
    generic = [*corpus.language.extraction["generic"], *corpus.language.extraction["quantities"]]
    return terms.filter(~pl.col("key").is_in(term_keys(generic, corpus.language).implode()))


def _encoding(state: State) -> "Callable[[pl.Series], Floats] | None":
    """Gives names their vectors; those of the corpus's terms are cached already."""
    import numpy as np

    from kg.scoring.thesaurus.fused import encoded_candidates

    vocabulary = vocabulary_of(state, chosen_models(state))
    encoder = term_encoder(state, vocabulary, chosen_models(state))
    if encoder is None:
        return None
    cached = dict(zip(vocabulary.candidates.names, encoded_candidates(vocabulary, encoder), strict=True))

    def encode(names: pl.Series) -> "Floats":
        missing = [name for name in names.unique().sort() if name not in cached]
        cached.update(zip(missing, encoder.encode(missing), strict=True))
        return np.array([cached[name] for name in names])

    return encode
