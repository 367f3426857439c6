"""Local copies of the documents that an ontology names by address. Nothing is ever fetched."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from kg.loaders.ontology.catalogs import CATALOG, XmlCatalog, local_file
from kg.loaders.ontology.syntaxes import HEAD_BYTES, SUFFIXES
from kg.loaders.reach import Reach, real_path
from kg.loaders.text_encoding import encoding_of

# An ontology's own address and that of its version, as each syntax writes them.
_OWN_ADDRESS = (
    r"""(?:Ontology\s+rdf:about=|ontologyIRI=|versionIRI(?:=|\s+rdf:resource=)|xml:base=)["']([^"']+)"""
    r"|(?:Ontology\s*[(:]|versionIRI)\s*<([^<>]+)>"
    r"|<([^<>]+)>\s+(?:a|rdf:type|<[^<>]*#type>)\s+(?:[\w:]+\s*,\s*)*(?:owl:|<[^<>]*owl#)Ontology\b"
)


class LocalCopies:
    """Finds the imports and contexts of one load, given the paths that the user named.

    An ontology is someone else's text. It reaches only those paths, the folder of the file through
    which the user loaded it, and what the user's catalogs name.
    """

    def __init__(self, named: Sequence[Path]) -> None:
        self._named = Reach(named)
        self._homes: dict[Path, tuple[Path, Path]] = {}
        self._catalog, self._declared = cache(XmlCatalog), cache(_declared_addresses)

    def find(self, address: str, importer: Path) -> Path | None:
        """The file that a catalog gives for `address`, or that bears its name, or that declares it."""
        importer = Path(os.path.abspath(importer))
        home = self._homes.get(importer) or (importer.parent, real_path(importer).parent)
        at_home = Reach(home)

        def within_reach(path: Path) -> bool:
            return at_home.holds(path) or self._named.holds(path)

        # Modules in an `imports` folder share the catalog above them.
        folders = [*filter(within_reach, importer.parents), *home, home[0].parent]
        listed = (self._catalog(folder / CATALOG).find(address) for folder in folders)
        nearby = filter(within_reach, self._nearby(address, importer))
        for candidates in (listed, nearby):
            for path in candidates:
                if path and os.path.isfile(path):
                    self._homes.setdefault(Path(os.path.abspath(path)), home)
                    return path
        return None

    def _nearby(self, address: str, importer: Path) -> Iterator[Path]:
        key, folder = address.rstrip("#/"), importer.parent
        if path := local_file(key):
            yield path
        name = unquote(urlsplit(key).path).rpartition("/")[2]
        if "." in name and "\0" not in name:
            yield from (path for path in (folder / name, folder / "imports" / name) if path != importer)
        yield from (path for path in self._declared(folder).get(key, ()) if path != importer)


def _declared_addresses(folder: Path) -> dict[str, list[Path]]:
    declared: dict[str, list[Path]] = {}
    for path in sorted(folder.glob("*")):
        if path.suffix.lower() in SUFFIXES and os.path.isfile(path):
            with suppress(OSError), path.open("rb") as file:
                head = file.read(HEAD_BYTES)
                for found in re.findall(_OWN_ADDRESS, head.decode(encoding_of(head), errors="replace")):
                    declared.setdefault("".join(found).rstrip("#/"), []).append(path)
    return declared
