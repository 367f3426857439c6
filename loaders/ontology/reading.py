"""One ontology file to its stored statements."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from kg.errors import InputError
from kg.loaders.ontology.graph_tables import count_concepts
from kg.loaders.ontology.jsonld_contexts import self_contained
from kg.loaders.ontology.local_copies import CATALOG, LocalCopies
from kg.loaders.ontology.parsing import parsed
from kg.loaders.ontology.rdf_frame import tabulated
from kg.loaders.ontology.repairs import Repairs
from kg.loaders.ontology.statements import select_statements
from kg.loaders.ontology.syntaxes import TITLES, ParseError
from kg.loaders.ontology.vocabulary import BUILT_IN, OWL


@dataclass(frozen=True)
class Ontology:
    statements: pl.DataFrame  # subject, predicate, object, lang; see `vocabulary`
    format: str
    base: str
    original: bytes  # what `original_triples` needs: the file, with any JSON-LD contexts written in
    concepts: int
    imports: list[Path]
    warnings: list[str]


def read_ontology(path: Path, content: bytes, syntax: str) -> Ontology:
    """Read `content`, the decompressed bytes of `path`. Its imports are found, but not read."""
    base, local_copies, repairs = path.resolve().as_uri(), LocalCopies(path), Repairs()
    try:
        if syntax == "jsonld":
            content = self_contained(content, base, local_copies)
        triples = parsed(content, syntax, base, repairs, tabulated)
        statements = select_statements(triples, repairs)
    except MemoryError as error:
        # The RDF parser raises this for its own limit too.
        if "buffer" not in str(error):
            raise
        raise InputError(
            f"{path}: it holds a name or text of more than 16 MB. Shorten or remove it."
        ) from None
    except ParseError as fault:
        line = f", line {fault.line}" if fault.line else ""
        raise InputError(
            f"{path}{line}: cannot be read as {TITLES[syntax]}: {str(fault).rstrip('.')}. "
            + (fault.remedy or "Mend the file, or export it again from the tool that made it.")
        ) from None

    imports, warnings = [], repairs.warnings()
    addresses = triples.filter(predicate=OWL + "imports")["object"].drop_nulls().unique(maintain_order=True)
    for address in addresses:
        if copy := local_copies.find(address):
            imports.append(copy)
        elif f"{address.rstrip('#')}#" not in BUILT_IN:
            warnings.append(
                f"the import {address} has no local copy, and kg fetches nothing. "
                f"To include it, put it beside this file or name it in {CATALOG}"
            )
    if not imports and statements.filter(pl.col("object") != "metadata").is_empty():
        raise InputError(
            f"{path}: read as {TITLES[syntax]}, it holds no classes, concepts, individuals or labels"
            + "".join(f"; {warning}" for warning in warnings)
            + ". Check that it is the file you meant."
        )
    return Ontology(statements, syntax, base, content, count_concepts(statements), imports, warnings)
