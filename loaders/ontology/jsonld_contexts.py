"""JSON-LD contexts that a document names by address, written into it from local copies."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from kg.loaders.ontology.catalogs import CATALOG
from kg.loaders.ontology.syntax_checks import check_nesting
from kg.loaders.ontology.syntaxes import ParseError
from kg.loaders.text_encoding import EncodingError, decoded

MAX_CONTEXT_DEPTH = 10
MAX_INLINED = 20_000_000  # characters


def self_contained(content: bytes, base: str, find: Callable[[str], Path | None]) -> bytes:
    """The document with every context that it names in place, or unchanged if it names none."""
    text = decoded(content)
    if not re.search(r'"@(?:context|import)"\s*:\s*["\[]', text):
        return content
    copies: dict[str, str] = {}
    room = MAX_INLINED

    def load(text: str, base: str, depth: int) -> Any:
        def copy_of(reference: Any) -> Any:
            nonlocal room
            if not isinstance(reference, str):
                return reference
            address = urljoin(base, reference)
            if address not in copies:
                copies[address] = json.dumps(read(address, depth + 1))
            room -= len(copies[address])
            if room < 0:
                cause = f"the contexts that it names add up to more than {MAX_INLINED:,} characters"
                raise ParseError(cause, remedy="Name each context once, around a @graph.")
            return json.loads(copies[address])

        def inline(node: dict[str, Any]) -> dict[str, Any]:
            if "@context" in node:
                given = map(copy_of, _listed(node["@context"]))
                node["@context"] = [part for context in given for part in _listed(context)]
            imported = _listed(copy_of(node.pop("@import", [])))
            return {
                key: value
                for part in (*imported, node)
                if isinstance(part, dict)
                for key, value in part.items()
            }

        check_nesting(text)
        try:
            return json.loads(text, object_hook=inline)
        except ValueError as error:
            raise ParseError(getattr(error, "msg", str(error)), getattr(error, "lineno", None)) from None

    def read(address: str, depth: int) -> Any:
        if depth > MAX_CONTEXT_DEPTH:
            raise ParseError(f"its contexts include one another without end, through {address}")
        path = find(address)
        if path is None:
            position = text.find(address.rpartition("/")[2] + '"')
            raise ParseError(
                f"it needs the context {address}, and kg fetches nothing",
                text.count("\n", 0, position) + 1 if position >= 0 else None,
                f"Save a local copy beside this file under the name that the address ends in, or name the "
                f'copy in {CATALOG}: <catalog><uri name="{address}" uri="context.jsonld"/></catalog>',
            )
        try:
            document = load(decoded(path.read_bytes()), address, depth)
        except (OSError, ParseError, EncodingError) as error:
            if depth > 1:
                raise
            raise ParseError(f"in its context {path}: {error}", remedy=getattr(error, "remedy", "")) from None
        if not isinstance(document, dict) or "@context" not in document:
            raise ParseError(f"{path} has no @context")
        # JSON-LD ignores the @base of a context that is a document of its own.
        parts = _listed(document["@context"])
        return [{k: v for k, v in p.items() if k != "@base"} if isinstance(p, dict) else p for p in parts]

    document = load(text, base, 0)
    return json.dumps(document).encode() if copies else content


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
