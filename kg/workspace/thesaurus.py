"""Mapping seeds to the terms that the corpus uses."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from kg.corpus.language import Language
from kg.errors import InputError, NotFoundError, ServiceError, require_choice
from kg.model import MAX_TERM_LENGTH, TABLES, name_of, term_id, term_name
from kg.scoring.thesaurus import METHODS
from kg.store.protocol import Snapshot
from kg.workspace.base import Change
from kg.workspace.parsing import Choice, Models, Parsing

if TYPE_CHECKING:
    from kg.corpus.parsing.vocabulary import Terms, Vocabulary
    from kg.scoring.thesaurus.encoder import Encoder

_CONTEXTS_SHOWN = 3


class Thesaurus(Parsing):
    def thesaurus(
        self,
        methods: str | Iterable[str] = "fused",
        top: int = 10,
        *,
        pipeline: Choice = None,
        encoder: Choice = None,
    ) -> pl.DataFrame:
        """Write the `top` related terms of every seed as `RELATED` edges. Other methods' edges stay.

        Returns a row for each method: the `seeds`, how many are `covered` by a list, how many are too `rare`
        in the corpus or `absent` from it, and the `edges`. `pipeline` (a spaCy pipeline's name or folder)
        and `encoder` (a folder, or "none") are remembered; "default" forgets them.
        """
        from kg.corpus.parsing.candidates import least_mentions

        chosen = [_checked(method, top) for method in ([methods] if isinstance(methods, str) else methods)]
        chosen, models = chosen or ["fused"], self._models(pipeline, encoder)
        self._vocabulary(models)  # parsing is long, so it does not hold the writer's lock
        with self._writing() as change:
            graph, corpus, vocabulary = change.graph, self._corpus().fingerprint, self._vocabulary(models)
            stored = graph.read("related")
            if graph.meta.get("related_corpus") != corpus:
                chosen += stored["method"].unique().to_list()
            chosen = [method for method in METHODS if method in chosen]
            seeds = vocabulary.find(_seed_names(graph))
            lists = [self._ranked(vocabulary, seeds, method, top, models) for method in chosen]
            found = _typed(
                _as_stored(pl.concat(lists), graph, vocabulary.language), graph, vocabulary.language
            )
            _put_related(change, stored.filter(~pl.col("method").is_in(chosen)), found)
            graph.meta["related_corpus"], change.local.meta["thesaurus"] = corpus, models
        counts = seeds.counts
        return pl.DataFrame(
            {
                "method": method,
                "seeds": len(seeds),
                "covered": rows["seed"].n_unique(),
                "rare": int(((counts > 0) & (counts < least_mentions(vocabulary.text))).sum()),
                "absent": int((counts == 0).sum()),
                "edges": rows.height,
            }
            for method, rows in zip(chosen, lists, strict=True)
        )

    def related(self, *terms: str, method: str = "fused", top: int = 10, why: bool = False) -> pl.DataFrame:
        """The related terms of concepts (by label or IRI) or of any terms of the corpus. It writes no edges.

        Rows hold `seed`, `term`, `score`, `rank`, `method` and WordNet's `relation`. With `why`, a pair has
        a row for each of up to three shared contexts, with `context`, `seed_sentence` and `term_sentence`.
        """
        from kg.scoring.thesaurus.neighbours import shared_contexts

        method, graph, models = _checked(method, top), self.store.snapshot(), self._models()
        asked = {term: _labels_of(term, graph) for term in terms}
        vocabulary = self._vocabulary(models)
        wanted = {term: labels or [name_of(term)] for term, labels in asked.items()}
        seeds = vocabulary.find(list(dict.fromkeys(name for names in wanted.values() for name in names)))
        mentions = dict(zip(seeds.names, seeds.counts.tolist(), strict=True))
        for term, labels in asked.items():
            if not labels and not mentions[name_of(term)]:
                raise _unknown(term, [*vocabulary.table["name"], *_seed_names(graph)])
        rows = self._ranked(vocabulary, seeds, method, top, models)
        for term, names in wanted.items():
            if not rows["seed"].is_in(names).any():
                self.reporter.warn(
                    f"The corpus says too little of {term!r} for a list "
                    f"(mentions in distinct sentences: {max(map(mentions.__getitem__, names))})."
                )
        if why:
            evidence = shared_contexts(vocabulary, rows, _CONTEXTS_SHOWN)
            rows = rows.join(evidence, on=["seed", "term"], how="left", maintain_order="left_right")
        first = ["seed", "term", "score", "rank", "method", "relation"]
        rows = _typed(_as_stored(rows, graph, vocabulary.language), graph, vocabulary.language)
        return rows.select(*first, pl.exclude(*first, "text"))

    def neighbours(
        self, terms: Sequence[str] | pl.Series, method: str = "fused", top: int = 10
    ) -> pl.DataFrame:
        """`related` for thousands of terms at once: `seed`, `term`, `score`, `rank`, `text` and `method`.

        Related terms keep the names that `corpus_terms` gives them. A term with too little text has no rows.
        """
        method, models = _checked(method, top), self._models()
        names = pl.select(term_name(pl.lit(pl.Series(terms, dtype=pl.String))).unique(maintain_order=True))
        vocabulary = self._vocabulary(models)
        return self._ranked(vocabulary, vocabulary.find(names.to_series()), method, top, models)

    def _ranked(
        self, vocabulary: "Vocabulary", seeds: "Terms", method: str, top: int, models: Models
    ) -> pl.DataFrame:
        from kg.scoring.thesaurus.neighbours import neighbours

        encoder = self._term_encoder(vocabulary, models) if method == "fused" else None
        return neighbours(vocabulary, seeds, method, top, encoder).with_columns(method=pl.lit(method))

    def _term_encoder(self, vocabulary: "Vocabulary", models: Models) -> "Encoder | None":
        from kg.scoring.thesaurus.encoder import MINILM, Encoder
        from kg.scoring.thesaurus.fused import encoded_candidates

        source = models.get("encoder", MINILM if vocabulary.language.code == "en" else "none")
        if source == "none":
            return None
        encoder = Encoder(source, self.jobs, self.reporter)
        try:
            encoded_candidates(vocabulary, encoder)
        except ServiceError as error:
            self.reporter.warn(
                f"{error} These lists come from the corpus alone. `kg thesaurus --encoder none` keeps it so, "
                "and `--encoder DIR` names a copy."
            )
            return None
        return encoder

    def _load_wordnet(self, change: Change, folder: Path | None, relations: bool) -> None:
        """Keep WordNet's nouns as the source `wordnet`, and type the related terms that are stored."""
        from kg.loaders.wordnet import read_senses, relations_of
        from kg.workspace.deriving import replace_source

        graph, language = change.graph, self._language(change.graph)
        if language.code != "en":
            raise InputError(f"WordNet is English, and this workspace's language is {language.code!r}.")
        with self.reporter.task("Reading WordNet", None):
            senses = read_senses(folder)
        graph.put("senses", senses.select(pl.lit("wordnet").alias("source"), pl.all()))
        replace_source(change, "wordnet", "wordnet", relations_of(senses if relations else senses.clear()))
        graph.put("related", _typed(graph.read("related"), graph, language))


def _checked(method: str, top: int) -> str:
    if top < 1:
        raise InputError(f"top must be 1 or more, not {top}.")
    return require_choice("method", method.lower(), METHODS)


def _own_labels(graph: Snapshot, uris: Sequence[str]) -> pl.Series:
    """The names of concepts' labels in the workspace's language, the preferred first."""
    prefix = f"{graph.meta.get('lang', 'en')}:"
    labels = graph.read("labels", where={"uri": uris}).filter(pl.col("term_id").str.starts_with(prefix))
    return labels.sort(pl.col("kind") == "alternative", "term_id")["term_id"].str.strip_prefix(prefix)


def _seed_names(graph: Snapshot) -> pl.Series:
    current = graph.read("concepts", ["uri", "deprecated"]).filter(~pl.col("deprecated").fill_null(False))
    listed = graph.read("seeds").select(term_name(pl.col("text"))).to_series()
    return pl.concat([_own_labels(graph, current["uri"].to_list()), listed]).unique().sort()


def _labels_of(asked: str, graph: Snapshot) -> list[str]:
    """The seeds that an IRI, a label in any language or a listed seed stands for; none for other terms."""
    if not asked.strip() or len(asked) > MAX_TERM_LENGTH:
        raise InputError(f"A term needs 1 to {MAX_TERM_LENGTH:,} characters, not {len(asked.strip()):,}.")
    name = name_of(asked)
    terms = graph.read("terms", ["id", "lang"], {"name": [name]})
    if graph.meta.get("lang", "en") in terms["lang"]:
        return [name]
    uris = graph.read("labels", ["uri"], {"term_id": terms["id"].to_list()})["uri"]
    return _own_labels(graph, [asked.strip().strip("<>"), *uris]).unique(maintain_order=True).to_list()


def _unknown(term: str, names: list[str]) -> NotFoundError:
    near = get_close_matches(name_of(term), dict.fromkeys(names), cutoff=0.7)
    hint = f"Did you mean {' or '.join(map(repr, near))}?" if near else "Try a shorter term."
    return NotFoundError(f"{term!r} is not in the corpus, and is no concept's label or IRI. {hint}")


def _as_stored(rows: pl.DataFrame, graph: Snapshot, language: Language) -> pl.DataFrame:
    """Give a related term the name of a stored term that differs from it only in number."""
    from kg.corpus.terms import term_keys

    stored = graph.read("terms", ["name"], {"lang": [language.code]})["name"].sort()
    new = rows["term"].filter(~rows["term"].is_in(stored.implode())).unique()
    if stored.is_empty() or new.is_empty():
        return rows
    twins = (
        pl.DataFrame({"new": new, "key": term_keys(new, language)})
        .join(
            pl.DataFrame({"name": stored, "key": term_keys(stored, language)}),
            on="key",
            maintain_order="right",
        )
        .unique("new", keep="first")
    )
    return rows.with_columns(pl.col("term").replace(twins["new"], twins["name"]))


def _typed(rows: pl.DataFrame, graph: Snapshot, language: Language) -> pl.DataFrame:
    """With what each `term` is to its `seed` in WordNet, if that is loaded, as `relation`."""
    if rows.is_empty() or "wordnet" not in graph.read("sources", ["kind"])["kind"]:
        return rows.with_columns(relation=pl.lit(None, pl.String))
    from kg.scoring.thesaurus.senses import places_of, wordnet_relations

    concepts, labels, subclasses = map(graph.read, ("concepts", "labels", "subclasses"))
    places = places_of(rows["seed"].unique().to_list(), concepts, labels, subclasses, language)
    return rows.with_columns(relation=wordnet_relations(rows, places, graph.read("senses"), language))


def _put_related(change: Change, kept: pl.DataFrame, found: pl.DataFrame) -> None:
    from kg.workspace.deriving import rebuild

    graph = change.graph
    lang = graph.meta.setdefault("lang", "en")
    found = found.with_columns(seed_id=term_id(pl.col("seed"), lang), term_id=term_id(pl.col("term"), lang))
    written = found.select(id="term_id", name="term", text="text", lang=pl.lit(lang))
    graph.put(
        "terms", pl.concat([graph.read("terms"), written]).unique("id", keep="first", maintain_order=True)
    )
    edges = pl.concat(part.select(list(TABLES["related"])) for part in (kept, found))
    graph.put("related", edges.sort("seed", "method", "rank"))
    rebuild(change, only=())
