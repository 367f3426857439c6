"""Running read-only Cypher on a finished projection."""

import json
from typing import Any

import jpype

from kg.errors import InputError
from kg.store.arcade.jvm.runtime import arcade, java, message_of

MAX_RESULT_CHARACTERS = 500_000_000

# ArcadeDB's bridge writes rows as JSON, and a value that JSON lacks as {_TAG: [kind, payload]}.
_TAG = "\x01"


class QueryRunner:
    _database: Any = None

    def open(self, path: str) -> None:
        if self._database is not None and self._database.isOpen():
            self._database.close()
        self._database = arcade("database.DatabaseFactory")(path).open(
            arcade("engine.ComponentFile").MODE.READ_ONLY
        )

    def query(self, text: str, parameters: dict[str, Any]) -> tuple[list[str], list[list[object]]]:
        """The names of the columns, and the rows as plain values."""
        try:
            results = self._database.query("opencypher", text, _to_java(parameters))
            rows = _rows(results)
            columns = list(rows[0]) if rows else self._columns(text)
        except arcade("exception.QueryNotIdempotentException"):
            raise InputError(
                "Queries are read-only, and this one writes or calls something unknown."
            ) from None
        except UnicodeError:
            raise InputError("The query or a parameter is not valid Unicode text.") from None
        except jpype.JException as error:
            raise InputError(f"The query failed: {message_of(error)}") from None
        return columns, [[row.get(name) for name in columns] for row in rows]

    def _columns(self, text: str) -> list[str]:
        clause = self._database.getCypherStatementCache().get(text).getReturnClause()
        names = [] if clause is None else [item.getOutputName() for item in clause.getReturnItems()]
        return [name for name in names if name != "*"]


def _rows(results: Any) -> list[dict[str, object]]:
    # Text is far smaller than Python's objects, so a runaway result is refused before any is made.
    batches, size, drained = [], 0, False
    while not drained:
        text, others, drained = arcade("python.TypedRows").nextRows(results, 2000)
        batches.append((str(text), _json_array(others)))
        size += sum(map(len, batches[-1]))
        if size > MAX_RESULT_CHARACTERS:
            results.close()
            raise InputError(f"The result is over {MAX_RESULT_CHARACTERS / 1e6:.0f} MB. Add a LIMIT.")
    return [row for batch in batches for row in _decoded(*batch)]


def _decoded(text: str, others: str) -> list[dict[str, object]]:
    values = json.loads(others)

    def untagged(value: dict[str, Any]) -> object:
        if _TAG not in value:
            return value
        kind, payload = value[_TAG]
        if kind == "x":
            return values[payload]
        return float(payload) if kind in "ni" else payload

    rows: list[dict[str, object]] = json.loads(text, object_hook=untagged)
    return rows


def _json_array(values: Any) -> str:
    try:
        # Nodes and edges alone, the usual case, can cross from Java in one call.
        documents = java("util.Arrays").copyOf(values, len(values), arcade("database.Document")[:].class_)
    except java("lang.ArrayStoreException"):
        return f"[{','.join(map(_json, values))}]"
    return str(arcade("serializer.json.JSONArray")(documents).toString())


def _json(value: Any) -> str:
    """A value that the bridge leaves to us: a node, an edge, a path, a time or a float that is not finite."""
    if isinstance(value, arcade("database.Document")):
        return str(value.toJSON(False).toString())
    if isinstance(value, arcade("query.opencypher.traversal.TraversalPath")):
        return _json_array(value.toAlternatingList().toArray())
    return json.dumps(value if isinstance(value, float) else str(value))


def _to_java(value: object) -> Any:
    if isinstance(value, dict):
        return java("util.HashMap")({key: _to_java(item) for key, item in value.items()})
    if isinstance(value, list):
        return java("util.ArrayList")([_to_java(item) for item in value])
    return value
