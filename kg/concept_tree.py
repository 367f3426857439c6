"""The concepts arranged for browsing and searching."""

from functools import cached_property

import polars as pl

from kg.model import name_of, term_name
from kg.store.protocol import Snapshot

_NODE = ("uri", "label", "deprecated", "children", "parent")


class ConceptTree:
    def __init__(self, graph: Snapshot, labels: pl.DataFrame) -> None:
        self.graph, self.labels = graph, labels

    @cached_property
    def _links(self) -> pl.DataFrame:
        known = self.graph.read("concepts")["uri"].implode()
        child, parent = pl.col("child"), pl.col("parent")
        return self.graph.read("subclasses").filter(child.is_in(known), parent.is_in(known), child != parent)

    @cached_property
    def nodes(self) -> pl.DataFrame:
        """Concepts by label, with their number of `children` and the label of one `parent`.

        A listed seed that labels no concept is a node too, with no `uri`.
        """
        concepts = self.graph.read("concepts").select(
            "uri", label=pl.coalesce("label", "uri"), deprecated=pl.col("deprecated").fill_null(False)
        )
        above = self._links.join(concepts, left_on="parent", right_on="uri").group_by(uri="child")
        seeds = self.graph.read("seeds").select(label="text", deprecated=pl.lit(False)).unique()
        return (
            pl.concat(
                [concepts, seeds.filter(~term_name(pl.col("label")).is_in(self.labels["name"].implode()))],
                how="diagonal",
            )
            .join(self._links.group_by(uri="parent").len("children"), on="uri", how="left")
            .join(above.agg(parent=pl.col("label").min()), on="uri", how="left")
            .with_columns(pl.col("children").fill_null(0))
            .sort("deprecated", pl.col("label").str.to_lowercase(), "uri")
            .select(_NODE)
        )

    @cached_property
    def _wordings(self) -> pl.DataFrame:
        """A node for each way to find it: `match` is a label as written, and `key` its plain form."""
        labelled = self.nodes.join(self.labels.select("uri", match="text"), on="uri")
        return (
            pl.concat([self.nodes.with_columns(match="label"), labelled])
            .with_columns(key=_plain(pl.col("match")))
            .sort("deprecated", pl.col("key").str.len_chars(), "key", "uri", maintain_order=True)
        )

    def children(self, uri: str | None) -> pl.DataFrame:
        """The nodes below a concept, or else the roots, those with something below them first."""
        if uri is None:
            roots = self.nodes.filter(pl.col("parent").is_null())
            return roots.sort(pl.col("children") == 0, maintain_order=True)
        return self.nodes.filter(pl.col("uri").is_in(self._links.filter(parent=uri)["child"].implode()))

    def parents(self, uri: str) -> pl.DataFrame:
        return self.nodes.filter(pl.col("uri").is_in(self._links.filter(child=uri)["parent"].implode()))

    def path(self, uri: str) -> pl.DataFrame:
        """One chain of ancestors, from a root down to the concept's parent. A cycle ends it."""
        chain, seen = self.nodes.clear(), [uri]
        while (above := self.parents(seen[-1]).filter(~pl.col("uri").is_in(seen)).head(1)).height:
            chain = pl.concat([above, chain])
            seen.append(above["uri"][0])
        return chain

    def search(self, text: str) -> pl.DataFrame:
        """The nodes with this IRI, or with all these words in a label; the nearest first."""
        wanted, key = pl.select(_plain(pl.lit(name_of(text)))).item(), pl.col("key")
        has_words = pl.all_horizontal(
            True, *(key.str.contains(word, literal=True) for word in wanted.split())
        )
        return (
            self._wordings.filter(has_words | (pl.col("uri") == text.strip()))
            .sort(~key.str.starts_with(wanted), maintain_order=True)
            .unique(["uri", "label"], keep="first", maintain_order=True)
            .drop("key")
        )


def _plain(text: pl.Expr) -> pl.Expr:
    """Without case and accents, as people type a search."""
    return text.str.to_lowercase().str.normalize("NFD").str.replace_all(r"\p{Mn}", "")
