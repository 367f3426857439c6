"""Finding what the ontology lacks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import polars as pl

from kg.errors import InputError, require_choice
from kg.model import MAX_TERM_LENGTH, TABLES, identified, term_name
from kg.relations import resolve_relation
from kg.workspace.base import Change
from kg.workspace.judging import Judging
from kg.workspace.thesaurus import Thesaurus
from kg.workspace.validating import Validating

if TYPE_CHECKING:
    from kg.scoring.algebra import Floats
    from kg.scoring.placement.signals import Findings, Hierarchy

SOURCE = "extracted"
MIN_SCORE = 0.02

# From each of these sizes on a triple needs one more sentence, since chance alone states more.
_LARGE = (1_000_000, 10_000_000)
_NEIGHBOURS = 50
_MOST_UNPARSED = 20_000  # terms from patterns and head words


class Enriching(Judging, Thesaurus, Validating):
    def extract(self, *, min_support: int | None = None, relations: Sequence[str] = ()) -> pl.DataFrame:
        """Store the triples that the corpus states as the source `extracted`, in place of the last run's.

        A triple needs `min_support` sentences: by default 1, 2 from a million words on, and 3 from ten
        million. Rows hold `subject`, `relation`, `object`, `support`, whether it is `new`, and a `sentence`.
        """
        from kg.corpus.extraction import sentences_of, statements
        from kg.workspace.concepts import as_stored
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
            least = min_support or 1 + sum(corpus.words >= size for size in _LARGE)
            rows = as_stored(found.filter(pl.col("support") >= least), graph, corpus.language)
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

    def suggest(self, *terms: str, min_score: float = MIN_SCORE) -> pl.DataFrame:
        """Propose up to three places for each term that the ontology lacks, and store the proposals.

        Without `terms`, the corpus's own are placed. Rows come best first: the term's name as `subject`,
        `relation`, a concept's label as `object`, `score` (a probability), `rank` among the term's places,
        `evidence`, the term's `text`, the concept's `uri`, and `id`. What people have judged is left out.
        """
        from kg.corpus.extraction import sentences_of
        from kg.scoring.placement.proposals import proposals
        from kg.workspace.concepts import decided, hierarchy_of, known_keys

        if not 0 <= min_score <= 1:
            raise InputError(f"min_score must be from 0 to 1, not {min_score}.")
        if not all(0 < len(term.strip()) <= MAX_TERM_LENGTH for term in terms):
            raise InputError(f"A term must have from 1 to {MAX_TERM_LENGTH} characters.")
        self._require_corpus()
        with self._writing() as change:
            corpus, graph = self._corpus(change), change.graph
            language, hierarchy = corpus.language, hierarchy_of(graph, corpus.language)
            judged = decided(self.store.judgments(), hierarchy, language)
            accepted, known = judged.filter("accepted"), known_keys(graph, language)
            findings = self._findings(
                hierarchy, known if terms else pl.concat([known, accepted["key"]]), terms
            )
            rows = proposals(hierarchy, findings, self._confidence, judged, min_score)
            rows = rows.with_columns(evidence=pl.coalesce(sentences_of(corpus, rows), "reason"))
            rows = identified(rows, language.code).select(list(TABLES["suggestions"]))
            # An accepted suggestion stays stored, since an export needs its concept and its written form.
            untouched = ~pl.col("subject").is_in(findings.terms["name"].implode()) & findings.asked
            kept = graph.read("suggestions").filter(
                pl.col("id").is_in(accepted["edge"].implode()) | untouched
            )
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
            graph, local = change.graph, change.local
            ontology = {table: graph.read(table) for table in ("concepts", "labels")}
            documents = set(local.read("corpus_sources")["digest"])
            yield change
            if not all(rows.equals(graph.read(table)) for table, rows in ontology.items()):
                from kg.workspace.concepts import drop_settled

                drop_settled(graph, self._language(graph))
            if not documents <= set(local.read("corpus_sources")["digest"]):
                unquoted = graph.read("suggestions").with_columns(evidence=pl.lit(None, pl.String))
                graph.put("suggestions", unquoted)

    def _require_corpus(self) -> None:
        if not self._corpus().catalogue:
            raise InputError("There is no corpus to read. Load documents first: `kg load FOLDER`.")

    def _confidence(self, triples: pl.DataFrame) -> pl.Series:
        if triples.is_empty():
            return pl.Series(dtype=pl.Float64)
        # Never the remembered service: these are thousands of terms that the user has not even seen.
        scored = self.assess(triples["subject", "relation", "object"], ["confidence"], counts="corpus")
        return scored["confidence"]

    def _findings(self, hierarchy: "Hierarchy", known: pl.Series, asked: Sequence[str] = ()) -> "Findings":
        """What the corpus says of the `asked` terms or else of its own, but for the `known` keys."""
        from kg.corpus.extraction import statements
        from kg.scoring.placement.signals import Findings
        from kg.workspace.concepts import keyed

        corpus, is_known = self._corpus(), pl.col("key").is_in(known.implode())
        stated, parsed = statements(corpus), self.is_parsed()
        if asked:
            terms = pl.DataFrame({"text": asked, "mentions": 1}).with_columns(name=term_name(pl.col("text")))
            terms = keyed(terms, "name", corpus.language)
            for text in terms.filter(is_known)["text"]:
                self.reporter.warn(f"{text!r} is in the ontology already.")
        else:
            terms = self._candidates(hierarchy, stated, parsed)
        terms = terms.filter(~is_known).unique("key", keep="first", maintain_order=True)
        if not parsed or terms.is_empty():
            return Findings(terms, stated, asked=bool(asked))
        near = keyed(self.neighbours(hierarchy.labels["name"], top=_NEIGHBOURS), "term", corpus.language)
        return Findings(
            terms, stated, near.select("key", "score", name="seed"), self._encoding(), bool(asked)
        )

    def _candidates(self, hierarchy: "Hierarchy", stated: pl.DataFrame, parsed: bool) -> pl.DataFrame:
        """The thesaurus's terms, then those that a pattern states something of or that narrow a label."""
        from kg.corpus.extraction import compounds
        from kg.corpus.terms import term_keys
        from kg.workspace.concepts import keyed

        corpus = self._corpus()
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
            terms = keyed(self.corpus_terms(), "name", corpus.language).select(terms.columns).vstack(terms)
        generic = [*corpus.language.extraction["generic"], *corpus.language.extraction["quantities"]]
        return terms.filter(~pl.col("key").is_in(term_keys(generic, corpus.language).implode()))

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
