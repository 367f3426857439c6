"""The concepts arranged for browsing and searching."""

from collections import deque
from collections.abc import Callable
from functools import cached_property

import polars as pl

from kg.model import name_of, term_name
from kg.store.protocol import Snapshot

_NODE = ("uri", "label", "deprecated", "children", "parent")


class ConceptTree:
    def __init__(self, graph: Snapshot, labels: pl.DataFrame, keys: Callable[[pl.Series], pl.Series]) -> None:
        self.graph, self.labels, self._keys = graph, labels, keys

    @cached_property
    def _links(self) -> pl.DataFrame:
        known = self.graph.read("concepts")["uri"].implode()
        child, parent = pl.col("child"), pl.col("parent")
        return self.graph.read("subclasses").filter(child.is_in(known), parent.is_in(known), child != parent)

    @cached_property
    def nodes(self) -> pl.DataFrame:
        """Concepts by label, with their number of `children` and the label of one `parent`.

        A listed seed that labels no concept is a node too, with no `uri`. So is every term of a graph
        that has neither concepts nor seeds.
        """
        concepts = self.graph.read("concepts").select(
            "uri", label=pl.coalesce("label", "uri"), deprecated=pl.col("deprecated").fill_null(False)
        )
        above = self._links.join(concepts, left_on="parent", right_on="uri").group_by(uri="child")
        listed = self.graph.read("seeds" if concepts.height or self.graph.read("seeds").height else "terms")
        seeds = listed.select(label="text", deprecated=pl.lit(False)).unique()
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

    @cached_property
    def _roots(self) -> pl.DataFrame:
        """The nodes with no parent, and those of a cycle that has nothing above it."""
        from kg.scoring.hierarchy import with_cycles

        links = with_cycles(self._links) if self._links.height else self._links.with_columns(cycle=None)
        leaves_cycle = pl.col("child").is_in(links.filter(pl.col("cycle").is_null())["child"].implode())
        topmost = links.drop_nulls("cycle").filter(~leaves_cycle.any().over("cycle"))["child"]
        roots = self.nodes.filter(pl.col("parent").is_null() | pl.col("uri").is_in(topmost.implode()))
        return roots.sort(pl.col("children") == 0, maintain_order=True)

    def children(self, uri: str | None) -> pl.DataFrame:
        """The nodes below a concept, or else the roots, those with something below them first."""
        if uri is None:
            return self._roots
        return self.nodes.filter(pl.col("uri").is_in(self._links.filter(parent=uri)["child"].implode()))

    def parents(self, uri: str) -> pl.DataFrame:
        return self.nodes.filter(pl.col("uri").is_in(self._links.filter(child=uri)["parent"].implode()))

    def path(self, uri: str) -> pl.DataFrame:
        """A shortest chain of ancestors, from a root down to the concept's parent."""
        chains, seen = deque([[uri]]), {uri}
        while chains and (chain := chains.popleft())[0] not in self._roots["uri"]:
            above = [parent for parent in self.parents(chain[0])["uri"] if parent not in seen]
            seen.update(above)
            chains.extend([parent, *chain] for parent in above)
        ancestors = pl.DataFrame({"uri": chain[:-1]}, {"uri": pl.String})
        return ancestors.join(self.nodes, on="uri", maintain_order="left")

    def search(self, text: str) -> pl.DataFrame:
        """The nodes with this IRI, or with all these words or their singulars in a label; nearest first."""
        typed, key = pl.Series([name_of(text)]), pl.col("key")
        forms = pl.select(_plain(pl.lit(pl.concat([typed, self._keys(typed)])))).to_series()
        wanted = [form for form in dict.fromkeys(forms) if form]
        has_words = (
            pl.all_horizontal(True, *(key.str.contains(word, literal=True) for word in form.split()))
            for form in wanted
        )
        begins = pl.any_horizontal(False, *(key.str.starts_with(form) for form in wanted))
        return (
            self._wordings.filter(pl.any_horizontal(pl.col("uri") == text.strip(), *has_words))
            .sort(~key.is_in(wanted), ~begins, maintain_order=True)
            .unique(["uri", "label"], keep="first", maintain_order=True)
            .drop("key")
        )


def _plain(text: pl.Expr) -> pl.Expr:
    """Without case and accents, as people type a search."""
    return text.str.to_lowercase().str.normalize("NFD").str.replace_all(r"\p{Mn}", "")
