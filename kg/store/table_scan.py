"""Cypher that only filters one kind of node or edge, answered from the tables.

The engine needs a projection, which takes minutes to rebuild after a large graph is validated. Such queries
are the commonest, and need none. Whatever is not plainly understood here is left to the engine, errors too.
"""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import polars as pl

from kg.graph import EDGES, ENDS, NODES

_NUMBER = r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?![\w.])"
_TEXT = r"'[^'\\]*'" + r'|"[^"\\]*"'
_TOKEN = re.compile(rf"\s+|//[^\n\r]*|({_NUMBER}|{_TEXT}|\$?[A-Za-z]\w*|<>|<=|>=|.)", re.ASCII | re.DOTALL)
_MOST_TOKENS = 500  # which also bounds the nesting
_ORDERED = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_EQUALITY = {"=": operator.eq, "<>": operator.ne}
_CONSTANTS = {"TRUE": True, "FALSE": False, "NULL": None}
_KINDS = {str: "text", int: "number", float: "number", bool: "flag", type(None): "null"}
_NULL = pl.lit(None, pl.Boolean)


class _ForTheEngine(Exception):
    pass


class _Value(NamedTuple):
    expr: pl.Expr
    kind: str  # one of `_KINDS`, or `list`


def scanned(
    query: str, parameters: Mapping[str, Any], frame_of: Callable[[str], pl.DataFrame]
) -> pl.DataFrame | None:
    """The rows of one `MATCH`, `WHERE`, `RETURN`, `ORDER BY`, `SKIP` and `LIMIT`; None for another query."""
    try:
        rows = _Scan(query, parameters, frame_of).rows()
    except (_ForTheEngine, UnicodeError, RecursionError):
        return None
    # The engines' records carry no types, so there a column without a value has none.
    return rows.with_columns(pl.Series(c.name, [None] * len(c), pl.Null) for c in rows if not c.count())


def _require(condition: object) -> None:
    if not condition:
        raise _ForTheEngine


