"""One ontology file to its stored statements."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from kg.errors import InputError
from kg.loaders.inputs import EmptyError
from kg.loaders.ontology.catalogs import CATALOG
from kg.loaders.ontology.graph_tables import count_concepts
from kg.loaders.ontology.jsonld_contexts import self_contained
from kg.loaders.ontology.local_copies import LocalCopies
from kg.loaders.ontology.parsing import parsed
from kg.loaders.ontology.rdf_frame import tabulated
from kg.loaders.ontology.repairs import Repairs
from kg.loaders.ontology.statements import select_statements
from kg.loaders.ontology.syntaxes import TITLES, ParseError
from kg.loaders.ontology.vocabulary import BUILT_IN, OWL, TYPE
from kg.loaders.text_encoding import EncodingError

# Neo4j refuses to index a key of about 8,000 bytes, and would do so only after the commit.
MAX_IRI_BYTES = 4000


@dataclass(frozen=True)
class Ontology:
    statements: pl.DataFrame  # subject, predicate, object, lang; see `vocabulary`
    format: str
    base: str
    original: bytes  # what `original_triples` needs: the file, with any JSON-LD contexts written in
    concepts: int
    addresses: list[str]  # those by which others may import it
    imports: list[Path]
    not_found: list[str]  # the addresses of its other imports, which may yet be among the load's files
    warnings: list[str]


def read_ontology(path: Path, content: bytes, syntax: str, copies: LocalCopies) -> Ontology:
    """Read `content`, the decompressed bytes of `path`. Its imports are found, but not read."""
    base, repairs = path.resolve().as_uri(), Repairs()
    find = partial(copies.find, importer=path)
    try:
        if syntax == "jsonld":
            content = self_contained(content, base, find)
        triples = parsed(content, syntax, base, repairs, tabulated)
        statements = select_statements(triples, repairs)
    except MemoryError as error:
        # The RDF parser raises this for its own limit too.
        if "buffer" not in str(error):
            raise
        raise InputError(
            f"{path}: it holds a name or text of more than 16 MB. Shorten or remove it."
        ) from None
    except EncodingError as error:
        raise InputError(f"{path}, {error}") from None
    except ParseError as fault:
        line = f", line {fault.line}" if fault.line else ""
        raise InputError(
            f"{path}{line}: cannot be read as {TITLES[syntax]}: {str(fault).rstrip('.')}. "
            + (fault.remedy or "Mend the file, or export it again from the tool that made it.")
        ) from None
    _refuse_long_iris(path, statements)

    wanted = triples.filter(predicate=OWL + "imports")["object"].drop_nulls().unique(maintain_order=True)
    found = {address: find(address) for address in wanted}
    if not found and statements.filter(pl.col("object") != "metadata").is_empty():
        raise EmptyError(
            f"{path}: read as {TITLES[syntax]}, it holds no classes, concepts, individuals or labels"
            + "".join(f"; {warning}" for warning in repairs.warnings())
            + ". Check that it is the file you meant."
        )
    return Ontology(
        statements,
        syntax,
        base,
        content,
        count_concepts(statements),
        addresses=[
            base,
            *triples.filter(predicate=TYPE, object=OWL + "Ontology")["subject"],
            *triples.filter(predicate=OWL + "versionIRI")["object"].drop_nulls(),
        ],
        imports=[copy for copy in found.values() if copy],
        not_found=[address for address, copy in found.items() if not copy],
        warnings=repairs.warnings(),
    )


def address_key(address: str) -> str:
    """What the usual spellings of one ontology's address share."""
    return re.sub(r"^https?:|(?:\.(?:owl|obo|rdf|ttl))?[#/]*$", "", address)


def missing_imports(not_found: Sequence[str], loaded: Iterable[str]) -> str | None:
    """One warning for all the imports that are neither found nor among the `loaded` addresses."""
    present = set(map(address_key, [*loaded, *BUILT_IN]))
    missing = list({address_key(a): a[:200] for a in not_found if address_key(a) not in present}.values())
    if not missing:
        return None
    more = f" and {len(missing) - 3:,} more" if len(missing) > 3 else ""
    several = f"the imports {', '.join(missing[:3])}{more} have"
    return (
        f"{several if missing[1:] else f'the import {missing[0]} has'} no local copy in the folders that you "
        f"named, and kg fetches nothing. To include an import, load it too or name it in {CATALOG}"
    )


def _refuse_long_iris(path: Path, statements: pl.DataFrame) -> None:
    links = statements.filter(pl.col("predicate").str.contains(":", literal=True))
    for iris in (statements["subject"], links["predicate"], links["object"]):
        for iri in iris.filter(iris.str.len_bytes() > MAX_IRI_BYTES):
            raise InputError(
                f"{path}: the IRI {iri[:60]}… is longer than {MAX_IRI_BYTES:,} bytes. Shorten it."
            )
