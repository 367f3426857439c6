"""IRIs for new concepts: in the ontology's own pattern, from a range of ids, or plainly temporary."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from urllib.parse import quote

import polars as pl
from xxhash import xxh3_64_hexdigest

from kg.errors import InputError
from kg.export.namespaces import NAMESPACE, OBO

DEFAULT_NAMESPACE = "https://example.org/ontology#"
TEMPORARY = "urn:kg:temporary:"

# Many ontologies have IRIs here, and only a registry or a community may give out more.
_SHARED = re.compile(
    r"https?://(?:purl\.obolibrary\.org/obo/$|identifiers\.org/|(?:www\.)?wikidata\.org/|(?:\w+\.)?dbpedia\.org/"
    r"|schema\.org/|xmlns\.com/|purl\.org/dc/|www\.w3\.org/)"
)
_NAMESPACE = r"[A-Za-z][\w+.-]*:[\w.~/:@-]*[#/:_]"
_LONGEST_NAME = 100


def _capitalised(words: Sequence[str]) -> str:
    return "".join(word[0].upper() + word[1:] for word in words)


# How a local name of several words looks, and how to make one like it. The first is the default.
_STYLES: Mapping[str, Callable[[Sequence[str]], str]] = {
    r"^\p{Lu}[^_-]*\p{Ll}\p{Lu}[^_-]*$": _capitalised,
    r"^\p{Ll}[^_-]*\p{Lu}[^_-]*$": lambda words: words[0].lower() + _capitalised(words[1:]),
    r"^\p{Ll}+(?:_\p{Ll}+)+$": lambda words: "_".join(words).lower(),
    r"^\p{Ll}+(?:-\p{Ll}+)+$": lambda words: "-".join(words).lower(),
    r"^\p{Lu}\p{Ll}+(?:_\p{Ll}+)+$": lambda words: _capitalised(["_".join(words)]),
    r"^\p{Lu}\p{Ll}+(?:_\p{Lu}\p{Ll}+)+$": lambda words: "_".join(_capitalised([word]) for word in words),
}


def require_namespace(namespace: str) -> None:
    if not re.fullmatch(_NAMESPACE, namespace, re.ASCII):
        raise InputError(f"{namespace!r} is no namespace. Give one such as {DEFAULT_NAMESPACE}")
    if namespace == OBO:
        raise InputError(f"All OBO ontologies share {OBO}. Give your range of ids, as in --ids PO:0030000.")


def usual_namespace(iris: pl.Series) -> str:
    """The namespace that holds the most `iris`."""
    return min(iris.str.extract(NAMESPACE, 0).drop_nulls().mode(), default=DEFAULT_NAMESPACE)


def beside(iris: pl.Series, own: pl.Series) -> pl.Series:
    """The `iris` on the same site as most of `own`, which leaves out those imported from other people."""
    site = r"^[^/]*(?://[^/#]*/[^/#]*)?"
    usual = own.str.extract(site, 0).mode().min()
    return iris if usual is None else iris.filter(iris.str.extract(site, 0) == usual)


def named(new: pl.DataFrame, own: pl.Series, taken: Collection[str], namespace: str | None) -> list[str]:
    """An IRI from the `text` of each new concept, beside its `parent_uri` or else among most of `own`.

    Where the ontology numbers its concepts, or the namespace is shared, the IRI is a temporary one.
    """
    parts = own.str.extract_groups(f"(?<space>{NAMESPACE})(?<local>.*)").struct.unnest().drop_nulls()
    numbered = pl.col("local").str.contains(r"\d").mean() > 0.5
    worded = {
        space: _style(pl.Series(names))
        for space, names, opaque in parts.group_by("space").agg("local", opaque=numbered).rows()
        if not opaque and not _SHARED.match(space)
    }
    usual, spaces = (
        usual_namespace(own),
        dict(parts.select(pl.concat_str("space", "local").alias("iri"), "space").rows()),
    )
    made: dict[str, None] = {}
    for text, parent in new.select("text", "parent_uri").rows():
        space = namespace or spaces.get(parent, usual)
        words = re.findall(r"[^\W_]+", re.sub("['’]", "", text[:_LONGEST_NAME]))
        if namespace or space in worded or own.is_empty():
            name = worded.get(space, _capitalised)(words) if words else ""
        else:
            space, name = TEMPORARY, "_".join(words).lower()
        iri = space + quote(name)
        # C++ and C# must not take the name of C, which may come later.
        if not name or iri in taken or iri in made or re.search("[+#]", text):
            iri += f"_{xxh3_64_hexdigest(text.encode())[:6]}"
        made[iri] = None
    return list(made)


def _style(names: pl.Series) -> Callable[[Sequence[str]], str]:
    votes = Counter({pattern: int(names.str.contains(pattern).sum()) for pattern in _STYLES})
    if not votes.total() and names.str.contains(r"^\p{Ll}").all():
        return lambda words: "_".join(words).lower()
    return _STYLES[votes.most_common(1)[0][0]]


@dataclass(frozen=True)
class IdRange:
    """What the user gave: PO:0030000, PO:0030000-0030999, or an IRI that ends in the first number."""

    written: str
    stem: str
    first: str
    last: int | None

    @classmethod
    def parse(cls, written: str) -> "IdRange":
        found = re.fullmatch(
            r"([A-Za-z][\w.~/:@#+-]*?)(\d{1,18})(?:\s*(?:-|–|\.\.)\s*(?:\1)?(\d{1,18}))?",
            written.strip(),
            re.ASCII,
        )
        if not found or not re.search("[:_]", found[1]) or (found[3] and int(found[3]) < int(found[2])):
            raise InputError(
                f"{written[:80]!r} is no range of ids. Give the first, as in PO:0030000, or also the last: "
                "PO:0030000-0030999."
            )
        return cls(written, found[1], found[2], int(found[3]) if found[3] else None)

    def iris(
        self, count: int, concepts: pl.Series, taken: Collection[str], prefixes: Mapping[str, str]
    ) -> list[str]:
        """The first `count` that are not `taken`, with as many digits as the `concepts` have."""
        parts = concepts.str.extract_groups(r"^(?<stem>.*?)(?<digits>\d+)$").struct.unnest().drop_nulls()
        stem = self._stem(parts["stem"].value_counts(sort=True)["stem"].to_list(), prefixes)
        padded = parts.filter(pl.col("digits").str.contains("^0."), stem=stem)["digits"].str.len_chars()
        width = max(padded.mode(), default=len(self.first))
        free = list(islice((iri for iri in self._all(stem, width) if iri not in taken), count))
        if len(free) < count:
            raise InputError(
                f"{self.written} has {len(free):,} free ids, and there are {count:,} new concepts."
            )
        return free

    def _all(self, stem: str, width: int) -> Iterator[str]:
        number = int(self.first)
        while self.last is None or number <= self.last:
            yield f"{stem}{number:0{width}}"
            number += 1

    def _stem(self, stems: Sequence[str], prefixes: Mapping[str, str]) -> str:
        if re.match("urn:|[a-z]+://", self.stem):
            return self.stem
        prefix, _, rest = self.stem.partition(":")
        ending = self.stem.replace(":", "_").lower()
        for stem in stems:
            if re.sub(NAMESPACE, "", stem).lower() == ending:
                return stem
        if prefix in prefixes:
            return prefixes[prefix] + rest
        hint = f", as in {stems[0]}{self.first}" if stems else ""
        raise InputError(
            f"No concept has an id like {self.written}. Check its prefix, or give a whole IRI{hint}."
        )
