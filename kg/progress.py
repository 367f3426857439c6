"""How long jobs speak to whoever runs them. Library code never prints."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_log = logging.getLogger("kg")


class Reporter:
    """Sends notices and warnings to the `kg` logger, and shows no progress. Subclass it to do more."""

    def notice(self, message: str) -> None:
        """Something worth knowing, such as an estimate or a next step."""
        _log.info(message)

    def warn(self, message: str) -> None:
        """Something that was skipped, repaired or is out of date."""
        _log.warning(message)

    @contextmanager
    def task(self, description: str, total: float | None) -> Iterator[Callable[[float], None]]:
        """Run a step of `total` units; call what it yields with each number of units done."""
        yield lambda done: None
