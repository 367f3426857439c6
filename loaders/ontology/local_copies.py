"""Local copies of the documents that an ontology names by address. Nothing is ever fetched."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit
from xml.etree import ElementTree

from kg.errors import InputError
from kg.loaders.ontology.plain_xml import plain_xml
from kg.loaders.ontology.syntaxes import HEAD_BYTES, SUFFIXES, ParseError, encoding_of

CATALOG = "catalog-v001.xml"

# An ontology's own address and that of its version, as each syntax writes them.
_OWN_ADDRESS = (
    r"""(?:Ontology\s+rdf:about=|ontologyIRI=|versionIRI(?:=|\s+rdf:resource=)|xml:base=)["']([^"']+)"""
    r"|(?:Ontology\s*[(:]|versionIRI)\s*<([^<>]+)>"
    r"|<([^<>]+)>\s+(?:a|rdf:type|<[^<>]*#type>)\s+(?:[\w:]+\s*,\s*)*(?:owl:|<[^<>]*owl#)Ontology\b"
)


class LocalCopies:
    """The files around one document."""

    def __init__(self, path: Path) -> None:
        self._path = path.absolute()

    def find(self, address: str) -> Path | None:
        """The file that a catalog gives for `address`, or that bears its name, or that declares it."""
        folder, key = self._path.parent, _key(address)
        steps = unquote(urlsplit(key).path).split("/")
        candidates = [self._catalog.get(key), _local_file(key)]
        if "." in steps[-1]:
            named = (folder / steps[-1], folder / "imports" / steps[-1])
            candidates += [path for path in named if path != self._path]
        found = next((path for path in candidates if path and _is_file(path)), None)
        return found or self._declared.get(key)

    @cached_property
    def _catalog(self) -> dict[str, Path | None]:
        """Modules in an `imports` folder share the catalog above them."""
        entries = {}
        for catalog in (self._path.parent.parent / CATALOG, self._path.parent / CATALOG):
            if _is_file(catalog):
                entries.update(_read_catalog(catalog))
        return entries

    @cached_property
    def _declared(self) -> dict[str, Path]:
        declared: dict[str, Path] = {}
        for path in sorted(self._path.parent.glob("*")):
            if path.suffix.lower() in SUFFIXES and path != self._path and _is_file(path):
                try:
                    with path.open("rb") as file:
                        head = file.read(HEAD_BYTES)
                except OSError:
                    continue
                for found in re.findall(_OWN_ADDRESS, head.decode(encoding_of(head), errors="replace")):
                    declared.setdefault(_key("".join(found)), path)
        return declared


def _key(address: str) -> str:
    return address.rstrip("#/")


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False


def _local_file(address: str) -> Path | None:
    parts = urlsplit(address)
    if parts.scheme != "file" or parts.netloc or parts.path.startswith("//"):
        return None
    return Path(re.sub(r"^/(?=[A-Za-z]:/)", "", unquote(parts.path)))


def _read_catalog(catalog: Path) -> dict[str, Path | None]:
    try:
        return dict(_entries(ElementTree.fromstring(plain_xml(catalog.read_bytes())), catalog.as_uri()))
    except (ParseError, SyntaxError, OSError, ValueError) as error:
        line = f", line {error.line}" if isinstance(error, ParseError) else ""
        raise InputError(f"{catalog}{line}: {error}. Mend this catalog, or remove it.") from None


def _entries(element: ElementTree.Element, base: str) -> Iterator[tuple[str, Path | None]]:
    base = urljoin(base, element.get("{http://www.w3.org/XML/1998/namespace}base", ""))
    if "name" in element.attrib and "uri" in element.attrib:
        yield _key(element.attrib["name"]), _local_file(urljoin(base, element.attrib["uri"]))
    for child in element:
        yield from _entries(child, base)
