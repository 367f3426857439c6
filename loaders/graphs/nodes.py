"""What each node of a property graph is: an entity with a name, a chunk of text, or a tool's bookkeeping.

A frame of nodes has `~id`, `~labels` (a list) and a text column for each property.
"""

from collections.abc import Collection, Iterable

import polars as pl

from kg.loaders.fields import column, first_of, keys_among, plain_key, unquoted
from kg.loaders.identifiers import LIKELY_ID, mostly
from kg.model import MAX_TERM_LENGTH

ENTITY, CHUNK, BOOKKEEPING = "entity", "chunk", "bookkeeping"

# Properties, as `plain_key` spells them, best first.
_NAMES = ("name", "entityid", "entityname", "fullname", "displayname", "preflabel", "preferredname")
_WEAKER_NAMES = ("label", "title", "caption", "term", "symbol", "word", "value")
_TEXTS = ("text", "content", "pagecontent", "body")
_FILES = ("path", "filename", "filepath", "source", "url")
_OTHERS = ("id", "chunkid", "index")

_CHUNK_LABELS = ("Chunk", "__Chunk__", "TextChunk", "TextUnit", "Passage", "Paragraph", "Sentence")
_DOCUMENT_LABELS = ("Document", "__Document__")
_BOOKKEEPING_LABELS = (
    *("__Community__", "__Covariate__", "_Bloom_Perspective_", "_Bloom_Scene_", "_Neodash_Dashboard"),
    *("_GraphConfig", "_NsPrefDef", "Kg", "KgMeta", "KgChunk", "KgJudgment"),
)
_CHAT_LABELS = ("Session", "Message")  # llm-graph-builder keeps its chat history beside the graph


def telling_keys(keys: Iterable[str]) -> list[str]:
    """The node properties that `described` looks at first. Embeddings are never among them."""
    known = {*_NAMES, *_WEAKER_NAMES, *_TEXTS, *_FILES, *_OTHERS}
    return [key for key in keys if plain_key(key) in known or plain_key(key).endswith("name")]


def has_label(labels: Collection[str]) -> pl.Expr:
    return pl.col("~labels").list.eval(pl.element().is_in(list(labels))).list.any().fill_null(False)


def described(nodes: pl.DataFrame, scope: str = "") -> pl.DataFrame:
    """`id`, `role` and `name` of each node, with `labels`, `text` and `title`.

    An entity's name comes from the property `key`, which holds `value`. A chunk's name is its id as a
    document: its own, or else `scope` and the node's.
    """
    marked, text = has_label(["__Entity__"]), first_of(nodes, _TEXTS)
    prose = text.str.contains(r"(?:\S+\s+){4}") & first_of(nodes, _NAMES).is_null()
    chunk = text.is_not_null() & ~marked & (has_label([*_CHUNK_LABELS, *_DOCUMENT_LABELS]) | prose)
    of_file = has_label(_DOCUMENT_LABELS) & first_of(nodes, _FILES).is_not_null()
    chat = has_label(_CHAT_LABELS) & marked.any()
    aside = has_label(_BOOKKEEPING_LABELS) | (
        ~marked & (chat | (~chunk & (of_file | has_label(_CHUNK_LABELS))))
    )
    role = pl.when(aside).then(pl.lit(BOOKKEEPING)).when(chunk).then(pl.lit(CHUNK)).otherwise(pl.lit(ENTITY))
    nodes = nodes.with_columns(role.alias("~role"))
    is_entity, is_chunk = pl.col("~role") == ENTITY, pl.col("~role") == CHUNK

    keys = _name_keys(nodes)
    usable = [(key, column(key).str.len_chars().is_between(1, MAX_TERM_LENGTH) & is_entity) for key in keys]
    nothing = pl.lit(None, pl.String)
    key = pl.coalesce(*(pl.when(fits).then(pl.lit(key)) for key, fits in usable), nothing)
    value = pl.coalesce(*(pl.when(fits).then(column(key)) for key, fits in usable), nothing)
    given = pl.when(key.is_in(keys_among(keys, ["lastname"]))).then(first_of(nodes, ["firstname"]))
    own_id = pl.when(is_chunk).then(first_of(nodes, ["chunkid", "id"]))
    # Chunks that are numbered from 0 in each document are not told apart by their numbers.
    chunk_id = pl.when(own_id.is_unique() & own_id.str.contains(r"\D")).then(own_id)
    return nodes.select(
        id="~id",
        role="~role",
        name=pl.when(is_chunk)
        .then(chunk_id.fill_null(pl.lit(scope) + pl.col("~id")))
        .when(is_entity)
        .then(pl.concat_str(given, unquoted(value), separator=" ", ignore_nulls=True).replace("", None)),
        labels="~labels",
        key=key,
        value=value,
        text=pl.when(is_chunk).then(text),
        title=pl.when(~is_entity).then(first_of(nodes, [*_FILES, "title"])),
    )


def _name_keys(nodes: pl.DataFrame) -> list[str]:
    """The properties that may name an entity, best first."""
    entities = nodes.filter(pl.col("~role") == ENTITY)
    own = [key for key in nodes.columns if not key.startswith("~") and entities[key].count()]

    def wordy(key: str) -> bool:
        return not mostly(entities[key], LIKELY_ID)

    ids = keys_among(own, ["id"])
    # LangChain's names are ids, and some are numbers. Its graphs have chunks or the label __Entity__.
    built = nodes.select((has_label(["__Entity__"]) | (pl.col("~role") == CHUNK)).any()).item()
    compound = [
        k for k in own if plain_key(k).endswith("name") and plain_key(k) not in ("firstname", *_FILES)
    ]
    ranked = [
        *keys_among(own, _NAMES),
        *filter(wordy, ids),
        *keys_among(own, ["lastname", *_WEAKER_NAMES]),
        *compound,
        *keys_among(own, ["firstname", "text"]),
        *(ids if built else ()),
    ]
    return list(dict.fromkeys([*ranked, *filter(wordy, _sole_keys(entities, own, ranked))]))


def _sole_keys(entities: pl.DataFrame, own: list[str], ranked: list[str]) -> list[str]:
    """The properties that are the only one, besides an id, of some label whose nodes have no other name."""
    others = [key for key in own if key not in ranked and plain_key(key) not in ("id", "uuid", "uri")]
    if not others:
        return []
    held = entities.group_by("~labels").agg(
        column(key).count() > 0 for key in dict.fromkeys([*ranked, *others])
    )
    held = held.filter(*(~column(key) for key in ranked), pl.lit(True)).select(map(column, others))
    alone = held.filter(pl.sum_horizontal(pl.all()) == 1)
    return [key for key in others if alone[key].any()]
