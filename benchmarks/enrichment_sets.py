"""Ontologies, each with a corpus, from which leaves or synonyms are taken out."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from benchmarks import thesaurus_sets
from benchmarks.audit_sets import FILES
from benchmarks.harness import data_folder
from kg import Workspace
from kg.corpus.terms import term_phrases
from kg.jobs.export_plan import individuals_of
from kg.known_terms import keyed
from kg.loaders.ontology.vocabulary import OBO, OBO_IN_OWL, OWL, RDF, RDFS, SKOS
from kg.model import term_name
from kg.scoring.fit.hierarchies import Hierarchies

CORPORA = {"DPV": "privacy", "EMAPA": "anatomy", "FIBO": "economics", "DOID": "anatomy"}

_SEED = 0


@dataclass(frozen=True)
class Outline:
    """All of an ontology that enrichment reads."""

    concepts: pl.DataFrame
    """`uri`, `label`, `definition`, and whether it is an `individual`."""
    labels: pl.DataFrame
    """`uri`, `text`, `name`, `key`, `scope`, whether it is the `main` one, its `mentions`, and if `used`."""
    axioms: pl.DataFrame
    """`child`, `parent`, and whether it is a `part`."""

    def leaves(self, half: int) -> pl.DataFrame:
        """The labels of a random half of the mentioned classes that have a parent, and no child or part."""
        parents = self.axioms.filter(~pl.col("part")).group_by(uri="child").agg(parents="parent")
        exact = self.labels.filter(pl.col("main") | (pl.col("scope").fill_null("exact") == "exact"))
        leaves = exact.join(parents, on="uri").join(self.axioms, left_on="uri", right_on="parent", how="anti")
        uris = (
            leaves.filter("used")
            .join(self.concepts.filter("individual"), on="uri", how="anti")["uri"]
            .unique()
            .sort()
            .shuffle(_SEED)
        )
        return leaves.filter(pl.col("uri").is_in(uris.gather_every(2, half).implode()))

    def synonyms(self) -> pl.DataFrame:
        """The other labels that the text uses, unless they are some concept's main one."""
        return self.labels.filter("used").join(self.labels.filter("main"), on="key", how="anti")

    def without(self, uris: pl.Series | None = None, keys: pl.Series | None = None) -> "Outline":
        """With some concepts, or some other labels, taken out."""
        gone = pl.Series([] if uris is None else uris, dtype=pl.String).implode()
        unsaid = pl.Series([] if keys is None else keys, dtype=pl.String).implode()
        return Outline(
            self.concepts.filter(~pl.col("uri").is_in(gone)),
            self.labels.filter(~pl.col("uri").is_in(gone), pl.col("main") | ~pl.col("key").is_in(unsaid)),
            self.axioms.filter(~pl.col("child").is_in(gone), ~pl.col("parent").is_in(gone)),
        )

    def load_into(self, workspace: Workspace) -> None:
        def said(subject: str, predicate: str, text: str) -> Triple:
            return Triple(NamedNode(subject), NamedNode(predicate), Literal(text, language="en"))

        def linked(*iris: str) -> Triple:
            return Triple(*map(NamedNode, iris))

        others = {scope: f"{OBO_IN_OWL}has{scope.title()}Synonym" for scope in ("related", "broad", "narrow")}
        single = set(self.concepts.filter("individual")["uri"])
        triples = [
            linked(uri, RDF + "type", OWL + ("NamedIndividual" if uri in single else "Class"))
            for uri in self.concepts["uri"]
        ]
        for uri, text in self.concepts["uri", "definition"].drop_nulls().rows():
            triples.append(said(uri, SKOS + "definition", text))
        for uri, text, main, scope in self.labels["uri", "text", "main", "scope"].rows():
            triples.append(said(uri, RDFS + "label" if main else others.get(scope, SKOS + "altLabel"), text))
        for child, parent, part in self.axioms["child", "parent", "part"].rows():
            kind = RDF + "type" if child in single else RDFS + "subClassOf"
            triples.append(linked(child, OBO + "BFO_0000050" if part else kind, parent))
        with tempfile.TemporaryDirectory() as scratch:
            serialize(triples, file := Path(scratch, "outline.ttl"), RdfFormat.TURTLE)
            load_only(workspace, file)


def load_only(workspace: Workspace, *files: Path) -> None:
    loaded = workspace.status().filter(kind="ontology")["source"]
    if len(loaded):
        workspace.unload(*loaded)
    if files:
        workspace.load(*files)


@contextmanager
def pair(name: str, keep: Path | None) -> Iterator[Workspace]:
    """A workspace with one of `CORPORA`, parsed, and its whole ontology."""
    with thesaurus_sets.corpus(CORPORA[name], keep) as workspace:
        workspace.corpus_terms()
        load_only(workspace, *sorted(data_folder().glob(FILES[name])))
        yield workspace


def outline_of(workspace: Workspace) -> Outline:
    view = workspace.state.view()
    concepts = view.read("concepts").filter(~pl.col("deprecated").fill_null(False)).drop_nulls("label")
    labels = keyed(
        view.labels.filter(lang="en").join(concepts.select("uri", "label"), on="uri"), "name", view
    )
    phrases = term_phrases(labels["name"], view.language)
    found = pl.concat(phrases.bind(segment).occurrences() for segment in workspace.state.corpus().segments)
    labels = labels.with_columns(
        main=pl.col("name") == term_name(pl.col("label")),
        mentions=np.bincount(found["phrase"], minlength=labels.height),
    ).with_columns(used=pl.col("mentions") > 0)
    loaded = Hierarchies.loaded(view)
    uris = loaded.concepts["uri"]
    axioms = loaded.axioms.select(
        *(uris.gather(loaded.axioms[end]).alias(end) for end in ("child", "parent")),
        part=pl.col("relation") == 1,
    )
    individual = pl.col("uri").is_in(individuals_of(view.read("statements")).implode())
    return Outline(
        concepts.select("uri", "label", "definition", individual=individual),
        labels.sort("uri", "name"),
        axioms,
    )
