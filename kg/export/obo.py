"""An OBO file with the additions as new lines. No line of the original changes."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from kg.export.additions import Enrichment
from kg.export.conventions import Conventions
from kg.export.namespaces import obo_curie
from kg.model import RELATED

# The order in which OBO's writers put a stanza's tags. Any other tag comes after these.
_ORDER = {
    tag: place
    for place, tag in enumerate(
        "id is_anonymous name namespace alt_id def comment subset synonym xref builtin instance_of is_a "  # noqa: SIM905
        "intersection_of union_of equivalent_to disjoint_from relationship property_value".split()
    )
}
_CLAUSES = {"iri": pl.String, "line": pl.Int64, "kind": pl.String, "tag": pl.String, "value": pl.String}

Clause = tuple[str, int, str, str, str]


class OboFile:
    def __init__(self, text: str, clauses: Sequence[Clause], ids: Mapping[str, str]) -> None:
        """`clauses` and `ids` are the file's outline: what stands on each line, and its name for each IRI."""
        self._lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
        self._clauses, self._ids = pl.DataFrame(clauses, _CLAUSES, orient="row"), dict(ids)

    def enriched(self, enrichment: Enrichment, conventions: Conventions) -> str:
        added: dict[str, list[str]] = defaultdict(list)
        namespaces = self._namespaces(enrichment)
        for row in enrichment.new_concepts.iter_rows(named=True):
            lines = added[row["uri"]]
            lines.append(f"name: {_unquoted(row['text'])}")
            if row["uri"] in namespaces:
                lines.append(f"namespace: {namespaces[row['uri']]}")
            if row["definition"]:
                lines.append(f"def: {_quoted(row['definition'])} []{_qualifiers(source=row['source'])}")
        typedefs = self._typedefs(enrichment, conventions)
        labels = dict(enrichment.concepts.select("uri", "label").drop_nulls().rows())
        # The graph holds no annotations, so only the file tells which links of that kind it has already.
        annotations = set(self._clauses.filter(tag="property_value").select("iri", "value").rows())
        for row in enrichment.additions.iter_rows(named=True):
            clause = self._clause(row, conventions, labels)
            if (row["subject_uri"], " ".join(clause.split()[1:3])) not in annotations:
                added[row["subject_uri"]].append(clause)
        return self._with(self._placed(added, typedefs))

    def _id(self, iri: str) -> str:
        return self._ids.get(iri) or obo_curie(iri) or iri

    def _namespaces(self, enrichment: Enrichment) -> dict[str, str]:
        """A new term is in the namespace of its parent, or else of whatever it is linked to."""
        known = dict(self._clauses.filter(tag="namespace").select("iri", "value").rows())
        links = enrichment.additions.filter("subject_new").sort(
            pl.col("relation") != "is_a", maintain_order=True
        )
        waiting = links.select("subject_uri", "object_uri").rows()
        while ready := [(new, old) for new, old in waiting if old in known and new not in known]:
            known |= {new: known[old] for new, old in reversed(ready)}
        return known

    def _typedefs(self, enrichment: Enrichment, conventions: Conventions) -> list[str]:
        """The stanzas of the relations that the file lacks, which thereby get their ids."""
        lines, taken = [], set(self._ids.values())
        for relation in enrichment.additions.drop_nulls("object_uri")["relation"].unique().sort():
            iri = conventions.predicate(relation)
            if relation == "is_a" or iri in self._ids:
                continue
            if relation in ("synonym", RELATED):
                self._ids[iri] = iri
                lines += ["", "[Typedef]", f"id: {iri}", "is_metadata_tag: true"]
                continue
            xref, short = obo_curie(iri), re.sub(r"\W+", "_", relation)
            self._ids[iri] = short if xref and short not in taken else xref or iri
            lines += [
                "",
                "[Typedef]",
                f"id: {self._ids[iri]}",
                f"name: {_unquoted(relation.replace('_', ' '))}",
            ]
            lines += [f"xref: {xref}"] if self._ids[iri] == short else []
        return lines

    def _clause(self, row: Mapping[str, Any], conventions: Conventions, labels: Mapping[str, str]) -> str:
        relation, object = row["relation"], row["object_uri"]
        status = None if row["status"] == "accepted" else row["status"]
        notes = _qualifiers(comment=row["evidence"], source=row["source"], status=status)
        if object is None:
            scope = "EXACT" if relation == "synonym" else "RELATED"
            return f"synonym: {_quoted(row['object_text'])} {scope} []{notes}"
        if relation == "is_a":
            start = "instance_of:" if conventions.is_individual(row["subject_uri"]) else "is_a:"
        else:
            tag = "property_value" if relation in ("synonym", RELATED) else "relationship"
            start = f"{tag}: {self._id(conventions.predicate(relation))}"
        name = " ".join(labels.get(object, row["object_text"]).split())
        return f"{start} {self._id(object)}{notes} ! {name}"

    def _placed(self, added: Mapping[str, list[str]], typedefs: list[str]) -> dict[int, list[str]]:
        """The lines to put after each line of the file, which count from 1."""
        inside: dict[int, list[str]] = defaultdict(list)
        stanzas = self._clauses.filter(pl.col("iri").is_in(list(added))).group_by("iri").agg("line", "tag")
        for iri, numbers, tags in stanzas.rows():
            for line in sorted(added[iri], key=_rank):
                before = (n for n, tag in zip(numbers, tags, strict=True) if _rank(tag) <= _rank(line))
                inside[max(before)].append(line)
        # A new stanza goes where its id sorts, if the terms are sorted; else after the last of them.
        terms = (
            self._clauses.filter(kind="Term")
            .with_columns(stanza=(pl.col("tag") == "id").cum_sum())
            .group_by("stanza", maintain_order=True)
            .agg(pl.col("value").filter(tag="id").first(), pl.max("line"))
        )
        names, ends = terms["value"].to_list(), terms["line"].to_list() or [self._last_line]
        in_order = None not in names and names == sorted(names)
        for iri in sorted(set(added) - set(stanzas["iri"]), key=self._id):
            place = bisect(names, self._id(iri)) if in_order else 0
            inside[ends[place - 1]] += ["", "[Term]", f"id: {self._id(iri)}", *sorted(added[iri], key=_rank)]
        inside[self._last_line] += typedefs
        return inside

    @property
    def _last_line(self) -> int:
        return next(number for number in range(len(self._lines), 0, -1) if self._lines[number - 1].strip())

    def _with(self, added: Mapping[int, list[str]]) -> str:
        lines = self._lines.copy()
        ending = lines[0][len(lines[0].rstrip("\r\n")) :] or "\n"
        for number, new in added.items():
            if new and not lines[number - 1].endswith(("\r", "\n")):
                lines[number - 1] += ending
            lines[number - 1] += "".join(line + ending for line in new)
        return "".join(lines)


def _rank(line: str) -> int:
    return _ORDER.get(line.partition(":")[0], len(_ORDER))


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def _unquoted(text: str) -> str:
    return re.sub(r'["\\!{}]', r"\\\g<0>", text)


def _qualifiers(**notes: str | None) -> str:
    pairs = ", ".join(f"{key}={_quoted(text)}" for key, text in notes.items() if text)
    return f" {{{pairs}}}" if pairs else ""
