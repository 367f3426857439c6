from pathlib import Path

import polars as pl
import pytest

from kg.loaders.ontology import SUFFIXES, LocalCopies, derive, missing_imports, read_ontology, sniff

PREFIXES = """\
@prefix : <http://example.org/garden#> . @prefix owl: <http://www.w3.org/2002/07/owl#> . \
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> . \
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . \
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> . \
@prefix dct: <http://purl.org/dc/terms/> . @prefix foaf: <http://xmlns.com/foaf/0.1/> . \
@prefix obo: <http://purl.obolibrary.org/obo/> . \
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> . \
"""


class Loaded:
    """Files read and derived together, as `kg load` does."""

    def __init__(self, paths, lang):
        self.ontologies = [self._read(path) for path in paths]
        self.ontology = self.ontologies[0]
        missing = missing_imports(self.ontology.not_found, self.ontology.addresses)
        self.warnings = self.ontology.warnings + [missing] * bool(missing)
        self.statements = pl.concat(
            each.statements.with_columns(source=pl.lit(path.name))
            for path, each in zip(paths, self.ontologies, strict=True)
        )
        self.derived = derive(self.statements, lang)
        self.triples = set(self.derived.assertions.select("subject", "relation", "object").rows())
        self.names = set(self.derived.concepts["label"])
        self.labels = set(self.derived.labels.select("text", "lang", "kind", "scope").rows())

    @staticmethod
    def _read(path):
        content = path.read_bytes()
        return read_ontology(path, content, sniff(content) or SUFFIXES[path.suffix], LocalCopies([path]))


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return written


@pytest.fixture
def load(write):
    """Load paths, or Turtle text that may use the usual prefixes."""

    def loaded(*inputs, lang="en"):
        paths = [
            each if isinstance(each, Path) else write(f"{number}.ttl", PREFIXES + each)
            for number, each in enumerate(inputs)
        ]
        return Loaded(paths, lang)

    return loaded
