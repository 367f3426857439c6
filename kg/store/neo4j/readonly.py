"""Users' Cypher: read-only, on the graph alone, and within a time limit."""

import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from itertools import chain
from typing import Any

import neo4j
import polars as pl
from neo4j.exceptions import AuthError, ClientError
from neo4j.graph import Entity, Path

from kg.errors import InputError
from kg.store.neo4j.layout import DISPLACED
from kg.store.neo4j.query_text import PROCEDURES, reaches_outside
from kg.store.neo4j.server import Server
from kg.store.records import frame_from_records

_SCHEMA_LISTINGS = ("ShowIndexes", "ShowConstraints", "ShowFunctions", "ShowProcedures")
_BOOKKEEPING = {"kg", "parquet", *DISPLACED}


def run_query(server: Server, query: str, parameters: Mapping[str, Any], timeout: float) -> pl.DataFrame:
    answer: Future[pl.DataFrame] = Future()

    def work() -> None:
        try:
            answer.set_result(_run(server, query, dict(parameters), timeout))
        except Exception as error:
            answer.set_exception(error)

    # The server looks at its clock only now and then, and not at all inside one long expression.
    threading.Thread(target=work, daemon=True).start()
    try:
        return answer.result(timeout)
    except TimeoutError:
        raise InputError(
            f"The query was stopped at its time limit of {timeout:g} s. Narrow it, or raise --timeout."
        ) from None


def _run(server: Server, query: str, parameters: dict[str, Any], timeout: float) -> pl.DataFrame:
    # The transaction is never committed. The server's limit is the later one, so that the message is ours.
    with server.session(neo4j.READ_ACCESS) as session:
        transaction = session.begin_transaction(timeout=timeout + 1)
        try:
            _require_reading(query, transaction.run(f"EXPLAIN\n{query}", parameters).consume())
            result = transaction.run(query, parameters)
            return frame_from_records(list(result.keys()), [list(map(_plain, row)) for row in result])
        except AuthError:
            raise
        except ClientError as error:
            raise InputError(f"Neo4j refused the query: {error.message}") from error
        finally:
            transaction.close()


def _require_reading(query: str, summary: neo4j.ResultSummary) -> None:
    for what in chain(reaches_outside(query), _planned_outside(summary.plan or {})):
        raise InputError(f"kg's queries read only the graph, so {what} is refused. Use Neo4j's own tools.")
    if summary.query_type != "r" or summary.database == "system":
        raise InputError("kg runs read-only queries, and this one writes. Use Neo4j's own tools for that.")


def _planned_outside(plan: Mapping[str, Any]) -> Iterator[str]:
    for operator, details in _operators(plan):
        if operator == "ProcedureCall" and not PROCEDURES.fullmatch(name := details.partition("(")[0]):
            yield name
        elif operator.startswith(("LoadCSV", "Terminate", "Show")) and operator not in _SCHEMA_LISTINGS:
            yield operator


def _operators(plan: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield plan.get("operatorType", "").partition("@")[0], plan.get("args", {}).get("Details", "")
    for child in plan.get("children", ()):
        yield from _operators(child)


def _plain(value: Any) -> Any:
    if isinstance(value, Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        return _plain([value.start_node, *(entity for step in steps for entity in step)])
    if isinstance(value, Entity):
        return {k: _plain(v) for k, v in value.items() if k not in _BOOKKEEPING}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value