class _Scan:
    def __init__(
        self, query: str, parameters: Mapping[str, Any], frame_of: Callable[[str], pl.DataFrame]
    ) -> None:
        self._tokens = [found for found in _TOKEN.finditer(query) if found[1]]
        _require(len(self._tokens) <= _MOST_TOKENS)
        self._query, self._at, self._parameters, self._frame_of = query, 0, parameters, frame_of
        self._variables: dict[str, pl.DataFrame] = {}

    def rows(self) -> pl.DataFrame:
        self._expect("MATCH")
        rows = self._pattern()
        if self._take("WHERE"):
            rows = rows.filter(self._any())
        self._expect("RETURN")
        distinct, items = self._take("DISTINCT"), self._list(self._item)
        columns = {name: value for _, name, value in items}
        _require(len(columns) == len(items) and not columns.keys() & self._variables.keys())
        shown = {name: f"shown {place}" for place, name in enumerate(columns)}
        keys = {shown[name]: value.expr for name, value in columns.items() if value}
        counts = {shown[name]: pl.len().cast(pl.Int64) for name, value in columns.items() if not value}
        rows = rows.with_columns(**keys)
        if counts:
            rows = rows.group_by(*keys, maintain_order=True).agg(**counts) if keys else rows.select(**counts)
        elif distinct:
            rows = rows.unique(list(keys), maintain_order=True)
        if self._take("ORDER", "BY"):
            known = {text: name for text, name, _ in items} | {name: name for name in columns}
            returned = {
                text: _Value(pl.col(shown[n]), v.kind if (v := columns[n]) else "number")
                for text, n in known.items()
            }
            order = self._list(lambda: self._sort_key(returned, narrowed=distinct or bool(counts)))
            rows = rows.with_columns(
                key.alias(f"order {place}") for place, (key, _) in enumerate(order)
            ).sort(
                [f"order {place}" for place in range(len(order))],
                descending=[down for _, down in order],
                nulls_last=[not down for _, down in order],
            )
        skip, limit = (self._count() if self._take(word) else None for word in ("SKIP", "LIMIT"))
        self._take(";")
        _require(self._at == len(self._tokens))
        return rows.slice(skip or 0, limit).select(**shown).collect()

    def _pattern(self) -> pl.LazyFrame:
        left = self._element("(", ")")
        if self._peek() not in ("-", "<"):
            _require(len(labels := left[1] - {"Kg"}) == 1 and labels <= NODES.keys())
            return self._bound(left, *labels)
        backward = self._take("<")
        self._expect("-")
        edge = self._element("[", "]")
        self._expect(*("-" if backward else "->"))
        right = self._element("(", ")")
        _require(len(edge[1]) == 1 and edge[1] <= EDGES.keys())
        (kind,) = edge[1]
        rows, nodes = self._bound(edge, kind), (right, left) if backward else (left, right)
        for node, end, label in zip(nodes, ENDS, EDGES[kind], strict=True):
            _require(node[1] <= {"Kg", label})
            keys = f"{edge[0]}.{end}", f"{node[0]}.{NODES[label]}"
            rows = rows.join(
                self._bound(node, label),
                left_on=keys[0],
                right_on=keys[1],
                coalesce=False,
                maintain_order="left",
            )
        return rows

    def _element(self, opening: str, closing: str) -> tuple[str, set[str], list[tuple[str, _Value]]]:
        """A node or an edge: its variable, its labels, and the properties that it must have."""
        self._expect(opening)
        variable, labels, wanted = self._name() if self._peek()[:1].isalpha() else f"#{self._at}", set(), []
        while self._take(":"):
            labels.add(self._name())
        if self._take("{"):
            wanted = self._list(lambda: (self._name(), self._expect(":") or _constant(self._given())))
            self._expect("}")
        self._expect(closing)
        return variable, labels, wanted

    def _bound(self, element: tuple[str, set[str], list[tuple[str, _Value]]], label: str) -> pl.LazyFrame:
        variable, _, wanted = element
        _require(variable not in self._variables)
        frame = self._variables[variable] = self._frame_of(label)
        conditions = (_compared(self._property(variable, name), "=", value) for name, value in wanted)
        return frame.lazy().select(pl.all().name.prefix(f"{variable}.")).filter(True, *conditions)

    def _any(self) -> pl.Expr:
        return pl.any_horizontal(self._list(lambda: pl.all_horizontal(self._list(self._test, "AND")), "OR"))

    def _test(self) -> pl.Expr:
        if self._take("NOT"):
            return ~self._test()
        if self._take("("):
            inner = self._any()
            self._expect(")")
            return inner
        left = self._operand()
        if self._take("IS", "NULL"):
            return left.expr.is_null()
        if self._take("IS", "NOT", "NULL"):
            return left.expr.is_not_null()
        if self._take("IN"):
            return self._among(left)
        for words in (("STARTS", "WITH"), ("ENDS", "WITH"), ("CONTAINS",)):
            if self._take(*words):
                _require(left.kind == "text" and isinstance(part := self._given(), str))
                before, after = "^" * (words[0] == "STARTS"), "$" * (words[0] == "ENDS")
                _require(len(part) < 1000)
                return left.expr.str.contains(before + pl.escape_regex(part) + after)
        if self._peek() in _ORDERED | _EQUALITY:
            return _compared(left, self._next(), self._operand())
        _require(left.kind == "flag")
        return left.expr

    def _among(self, left: _Value) -> pl.Expr:
        if self._take("["):
            values = self._list(self._given)
            self._expect("]")
        else:
            values = self._given()
        _require(isinstance(values, list) and values and left.kind == "text")
        _require(all(type(value) is str for value in values))
        return left.expr.is_in(values)

    def _item(self) -> tuple[str, str, _Value | None]:
        """What is returned: as written, its column's name, and its value, or None for a count of rows."""
        text, value = self._written()
        _require(not text[0].isdigit() and (value is None or "." in text or "[" in text))
        return text, self._name() if self._take("AS") else text, value

    def _sort_key(self, returned: Mapping[str, _Value], narrowed: bool) -> tuple[pl.Expr, bool]:
        if self._peek(upper=False) in returned:
            value: _Value | None = returned[self._next()]
        else:
            text, value = self._written()
            value = returned.get(text, None if narrowed else value)
        if value is None or value.kind == "list":
            raise _ForTheEngine
        return value.expr, not self._take("ASC") and self._take("DESC")

    def _written(self) -> tuple[str, _Value | None]:
        first, value = self._at, None
        if self._take("COUNT", "("):
            _require(self._next() in ("*", *self._variables))
            self._expect(")")
        else:
            _require(self._peek(upper=False) in self._variables)
            value = self._operand()
        tokens = self._tokens[first : self._at]
        text = self._query[tokens[0].start() : tokens[-1].end()]
        _require(text == "".join(token[1] for token in tokens))  # else the engines disagree on its name
        return text, value

    def _operand(self) -> _Value:
        if self._peek(upper=False) not in self._variables:
            return _constant(self._given())
        variable = self._next()
        if self._take("["):
            name = self._given()
            self._expect("]")
        else:
            name = self._expect(".") or self._name()
        return self._property(variable, name)

    def _property(self, variable: str, name: object) -> _Value:
        _require(isinstance(name, str) and name[:1].isalpha())
        if (dtype := self._variables[variable].schema.get(str(name))) is None:
            return _constant(None)
        return _Value(pl.col(f"{variable}.{name}"), _KINDS.get(dtype.to_python(), "list"))

    def _given(self) -> Any:
        """A literal or a parameter."""
        token = self._next()
        if token[0] == "$" and token[1:] in self._parameters:
            return self._parameters[token[1:]]
        if token[0] in "'\"" and len(token) > 1:
            return token[1:-1]
        if token[-1].isdigit() and token[0] in "-0123456789":
            _require(re.fullmatch(_NUMBER, token, re.ASCII))
            return float(token) if "." in token else int(token)
        _require(token.upper() in _CONSTANTS)
        return _CONSTANTS[token.upper()]

    def _count(self) -> int:
        _require(type(count := self._given()) is int and 0 <= count < 2**31)
        return int(count)

    def _name(self) -> str:
        _require((name := self._next()).isascii() and name[0].isalpha() and name.upper() not in _CONSTANTS)
        return name

    def _list(self, element: Callable[[], Any], separator: str = ",") -> list[Any]:
        elements = [element()]
        while self._take(separator):
            elements.append(element())
        return elements

    def _peek(self, ahead: int = 0, upper: bool = True) -> str:
        token = "".join(token[1] for token in self._tokens[self._at + ahead :][:1])
        return token.upper() if upper else token

    def _next(self) -> str:
        _require(token := self._peek(upper=False))
        self._at += 1
        return token

    def _take(self, *words: str) -> bool:
        found = all(self._peek(ahead) == word for ahead, word in enumerate(words))
        self._at += found * len(words)
        return found

    def _expect(self, *words: str) -> Any:
        _require(self._take(*words))


def _constant(value: object) -> _Value:
    _require(type(value) in _KINDS and value == value)  # NaN has rules of its own
    return _Value(_NULL if value is None else pl.lit(value), _KINDS[type(value)])


def _compared(left: _Value, symbol: str, right: _Value) -> pl.Expr:
    if "null" in (left.kind, right.kind):
        return _NULL
    _require(left.kind == right.kind != "list" and (symbol in _EQUALITY or left.kind == "number"))
    compared: pl.Expr = (_ORDERED | _EQUALITY)[symbol](left.expr, right.expr)
    return compared
