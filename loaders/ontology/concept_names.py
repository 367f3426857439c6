"""The words for concepts: their labels, and failing those their IRIs."""

from urllib.parse import unquote

import polars as pl

from kg.loaders.ontology.vocabulary import LABELS, NAMING
from kg.model import MAX_TERM_LENGTH

_OPAQUE = "|".join(
    (
        r"^(?:\P{L}*|\p{Lu}*\p{Ll}*[\d_.-]*\d|\p{L}+_\d+)$",  # G9, concept12, NCBITaxon_4751
        r"\d{5}|(?:\d+\p{L}+){3}|^[\da-fA-F-]{20,}$",  # serial numbers, hashes and UUIDs
        r"^R[a-zA-Z\d]{0,9}\d[a-zA-Z\d]{12,}$",  # WebProtégé's random names
    )
)
_CAMEL_CASE = r"^\S*\p{Ll}{2}\p{Lu}\p{Ll}\S*$"
# The Plant Ontology and others repeat a synonym's scope in its text: "leaves (exact, plural)".
_SCOPE_SUFFIX = r"(?i)\s+[(\[](?:[\w ]+, *)*(exact|narrow|broad|related)(?: synonym)?(?:, *[\w ]+)*[)\]]$"

_TEXT = pl.col("text")


def local_name(iri: pl.Expr) -> pl.Expr:
    return iri.str.extract(r"([^#/:]*)[#/]*$")


def in_language(texts: pl.DataFrame, lang: str) -> pl.DataFrame:
    """Replace each tag by its language, with untagged text in `lang`, and add a tag's `distance` from it."""
    # "Undetermined", "several languages" and "no language".
    tag = pl.col("lang").replace(["und", "mul", "zxx"], None)
    language = tag.str.split("-").list.first()
    own = language.is_null() | (language == lang.lower().split("-")[0])
    return texts.with_columns(
        lang=pl.when(own).then(pl.lit(lang)).otherwise(language),
        distance=pl.when(tag == lang.lower()).then(0).when(tag.is_not_null()).then(1).otherwise(2),
    )


def written_labels(statements: pl.DataFrame, lang: str) -> pl.DataFrame:
    """Every label as `uri`, `text`, `lang`, `kind` and `scope`, with one preferred in each language."""
    word = pl.col("predicate")
    labels = in_language(statements.filter(word.is_in(list(LABELS))), lang).rename(
        {"subject": "uri", "object": "text"}
    )
    synonym, stated = ~word.is_in(NAMING), _TEXT.str.extract(_SCOPE_SUFFIX).str.to_lowercase()
    labels = labels.with_columns(
        predicate=pl.when(word == "alternative").then(stated.fill_null(word)).otherwise(word),
        text=pl.when(synonym).then(_TEXT.str.replace(_SCOPE_SUFFIX, "")).otherwise(_TEXT),
    )
    # "CheeseTopping" is two words where a file writes its labels so; "YouTube" among phrases is one.
    camel, spaced = _TEXT.str.contains(_CAMEL_CASE), _TEXT.str.contains(" ", literal=True)
    by_convention = (camel.sum() > pl.max_horizontal(spaced.sum(), 1)).over("source", "lang")
    text = (
        pl.when(spaced)
        .then(_TEXT)
        .when(by_convention)
        .then(_split(_TEXT))
        .otherwise(_TEXT.str.replace_all("_", " ", literal=True).str.strip_chars())
    )
    preferred = word.is_in(NAMING) & pl.struct("uri", "lang").is_first_distinct()
    return (
        labels.with_columns(text=text, rank=word.cast(pl.Enum(list(LABELS))))
        .filter(_TEXT != "")
        .sort("uri", "lang", "rank", "distance", "text")
        .unique(["uri", "lang", "text"], keep="first", maintain_order=True)
        .select(
            "uri",
            "text",
            "lang",
            kind=pl.when(preferred).then(pl.lit("preferred")).otherwise(pl.lit("alternative")),
            scope=word.replace_strict(LABELS, return_dtype=pl.String),
        )
    )


def derived_labels(uris: pl.Series, lang: str) -> pl.DataFrame:
    """Labels read from the IRIs that hold words: `#PVCHose` gives "PVC hose", `#GRD_0000413` nothing."""
    names = uris.to_frame("uri").with_columns(text=local_name(pl.col("uri")))
    escaped = names.filter(_TEXT.str.contains("%", literal=True))["text"].unique()
    word = pl.element()
    lowered = pl.when(word.str.contains(r"^\p{Lu}\p{Ll}*$")).then(word.str.to_lowercase()).otherwise(word)
    return (
        names.with_columns(_TEXT.replace({name: unquote(name) for name in escaped}))
        .filter(~_TEXT.str.contains(_OPAQUE), _TEXT.str.len_chars() <= MAX_TERM_LENGTH // 2)
        .with_columns(
            _split(_TEXT.str.replace_all("-", " ")).str.split(" ").list.eval(lowered).list.join(" "),
            lang=pl.lit(lang),
            kind=pl.lit("derived"),
            scope=pl.lit(None, pl.String),
        )
    )


def _split(name: pl.Expr) -> pl.Expr:
    """Put spaces between the words of an identifier. `mRNA` and `URLs` stay whole."""
    return (
        name.str.replace_all(r"(\p{Ll}{2}|\p{Lu}\p{Ll}|\d)(\p{Lu})", "$1 $2")
        .str.replace_all(r"(\p{L})(\p{Lu}(?:\p{Ll}{2}|[\p{Ll}--s]))", "$1 $2")
        .str.replace_all(r"(\p{Ll}{3})(\d)", "$1 $2")
        .str.replace_all(r"[_\s]+", " ")
        .str.strip_chars()
    )
