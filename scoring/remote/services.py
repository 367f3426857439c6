"""Opening a service: who is asking, how often it may be asked, and where its replies are kept."""

import os
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from time import monotonic

from xxhash import xxh3_64_hexdigest

import kg
from kg.corpus.language import Language
from kg.errors import InputError
from kg.progress import Reporter
from kg.scoring.remote.address import Address
from kg.scoring.remote.connection import Connection, RequestRules
from kg.scoring.remote.engine import CountEngine
from kg.scoring.remote.infinigram import InfiniGramEngine
from kg.scoring.remote.mediawiki import MediaWiki
from kg.scoring.remote.opensearch import OpenSearch
from kg.scoring.remote.source import RemoteCounts

ENGINES: dict[str, type[CountEngine]] = {
    "mediawiki": MediaWiki,
    "infini-gram": InfiniGramEngine,
    "opensearch": OpenSearch,
}
_WIKIMEDIA = re.compile(
    r"(?:.*\.)?(?:wik(?:ipedia|tionary|ibooks|iquote|isource|inews|iversity|ivoyage|idata|imedia)|mediawiki)\.org\.?"
)
_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1")
# Requests a minute. Wikimedia sets the first two; infini-gram states no limit.
_ANONYMOUS_RATE, _IDENTIFIED_RATE, _COURTEOUS_RATE = 10, 200, 120


@contextmanager
def open_service(
    address: Address,
    language: Language,
    folder: Path,
    reporter: Reporter,
    *,
    written: Mapping[str, str],
    offline: bool,
    max_requests: int | None,
    contact: str | None,
    time_limit: float | None = None,
) -> Iterator[RemoteCounts]:
    """Counts from a service, with its replies cached in `folder`. Nothing is sent until they are needed."""
    if max_requests is not None and max_requests < 0:
        raise InputError(f"max_requests must be 0 or more, not {max_requests}.")
    if address.wikipedia not in (None, language.code, "simple" if language.code == "en" else None):
        reporter.warn(
            f"The workspace's terms and patterns are in {language.code!r}, but {address.name} is not."
        )
    cache = folder / f"{address.kind}-{xxh3_64_hexdigest(address.name.encode())}.sqlite"
    advice = (
        f"Wikimedia allows {_IDENTIFIED_RATE} requests a minute, not {_ANONYMOUS_RATE}, to those who say "
        "who they are: add --contact YOUR_EMAIL, or set KG_CONTACT."
        if _WIKIMEDIA.fullmatch(address.host) and not contact
        else ""
    )
    with closing(Connection(cache, request_rules(address, contact), max_requests, reporter)) as connection:
        if time_limit is not None:
            connection.deadline = monotonic() + time_limit
        if offline:
            connection.stopped = "the reply is not in the cache, and --offline sends nothing"
        yield RemoteCounts(ENGINES[address.kind](address, connection), language, written, advice)
        if connection.sent:
            reporter.notice(f"Sent {connection.sent:,} requests to {address.name}.")


def request_rules(address: Address, contact: str | None) -> RequestRules:
    contact = (contact or "").strip()
    if contact and not re.fullmatch(r"(?=.*(?:\S@\S+\.\S|https?://\S))[ -~]{1,200}", contact):
        raise InputError("The contact must be an email address or a URL, in ASCII and on one line.")
    headers = {"User-Agent": f"kg/{kg.__version__}" + (f" ({contact})" if contact else "")}
    if authorisation := _authorisation(address):
        headers["Authorization"] = authorisation
    rate = address.rate
    if _WIKIMEDIA.fullmatch(address.host):
        allowed = _IDENTIFIED_RATE if contact else _ANONYMOUS_RATE
        rate = min(rate or allowed, allowed)
    elif address.kind != "opensearch" and not _LOOPBACK.fullmatch(address.host):
        rate = rate or _COURTEOUS_RATE
    return RequestRules(headers, rate, (403, 429) if address.kind == "infini-gram" else (429,))


def _authorisation(address: Address) -> str | None:
    login = address.login
    # The variables are for the user's own index, and must not reach a public service.
    if login is None and address.kind == "opensearch":
        if key := os.environ.get("KG_INDEX_API_KEY", "").strip():
            if not re.fullmatch(r"[!-~]+", key):
                raise InputError("KG_INDEX_API_KEY must hold the encoded key alone.")
            return f"ApiKey {key}"
        if user := os.environ.get("KG_INDEX_USERNAME"):
            login = user, os.environ.get("KG_INDEX_PASSWORD", "")
    return login and f"Basic {b64encode(':'.join(login).encode()).decode()}"
