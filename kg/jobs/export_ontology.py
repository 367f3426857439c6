"""The exports that assert what they hold: the ontology, or the changes to it, in each format."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import polars as pl

from kg.errors import InputError
from kg.export import identifiers
from kg.export import plan as planning
from kg.export.additions import SOURCE, Enrichment, additions_of, removals_of
from kg.export.candidates import ENDS
from kg.export.formats import XML_SUFFIXES
from kg.export.namespaces import declared_prefixes
from kg.jobs.export_plan import left_out, new_concepts, plan_of, written_labels
from kg.state import State
from kg.view import View

if TYPE_CHECKING:
    from kg.export.conventions import Conventions
    from kg.export.merging import Merger


@dataclass(frozen=True)
class Wishes:
    """The arguments of `export_bytes`, which has their meanings."""

    format: str
    suffix: str
    valid: bool
    unreviewed: bool
    namespace: str | None
    ids: str | None
    additions_only: bool

    def __post_init__(self) -> None:
        if self.additions_only and self.format not in ("rdfxml", "turtle"):
            raise InputError(f"--additions-only goes with rdfxml and turtle, not with {self.format}.")
        if self.ids is not None and self.namespace is not None:
            raise InputError("Give --ids or --namespace, not both.")
        if self.ids is not None:
            identifiers.IdRange.parse(self.ids)
        if self.namespace is not None:
            identifiers.require_namespace(self.namespace)


def asserting(state: State, view: View, wishes: Wishes) -> bytes:
    format = wishes.format
    if format == "obo" and "obo" not in view.read("originals")["format"]:
        raise InputError(
            "An OBO export adds lines to the OBO file that you loaded, and there is none. "
            "Export to .owl, and convert that with `robot convert`."
        )
    plan = plan_of(view, format, wishes.valid, wishes.unreviewed)
    changes = plan.filter(planning.OPEN)
    if changes.is_empty() and (wishes.additions_only or format in ("robot", "sssom", "kgcl")):
        raise InputError(f"There is nothing to add, so no file is written.{left_out(plan)}")
    export = _Export(view, wishes, changes, new_concepts(state, view, plan))
    if not (content := export.content()):
        raise InputError(f"No concept has two wordings, so no file is written.{left_out(plan)}")
    _report(state, plan, export.enrichment, format)
    return content


def _report(state: State, plan: pl.DataFrame, enrichment: Enrichment, format: str) -> None:
    shared = plan.filter(reason=planning.SHARED)
    if names := pl.concat(shared.filter(f"{end}_shared")[end] for end in ENDS).unique().sort().to_list():
        state.reporter.warn(
            f"{len(names):,} terms get no additions, since each labels several concepts: "
            f"{', '.join(names[:3])}. See `kg check --only shared_label`."
        )
    if circular := plan.filter(reason=planning.CYCLE).height:
        state.reporter.warn(
            f"{circular:,} is_a triples are left out: they would close a cycle. "
            "See `kg check`, and accept the right ones with `kg judge`."
        )
    counts = {"statement": enrichment.additions.height}
    if format not in ("solr", "sssom"):
        counts["new concept"] = enrichment.new_concepts.height
    if format == "kgcl":
        counts["removal"] = enrichment.removals.height
    listed = ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items())
    state.reporter.notice(f"{'Changes' if format == 'kgcl' else 'Additions'}: {listed}.{left_out(plan)}")
    if (
        "new concept" in counts
        and enrichment.new_concepts["uri"].str.starts_with(identifiers.TEMPORARY).any()
    ):
        state.reporter.notice(f"New concepts have temporary IRIs ({identifiers.TEMPORARY}...). See --ids.")


class _Export:
    """The loaded files are parsed only if the format, or a new concept's IRI, needs them."""

    def __init__(self, view: View, wishes: Wishes, changes: pl.DataFrame, new: pl.DataFrame) -> None:
        self._view, self._wishes, self._changes, self._new = view, wishes, changes, new
        self._originals = view.read("originals").sort("source").select("source", "format", "base", "content")

    def content(self) -> bytes:
        from kg.export import kgcl, ontology, robot, solr, sssom, syntaxes

        format, suffix, enrichment = self._wishes.format, self._wishes.suffix, self.enrichment
        if format == "solr":
            return solr.solr_synonyms(enrichment)
        if format == "obo":
            return self._obo()
        if format == "kgcl":
            return kgcl.kgcl(enrichment, self._conventions)
        if format == "robot":
            return robot.robot_template(enrichment, self._conventions, "," if suffix == ".csv" else "\t")
        prefixes = self._prefixes
        if enrichment.namespace not in prefixes.values():
            prefixes = {"onto": enrichment.namespace} | prefixes
        if format == "sssom":
            return sssom.sssom(enrichment, self._conventions, prefixes)
        if format == "skos":
            statements = ontology.thesaurus(enrichment)
        elif self._wishes.additions_only:
            statements = ontology.additions_alone(enrichment, self._conventions)
        else:
            statements = ontology.enriched(self._merger.statements, enrichment, self._conventions)
        is_xml = format == "rdfxml" or (format == "skos" and suffix in XML_SUFFIXES)
        return (syntaxes.rdf_xml if is_xml else syntaxes.turtle)(statements, prefixes)

    @cached_property
    def enrichment(self) -> Enrichment:
        view = self._view
        concepts, labels = view.read("concepts"), view.labels.filter(deprecated=False).sort("uri", "term_id")
        if self._wishes.format == "skos":
            labels = labels.update(written_labels(view), on=["uri", "name", "lang"])
        new = self._new.with_columns(uri=pl.Series(self._iris(), dtype=pl.String), source=SOURCE)
        return Enrichment(
            view.lang,
            self._wishes.namespace or identifiers.usual_namespace(concepts["uri"]),
            concepts,
            labels,
            view.read("subclasses"),
            new.select("uri", "text", "definition", "source").sort("uri"),
            additions_of(self._changes, new),
            removals_of(self._changes),
        )

    def _iris(self) -> list[str]:
        new, wishes, concepts = self._new, self._wishes, self._view.read("concepts")
        if new.is_empty():
            return []
        stored = self._view.read("statements")
        taken = {*concepts["uri"], *stored["subject"].unique()}
        if wishes.ids:
            # An id that is only mentioned, as that of a term that was merged or dropped, is not free.
            taken |= {each.object.value for each in self._merger.statements}  # type: ignore[union-attr]
            taken |= {each.subject.value for each in self._merger.statements}  # type: ignore[union-attr]
            return identifiers.IdRange.parse(wishes.ids).iris(
                new.height, concepts["uri"], taken, self._prefixes
            )
        own = concepts["uri"]
        if self._originals.height > 1:
            roots = [each.source for each in self._merger.roots]
            in_roots = stored.filter(pl.col("source").is_in(roots), predicate="kind", object="concept")
            own = identifiers.beside(own, in_roots["subject"])
        return identifiers.named(new, own, taken, wishes.namespace)

    @cached_property
    def _prefixes(self) -> dict[str, str]:
        return {
            name: iri for each in self._originals["content"] for name, iri in declared_prefixes(each).items()
        }

    @cached_property
    def _merger(self) -> "Merger":
        from kg.export.merging import Merger, Original
        from kg.export.syntaxes import marked
        from kg.loaders.ontology import address_key, original_triples

        originals = [
            Original(
                source, syntax, base, content, list(original_triples(marked(content, syntax), syntax, base))
            )
            for source, syntax, base, content in self._originals.rows()
        ]
        return Merger(originals, address_key)

    @cached_property
    def _conventions(self) -> "Conventions":
        from kg.export.conventions import conventions_of

        return conventions_of(self._merger.statements)

    def _obo(self) -> bytes:
        from kg.export.obo import OboFile
        from kg.loaders.ontology import obo_outline
        from kg.loaders.text_encoding import decoded, encoding_of

        files = [each for each in self._merger.originals if each.format == "obo"]
        files = [each for each in self._merger.roots if each.format == "obo"] or files
        if len(files) > 1:
            touched = pl.concat(self._changes[f"{end}_uri"] for end in ENDS).implode()
            sources = self._view.read("statements").filter(pl.col("subject").is_in(touched))["source"]
            files.sort(key=lambda each: -(sources == each.source).sum())
        content, base = files[0].content, files[0].base
        # The file's own bytes go back as they are, with their line ends and any that are not UTF-8.
        encoding = encoding_of(content).removesuffix("-sig")
        file = OboFile(content.decode(encoding, "surrogateescape"), *obo_outline(decoded(content), base))
        return file.enriched(self.enrichment, self._conventions).encode(encoding, "surrogateescape")
