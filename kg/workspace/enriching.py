"""Finding what the ontology lacks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import polars as pl

from kg.corpus.language import Language
from kg.errors import InputError, require_choice
from kg.judgments import majorities
from kg.model import TABLES, identified, term_name
from kg.relations import resolve_relation
from kg.store.protocol import Snapshot, Transaction
from kg.workspace.base import Change
from kg.workspace.judging import Judging
from kg.workspace.thesaurus import Thesaurus
from kg.workspace.validating import Validating

if TYPE_CHECKING:
    from kg.scoring.placement.signals import Findings, Hierarchy
    from kg.scoring.thesaurus.algebra import Floats

SOURCE = "extracted"
LARGE = 1_000_000
"""In a corpus of so many words, what only one sentence says is mostly noise or trivia."""
MIN_SCORE = 0.02

_ENDS = ("subject", "object")
_NEIGHBOURS = 50
_MOST_UNPARSED = 20_000  # terms from patterns and head words


class Enriching(Judging, Thesaurus, Validating):
    def extract(self, *, min_support: int | None = None, relations: Sequence[str] = ()) -> pl.DataFrame:
        """Store the triples that the corpus states as the source `extracted`, in place of the last run's.

        A triple needs `min_support` distinct sentences: by default 1, or 2 from a million words on. Rows hold
        `subject`, `relation`, `object`, `support`, whether the triple is `new` to the graph, and a `sentence`.
        """
        from kg.corpus.extraction import sentences_of, statements
        from kg.workspace.deriving import replace_source

        if min_support is not None and min_support < 1:
            raise InputError(f"min_support must be 1 or more, not {min_support}.")
        self._require_corpus()
        with self._writing() as change:
            corpus, graph = self._corpus(change), change.graph
            known = list(dict.fromkeys(pattern.relation for pattern in corpus.language.precise))
            if not known:
                raise InputError(
                    f"There are no patterns for the language {corpus.language.code!r}. "
                    "Write some as docs/languages.md shows, and `kg load` the file."
                )
            wanted = [require_choice("relation", resolve_relation(name)[0], known) for name in relations]
            found = statements(corpus).filter(pl.col("relation").is_in(wanted or known))
            least = min_support or (1 if corpus.words < LARGE else 2)
            rows = _as_stored(found.filter(pl.col("support") >= least), graph, corpus.language)
            replace_source(change, SOURCE, "triples", rows)
            others = graph.read("triples", ["id", "sources"]).filter(pl.col("sources") != [SOURCE])
        if rows.height < found.height:
            self.reporter.notice(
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

    def suggest(self, *, min_score: float = MIN_SCORE) -> pl.DataFrame:
        """Propose up to three places for each term of the corpus that the ontology lacks, and store them.

        Rows come best first: the term's name as `subject`, `relation`, a concept's label as `object`, `score`
        (a probability), `rank` among the term's places, `evidence`, the term's `text`, the concept's `uri`,
        and `id`. What people have accepted or rejected is left out.
        """
        from kg.corpus.extraction import sentences_of
        from kg.scoring.placement.proposals import proposals

        if not 0 <= min_score <= 1:
            raise InputError(f"min_score must be from 0 to 1, not {min_score}.")
        self._require_corpus()
        with self._writing() as change:
            corpus, graph, log = self._corpus(change), change.graph, self.store.judgments()
            hierarchy = _hierarchy(graph, corpus.language)
            findings = self._findings(hierarchy, _labels(graph, corpus.language)["key"])
            rows = proposals(hierarchy, findings, self._confidence, _decided(log, hierarchy, corpus.language))
            rows = rows.filter(pl.col("score") >= min_score)
            rows = rows.with_columns(evidence=pl.coalesce(sentences_of(corpus, rows), "reason"))
            rows = identified(rows, corpus.language.code).select(list(TABLES["suggestions"]))
            # An accepted suggestion stays stored, since an export needs its concept and its written form.
            accepted = majorities(log).filter(judgment=2)["edge"]
            kept = graph.read("suggestions").filter(pl.col("id").is_in(accepted.implode()))
            graph.put("suggestions", pl.concat([kept, rows]))
        if findings.near is None:
            self.reporter.notice("These come from patterns and head words alone. `kg thesaurus` adds more.")
        return rows.select("subject", "relation", "object", "score", "rank", "evidence", "text", "uri", "id")

    @contextmanager
    def _writing(self) -> Iterator[Change]:
        """Whatever the job, a commit takes away the suggestions and the quotations that it outdates."""
        with super()._writing() as change:
            if change.graph.read("suggestions", ["id"]).is_empty():
                yield change
                return
            labels, documents = change.graph.read("labels"), change.local.read("corpus_sources", ["digest"])
            yield change
            graph = change.graph
            if not labels.equals(graph.read("labels")) or graph.read("concepts")["deprecated"].any():
                _drop_settled(graph, self._language(graph))
            if not set(documents["digest"]) <= set(change.local.read("corpus_sources", ["digest"])["digest"]):
                graph.put(
                    "suggestions", graph.read("suggestions").with_columns(evidence=pl.lit(None, pl.String))
                )

    def _require_corpus(self) -> None:
        if not self._corpus().catalogue:
            raise InputError("There is no corpus to read. Load documents first: `kg load FOLDER`.")

    def _confidence(self, triples: pl.DataFrame) -> pl.Series:
        if triples.is_empty():
            return pl.Series(dtype=pl.Float64)
        # Never the remembered service: these are thousands of terms that the user has not even seen.
        return self.assess(triples.select("relation", *_ENDS), ["confidence"], counts="corpus")["confidence"]

    def _findings(self, hierarchy: "Hierarchy", known: pl.Series) -> "Findings":
        """What the corpus says of its terms, other than those with `known` keys."""
        from kg.corpus.extraction import compounds, statements
        from kg.corpus.terms import term_keys
        from kg.scoring.placement.signals import Findings

        corpus = self._corpus()
        stated, language = statements(corpus), corpus.language
        # A class is often made up on the spot ("a greedy herb"), so being one does not make a term.
        ends = [(stated, "subject"), (stated.filter(pl.col("relation") != "is_a"), "object")]
        terms = (
            pl.concat(rows.select(key=f"{end}_key", text=end, mentions="support") for rows, end in ends)
            .vstack(compounds(corpus, hierarchy.labels["name"], _MOST_UNPARSED))
            .group_by("key")
            .agg(pl.first("text"), pl.sum("mentions"))
            .with_columns(name=term_name(pl.col("text")))
        )
        generic = [*language.extraction["generic"], *language.extraction["quantities"]]
        new = ~pl.col("key").is_in(pl.concat([known, term_keys(generic, language)]).implode())
        terms = terms.filter(new).sort(-pl.col("mentions"), "key").head(_MOST_UNPARSED)
        if not self.is_parsed():
            return Findings(terms, stated)
        parsed = _keyed(self.corpus_terms(), "name", language).filter(new).select(terms.columns)
        terms = pl.concat([parsed, terms]).unique("key", keep="first", maintain_order=True)
        near = _keyed(self.neighbours(hierarchy.labels["name"], top=_NEIGHBOURS), "term", language)
        return Findings(terms, stated, near.select("key", "score", name="seed"), self._encoding())

    def _encoding(self) -> "Callable[[pl.Series], Floats] | None":
        """Gives names their vectors; those of the corpus's terms are cached already."""
        import numpy as np

        from kg.scoring.thesaurus.fused import encoded_candidates

        vocabulary = self._vocabulary(self._models())
        encoder = self._term_encoder(vocabulary, self._models())
        if encoder is None:
            return None
        cached = dict(zip(vocabulary.candidates.names, encoded_candidates(vocabulary, encoder), strict=True))

        def encode(names: pl.Series) -> "Floats":
            missing = [name for name in names.unique().sort() if name not in cached]
            cached.update(zip(missing, encoder.encode(missing), strict=True))
            return np.array([cached[name] for name in names])

        return encode


