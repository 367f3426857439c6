"""What a measure is, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

import polars as pl

from kg.cache import Cache
from kg.corpus.counts import CountSource
from kg.corpus.index import UNITS
from kg.corpus.language import Language
from kg.errors import InputError, require_choice
from kg.model import STATEMENT, conformed
from kg.progress import Reporter

if TYPE_CHECKING:
    from kg.corpus.counting import CorpusCounts

_Shared = TypeVar("_Shared")


@dataclass(frozen=True)
class Options:
    """What users can set, besides the measure and theta. A measure's `settings` names those that it heeds."""

    unit: str = "paragraph"
    split_terms: bool = False
    reader: str | None = None
    """The address of the user's language model, to read in place of kg's own."""

    def __post_init__(self) -> None:
        require_choice("unit", self.unit, UNITS)

    @classmethod
    def among(cls, settings: dict[str, Any]) -> "Options":
        return cls(**{name: settings[name] for name in cls.__dataclass_fields__ if name in settings})


@dataclass(frozen=True)
class Resources:
    """What a measure may use to run a model."""

    cache: Cache = field(default_factory=lambda: Cache(None))
    """It outlives the text and the ontologies, so it must hold none of their words."""
    threads: int = 1
    reporter: Reporter = field(default_factory=Reporter)
    encoder: str | None = None
    """The folder of the user's copy of the sentence encoder."""
    readers: tuple[str, ...] = ()
    """The language models that `--reader` has named in this folder. No other is sent any text."""


class Graph(Protocol):
    """What a measure may know of the workspace. `kg.view.View` documents each member."""

    @property
    def language(self) -> Language: ...

    @property
    def labels(self) -> pl.DataFrame: ...

    @property
    def wordings(self) -> pl.DataFrame: ...

    def read(self, table: str) -> pl.DataFrame: ...


@dataclass(frozen=True)
class Measure(ABC):
    name: str
    theta: float
    """The default threshold."""
    top: float | None
    """The top of the range, if it has one."""

    @property
    def needs(self) -> str:
        """What a `CountSource` must offer. Only local text offers `frequencies`."""
        return "frequencies"

    def settings(self, options: Options) -> dict[str, Any]:
        """What a stored value depends on, besides the text, the patterns and the ontologies."""
        return {}

    def size(self, batch: "Batch", options: Options) -> int | None:
        """The N behind the values, if the formula has one."""
        return None

    @abstractmethod
    def compute(self, batch: "Batch", options: Options) -> pl.DataFrame:
        """A row for each triple, with its `value` and whatever `rule` reads.

        `absent` gives the reason where there is nothing to score, and `failed` where a look-up failed, so
        that an earlier value must stay. Columns named in `kg.model.GROUNDS` go on the edge with the verdict.
        """

    def passes(self) -> pl.Expr:
        """Over the computed rows and `theta`: whether a triple is valid."""
        return pl.col("value") > pl.col("theta")

    def quotes(self, passes: pl.Expr) -> pl.Expr:
        """Whether a row's `evidence` bears on its verdict, and so goes on the edge."""
        return pl.lit(True)

    @abstractmethod
    def rule(self, passes: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
        """Over the computed rows and `theta`: whether a triple that does not pass is invalid; the reason."""


class Batch:
    """Triples to score. Whatever several measures ask for is computed once."""

    def __init__(
        self, triples: pl.DataFrame, source: CountSource, graph: Graph, resources: Resources | None = None
    ) -> None:
        self.triples = conformed("triples", triples)
        """With the columns of stored triples, which are null where they are not known."""
        self.statements = triples.select(STATEMENT)
        self.source, self.graph, self.resources = source, graph, resources or Resources()
        self._shared: dict[Hashable, Any] = {}

    @property
    def local(self) -> "CorpusCounts":
        """The source, for a measure that needs what only local text offers."""
        return cast("CorpusCounts", self.source)

    @cached_property
    def written(self) -> pl.DataFrame:
        """The `subject` and `object` as the user wrote them."""
        terms = self.graph.read("terms")
        return self.triples.select(
            pl.col(f"{end}_text").alias(end)
            if f"{end}_text" in self.triples
            else pl.col(f"{end}_id")
            .replace_strict(terms["id"], terms["text"], default=pl.col(end))
            .alias(end)
            for end in ("subject", "object")
        )

    def shared(self, key: Hashable, compute: Callable[[], _Shared]) -> _Shared:
        if key not in self._shared:
            self._shared[key] = compute()
        return cast(_Shared, self._shared[key])

    def scores(self, measure: Measure, options: Options) -> pl.DataFrame:
        """What `measure` computes, with no `value` where `absent` or `failed` is set."""
        if measure.needs not in self.source.offers:
            raise InputError(f"The measure {measure.name} cannot be computed from {self.source.name}.")
        if self.triples.is_empty():
            raise InputError("There are no triples to score.")
        table = self.shared((measure.name, options), lambda: measure.compute(self, options))
        scored = pl.col("absent").is_null() & pl.col("failed").is_null()
        return table.with_columns(value=pl.when(scored).then("value"))


def counted(column: str, noun: str) -> pl.Expr:
    """For a reason: "1 hit", "2 hits"."""
    plural = pl.when(pl.col(column) == 1).then(pl.lit("")).otherwise(pl.lit("s"))
    return pl.col(column).cast(pl.String) + f" {noun}" + plural
