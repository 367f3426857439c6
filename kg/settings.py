"""The small settings that each commit holds beside its tables, as JSON."""

from typing import Any, NotRequired, TypedDict, cast


class ScoreRecord(TypedDict):
    """What made a measure's stored values."""

    source: str
    settings: dict[str, Any]
    n: NotRequired[int | None]


class LastValidation(TypedDict):
    measure: str
    theta: float
    thetas: dict[str, float]
    strict: bool
    options: dict[str, Any]


class Push(TypedDict):
    """Which workspace last pushed to a server, and the sources that it had."""

    origin: str
    sources: list[str]


class GraphQueries(TypedDict, total=False):
    """The Cypher with which a user's own graph is read."""

    edges: str
    text: str


class GraphSettings(TypedDict, total=False):
    """These belong to the graph, wherever it is."""

    lang: str
    lang_given: bool
    """The user chose it, so no document changes it."""
    corpus: str
    """The fingerprint of the text that the scores are for."""
    related_corpus: str
    """The same, for the related terms."""
    basis: str
    """The fingerprint of the text, patterns and ontologies that all fresh scores were made from."""
    fresh: bool
    """Promises that no triple is stale, which spares readers a look at the table."""
    scores: dict[str, ScoreRecord]
    verdicts: LastValidation
    other_verdicts: dict[str, LastValidation]
    """For the relations that the last run left out."""
    pushed: Push
    rederive: bool
    """An earlier format derived the graph, so the next write derives it again."""


class Settings(GraphSettings, total=False):
    """The rest belong to one person's folder, and never reach a server."""

    segments: list[Any]
    """The corpus's catalogue."""
    thesaurus: dict[str, str]
    """The user's `pipeline` and `encoder`, where they differ from the default."""
    counts: str
    """The remembered count service."""
    readers: list[str]
    """The language models that `--reader` has named."""
    loaded: list[str]
    """The names and digests of the sources on a server that came from this folder's files."""
    queries: dict[str, GraphQueries]
    """By source."""


def shared(settings: Settings) -> Settings:
    """Those that may go to a server."""
    return cast(Settings, {k: v for k, v in settings.items() if k in GraphSettings.__optional_keys__})


def upgraded(stored: dict[str, Any], version: int) -> Settings:
    """The settings that a store of this format version holds. `kg.model.conformed` upgrades its tables."""
    if version == 1:
        stored = stored | {"rederive": True}
        if last := stored.get("verdicts"):
            options = stored.get("scores", {}).get(last["measure"], {}).get("settings", {})
            stored["verdicts"] = last | {"strict": False, "options": options}
        if pushed := stored.get("pushed"):
            stored["pushed"] = {"origin": pushed["from"], "sources": pushed["sources"]}
    return cast(Settings, stored)
