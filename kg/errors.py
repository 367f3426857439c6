"""The errors that kg raises. Each message names the cause and, where there is one, the remedy."""

import re
from collections.abc import Collection
from difflib import get_close_matches


class KgError(Exception):
    """The root of every error that is the input's or the environment's fault."""


class InputError(KgError):
    """A file, a value or a query that cannot be used as it is."""


class NotFoundError(InputError):
    """A term, concept, source or query that the workspace does not hold."""


class StoreError(KgError):
    """A workspace or server that cannot be read or written."""


class BusyError(StoreError):
    """Another process is writing."""


class ServiceError(KgError):
    """A count service, cluster or model download that failed."""


def require_choice(what: str, value: str, choices: Collection[str]) -> str:
    """Return `value` if it is one of `choices`; else raise an error that lists them."""
    if value in choices:
        return value
    near = get_close_matches(value.lower(), list(choices), n=1)
    guess = f" Did you mean {near[0]!r}?" if near else ""
    raise InputError(f"Unknown {what} {value!r}.{guess} Choose from: {', '.join(choices)}.")


def without_login(source: str) -> str:
    """What a message may show of a file's name or an address: not a user, a password or a query string."""
    if not re.search(r"://|:[^@]*@", source):
        return source
    return re.sub(r"(?s)^(\s*[\w+]+:/+)?.*@", r"\1", source).partition("?")[0]
