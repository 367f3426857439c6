"""OASIS XML catalogs, in which users say which of their files stands for an address."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit
from xml.etree import ElementTree

from kg.errors import InputError
from kg.loaders.ontology.plain_xml import plain_xml
from kg.loaders.ontology.syntaxes import ParseError
from kg.loaders.reach import real_path

CATALOG = "catalog-v001.xml"


class XmlCatalog:
    """The `uri` and `rewriteURI` entries of one catalog and of those that it names as `nextCatalog`."""

    def __init__(self, path: Path) -> None:
        self._files: dict[str, str] = {}
        self._rewrites: dict[str, str] = {}
        waiting, seen = [path], set()
        while waiting:
            catalog = waiting.pop(0)
            if os.path.isfile(catalog) and real_path(catalog) not in seen:
                seen.add(real_path(catalog))
                waiting += self._read(catalog)

    def find(self, address: str) -> Path | None:
        """The file for `address`. An entry for the whole address wins, and then the longest prefix."""
        if (key := address.rstrip("#/")) in self._files:
            return local_file(self._files[key])
        start = max(filter(address.startswith, self._rewrites), key=len, default=None)
        if start is None:
            return None
        prefix = self._rewrites[start]
        path, folder = local_file(prefix + address[len(start) :]), local_file(urljoin(prefix, "."))
        # The rest of the address is the importer's, and must not climb out of the catalog's folder.
        return path if path and folder and real_path(path).is_relative_to(real_path(folder)) else None

    def _read(self, catalog: Path) -> list[Path]:
        """Take its entries, and return the catalogs that come next."""
        following = []
        try:
            root = ElementTree.fromstring(plain_xml(catalog.read_bytes()))
            for entry, base in _entries(root, catalog.absolute().as_uri()):
                if "name" in entry and "uri" in entry:
                    self._files.setdefault(entry["name"].rstrip("#/"), urljoin(base, entry["uri"]))
                elif "uriStartString" in entry and "rewritePrefix" in entry:
                    self._rewrites.setdefault(entry["uriStartString"], urljoin(base, entry["rewritePrefix"]))
                elif "catalog" in entry and (path := local_file(urljoin(base, entry["catalog"]))):
                    following.append(path)
        except (ParseError, SyntaxError, OSError, ValueError) as error:
            line = f", line {error.line}" if isinstance(error, ParseError) else ""
            raise InputError(f"{catalog}{line}: {error}. Mend this catalog, or remove it.") from None
        return following


def local_file(address: str) -> Path | None:
    """The path in a `file:` address of this machine."""
    parts = urlsplit(address)
    if parts.scheme != "file" or parts.netloc or parts.path.startswith("//") or "%00" in parts.path:
        return None
    return Path(re.sub(r"^/(?=[A-Za-z]:/)", "", unquote(parts.path)))


def _entries(element: ElementTree.Element, base: str) -> Iterator[tuple[dict[str, str], str]]:
    base = urljoin(base, element.get("{http://www.w3.org/XML/1998/namespace}base", ""))
    yield element.attrib, base
    for child in element:
        yield from _entries(child, base)
