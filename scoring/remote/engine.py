"""What the services have in common: each counts the text that holds any of a few exact phrases."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from kg.scoring.remote.address import Address
from kg.scoring.remote.connection import Connection


class CountEngine(ABC):
    """Its methods raise `Unanswered` where there is no count."""

    literal: ClassVar[bool] = False
    """Whether it counts occurrences of the very characters. If not, it counts documents by their words."""
    edition = ""
    """Changes with the text, where the service can tell."""

    def __init__(self, address: Address, connection: Connection) -> None:
        self.address, self.connection = address, connection

    @abstractmethod
    def size(self, words: Sequence[str]) -> int:
        """N. It is asked first, so it also checks that the service can find `words`."""

    @abstractmethod
    def fits(self, phrases: Sequence[str]) -> bool:
        """Whether one request can ask for all of `phrases`."""

    @abstractmethod
    def count(self, phrases: Sequence[str]) -> int:
        """The exact count of any of `phrases`."""


class DocumentEngine(CountEngine):
    """It can also tell which documents hold two terms."""

    alternatives: ClassVar[int | None] = None
    """How many phrases `count_both` takes on each side."""

    @abstractmethod
    def count_both(self, first: Sequence[str], second: Sequence[str]) -> int:
        """The documents that hold one of `first` and one of `second`."""