def _keyed(rows: pl.DataFrame, column: str, language: Language, key: str = "key") -> pl.DataFrame:
    from kg.corpus.terms import term_keys

    return rows.with_columns(term_keys(rows[column], language).alias(key))


def _as_stored(rows: pl.DataFrame, graph: Snapshot, language: Language) -> pl.DataFrame:
    """Write each end as the stored term that differs from it only in number, a concept's label first."""
    labelled = pl.col("id").is_in(graph.read("labels", ["term_id"])["term_id"].implode())
    stored = (
        _keyed(graph.read("terms", where={"lang": [language.code]}), "name", language)
        .sort(~labelled, "name")
        .unique("key", keep="first")
    )
    return rows.with_columns(
        pl.col(f"{end}_key").replace_strict(stored["key"], stored["text"], default=pl.col(end)).alias(end)
        for end in _ENDS
    )


def _labels(graph: Snapshot, language: Language) -> pl.DataFrame:
    """The labels in the workspace's language, with each one's `name` and `key`."""
    terms = graph.read("terms", ["id", "name"], {"lang": [language.code]})
    return _keyed(graph.read("labels").join(terms, left_on="term_id", right_on="id"), "name", language)


def _current(graph: Snapshot) -> pl.DataFrame:
    """The `uri` of each concept that is in use, and the name of its `label`."""
    concepts = graph.read("concepts").filter(~pl.col("deprecated").fill_null(False)).drop_nulls("label")
    return concepts.select("uri", term_name(pl.col("label")).alias("label"))


def _hierarchy(graph: Snapshot, language: Language) -> "Hierarchy":
    from kg.scoring.placement.signals import Hierarchy

    exact = _labels(graph, language).filter(pl.col("scope").fill_null("exact") == "exact")
    labels = exact.join(_current(graph), on="uri").select("uri", "name", "key", "label").sort("uri", "name")
    if labels.is_empty():
        raise InputError(
            f"There is no concept with a label in {language.code!r} to place terms under. "
            "Start with `kg load ontology.owl`; `kg extract` needs none."
        )
    subclasses = graph.read("subclasses").filter(pl.col("parent").is_in(labels["uri"].implode()))
    return Hierarchy(labels, subclasses, language.head_first)


def _decided(log: pl.DataFrame, hierarchy: "Hierarchy", language: Language) -> pl.DataFrame:
    """The `key`, `relation` and `uri` of what people have decided, in any number and under any label."""
    edges = majorities(log).filter(pl.col("judgment") != 1).join(log.unique("edge"), on="edge")
    turned = edges.filter(relation="synonym").with_columns(subject="object", object="subject")
    edges = _keyed(_keyed(pl.concat([edges, turned]), "subject", language), "object", language, "label_key")
    return edges.join(hierarchy.labels, left_on="label_key", right_on="key").select("key", "relation", "uri")


def _drop_settled(graph: Transaction, language: Language) -> None:
    """Drop the suggestions whose concept has gone or been renamed, or whose term now labels a concept."""
    stored = graph.read("suggestions")
    standing = (
        _keyed(stored, "subject", language)
        .join(_labels(graph, language), on="key", how="anti")
        .join(_current(graph), left_on=["uri", "object"], right_on=["uri", "label"], how="semi")
    )
    graph.put("suggestions", stored.filter(pl.col("id").is_in(standing["id"].implode())))
