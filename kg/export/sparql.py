"""SPARQL that reads one graph, and nothing else."""

import re
from collections.abc import Iterator
from decimal import Decimal
from time import monotonic
from typing import Any

from pyparsing import ParseBaseException, ParseResults
from rdflib import Literal
from rdflib.plugins.sparql.algebra import translateQuery
from rdflib.plugins.sparql.parser import parseQuery, parseUpdate
from rdflib.plugins.sparql.parserutils import CompValue

from kg.errors import InputError
from kg.export.namespaces import PREFIXES
from kg.export.rdf import Statements

# rdflib would fetch the address that these clauses name.
_REFUSED = {"ServiceGraphPattern": "SERVICE", "DatasetClause": "FROM"}


def run_sparql(statements: Statements, text: str, timeout: float) -> tuple[list[str], list[list[object]]]:
    """The names of the columns, and the rows as plain values. `PREFIXES` need no declaration."""
    deadline = monotonic() + timeout
    try:
        tree = parseQuery(text)
        if refused := next((_REFUSED[name] for name in _clauses(tree) if name in _REFUSED), None):
            raise InputError(f"{refused} is not allowed: a query reads the workspace's graph alone.")
        everything = tree[1].name == "SelectQuery" and not tree[1].projection
        result = statements.graph(deadline).query(translateQuery(tree, initNs=PREFIXES))
        if result.type == "ASK":
            return ["answer"], [[result.askAnswer]]
        if result.graph is not None:
            return ["subject", "predicate", "object"], [
                list(map(_plain, row)) for row in sorted(result.graph)
            ]
        variables = list(result.vars or ())
        if everything:
            # rdflib takes the columns of SELECT * from a set.
            written = {
                name: place for place, name in enumerate(dict.fromkeys(re.findall(r"[?$](\w+)", text)))
            }
            variables.sort(key=lambda variable: written.get(str(variable), len(written)))
        return list(map(str, variables)), [[_plain(row.get(v)) for v in variables] for row in result.bindings]
    except TimeoutError:
        raise InputError(
            f"The query reached its time limit of {timeout:g} s. Narrow it, or raise --timeout."
        ) from None
    except InputError:
        raise
    except ParseBaseException as error:
        if _is_update(text):
            raise InputError("Queries are read-only, and this one would change the graph.") from None
        raise InputError(f"The query is not valid SPARQL: {error}") from None
    except Exception as error:  # rdflib raises a bare Exception for an unknown prefix, among others
        raise InputError(f"The query failed: {error}") from error


def _clauses(tree: object) -> Iterator[str]:
    if isinstance(tree, CompValue):
        yield tree.name
        tree = list(dict.values(tree))
    if isinstance(tree, list | tuple | ParseResults):
        for branch in tree:
            yield from _clauses(branch)


def _is_update(text: str) -> bool:
    try:
        return bool(parseUpdate(text).request)
    except ParseBaseException:
        return False


def _plain(node: Any) -> object:
    value = node.value if isinstance(node, Literal) else None
    if isinstance(value, Decimal) or (isinstance(value, int) and abs(value) >= 2**63):
        return float(value)
    if node is None or isinstance(value, int | float):
        return value
    return str(node)
