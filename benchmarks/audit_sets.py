"""The public ontologies on which `fit` is trained and measured."""

import json
import sys
import tempfile
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl

from benchmarks.harness import data_folder
from kg import Workspace
from kg.cache import Cache
from kg.loaders.ontology.vocabulary import OBO, PREFIXES
from kg.scoring.fit import network
from kg.scoring.fit.hierarchies import Hierarchies
from kg.scoring.fit.vectors import CachedEncoder
from kg.scoring.measure import Resources

FILES = {
    "ENVO": "hierarchies/envo-basic.obo",
    "SO": "ontologies/so.owl",
    "DOID": "hierarchies/doid/*.obo",
    "EDAM": "hierarchies/EDAM_1.25.owl",
    "FIBO": "hierarchies/fibo/**/*.rdf",
    "OEO": "hierarchies/oeo/*.omn",
    "FAO": "ontologies/fao.obo",
    "GDPRtEXT": "ontologies/gdprtext.owl",
    "EMAPA": "hierarchies/emapa.obo",
    "PhySH": "hierarchies/physh_skos_compat.ttl",
    "UNESCO": "ontologies/unesco-thesaurus.ttl",
    "pizza": "ontologies/pizza.owl",
    "wine": "ontologies/wine.rdf",
    "DPV": "ontologies/dpv.ttl",
    "ENVO 2017": "hierarchies/envo-2017.obo",
}


def work_folder() -> Path:
    """Holds the parsed ontologies, their vectors, and the networks that leave one out, between runs."""
    folder = Path(tempfile.gettempdir()) / "kg-audit"
    folder.mkdir(exist_ok=True)
    return folder


def encoder() -> CachedEncoder:
    return CachedEncoder(Resources(Cache(work_folder()), threads=2))


def left_out(name: str) -> AbstractContextManager[object]:
    """Audit with networks that were trained without this ontology. The shipped ones never saw DPV."""
    weights = network.WEIGHTS if name == "DPV" else work_folder() / f"without-{name}.npz"
    if not weights.exists():
        sys.exit("Run `python -m benchmarks.audit_training --left-out` first.")
    return patch.object(network, "load_networks", partial(network.load_networks, weights))


def ontology(name: str, plain: bool = False) -> Hierarchies:
    """`plain` leaves out what individuals are and what wholes have, and treats a thesaurus like the rest."""

    def parsed() -> dict[str, pl.DataFrame]:
        with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
            workspace.load(*sorted(data_folder().glob(FILES[name])))
            view = workspace.state.view()
            loaded = Hierarchies.loaded(view)
            classes = view.read("subclasses")
        named = with_iris(loaded).join(
            classes.with_columns(subclass=True), on=["child", "parent"], how="left"
        )
        return {"concepts": loaded.concepts, "axioms": named}

    concepts, axioms = Cache(work_folder() / "ontologies").get(name, parsed).values()
    if plain:
        kept = pl.when(pl.col("relation") == "is_a").then("subclass").otherwise(~pl.col("promised"))
        axioms = axioms.filter(kept).drop("loose")
    linked = pl.concat([axioms["child"], axioms["parent"]]).implode()
    return Hierarchies.of(concepts.filter(pl.col("uri").is_in(linked)), axioms)


def with_iris(loaded: Hierarchies) -> pl.DataFrame:
    """The axioms as `Hierarchies.of` takes them."""
    return loaded.axioms.with_columns(
        *(loaded.concepts["uri"].gather(loaded.axioms[end]).alias(end) for end in ("child", "parent")),
        pl.col("relation").replace_strict({0: "is_a", 1: "part_of"}),
    )


def write_ontology(path: Path, concepts: pl.DataFrame, axioms: np.ndarray) -> None:
    """As Turtle. `axioms` are rows of child, relation and parent, by number."""
    part = f"[ a owl:Restriction ; owl:onProperty <{OBO}BFO_0000050> ; owl:someValuesFrom <{{}}> ]"
    uris = concepts["uri"].to_list()
    with path.open("w", encoding="utf-8") as out:
        out.writelines(f"@prefix {name}: <{PREFIXES[name]}> .\n" for name in ("owl", "rdfs", "skos"))
        for uri, label, synonyms, definition in concepts[np.unique(axioms[:, ::2])].iter_rows():
            texts = [
                ("rdfs:label", label),
                ("skos:definition", definition),
                *(("skos:altLabel", s) for s in synonyms),
            ]
            said = "".join(
                f" ; {kind} {json.dumps(text, ensure_ascii=False)}@en" for kind, text in texts if text
            )
            out.write(f"<{uri}> a owl:Class{said} .\n")
        for child, relation, parent in axioms.tolist():
            out.write(
                f"<{uris[child]}> rdfs:subClassOf {(part if relation else '<{}>').format(uris[parent])} .\n"
            )


def validated(*files: Path) -> pl.DataFrame:
    """The triples after `kg load` and `kg validate`. The workspace borrows the vectors that are known."""
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        workspace.load(*files)
        for parent in (Path(folder, "cache"), work_folder() / "vectors"):
            parent.mkdir(exist_ok=True)
        Path(folder, "cache", "vectors").symlink_to(work_folder() / "vectors")
        workspace.validate()
        return workspace.triples()
