"""GraphML, as networkx, LightRAG, APOC, Gephi and yEd write it."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import polars as pl

from kg.loaders.graphs.contents import GraphContents, text_frame
from kg.loaders.graphs.layouts import file_contents
from kg.loaders.inputs import Input

_MAX_NESTING = 200
_OPENING = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+<graphml[\s/>]", re.DOTALL
)


def is_graphml(file: Input) -> bool:
    return bool(_OPENING.match(file.preview))


def graphml_tree(file: Input) -> Element:
    """The document with its tags as they are written, so that a copy keeps its prefixes."""
    builder, parser, depth = TreeBuilder(insert_comments=True), expat.ParserCreate(), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > _MAX_NESTING:
            raise file.error(f"it nests more than {_MAX_NESTING} levels deep.", parser.CurrentLineNumber)
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def entity(name: str, *_: object) -> None:
        raise file.error(
            f"it declares the entity {name}. Write its text in its place.", parser.CurrentLineNumber
        )

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, entity
    parser.CharacterDataHandler, parser.CommentHandler = builder.data, builder.comment
    try:
        parser.Parse(file.content().lstrip(), True)
    except expat.ExpatError as error:
        raise file.error(f"this is not valid XML ({expat.ErrorString(error.code)}).", error.lineno) from None
    except (LookupError, ValueError) as error:
        raise file.error(f"{error}. Save it as UTF-8.") from None
    return builder.close()


def read_graphml(file: Input) -> GraphContents:
    """An edge's `origin` is its place among the edges, from 0."""
    root = graphml_tree(file)
    # yEd keeps an element's label inside its drawing.
    names = {
        key.get("id"): key.get("attr.name")
        or ("label" if "graphics" in key.get("yfiles.type", "") else key.get("id"))
        for key in root.iter("key")
    }

    def properties(element: Element) -> Iterator[tuple[str, str]]:
        for data in element.findall("data"):
            if (name := names.get(data.get("key"), data.get("key"))) and (
                text := "".join(data.itertext()).strip()
            ):
                yield name, text

    nodes = text_frame(
        ({"~id": node.get("id"), **dict(properties(node))} for node in root.iter("node")), ["~id"]
    )
    edges = text_frame(
        (
            {"~id": at, "~start": edge.get("source"), "~end": edge.get("target"), "label": edge.get("label")}
            | dict(properties(edge))
            for at, edge in enumerate(root.iter("edge"))
        ),
        ["~id", "~start", "~end", "~type"],
    )
    labels = pl.col("labels") if "labels" in nodes else pl.lit(None, pl.String)
    return file_contents(file, nodes.with_columns(labels.alias("~labels")), edges, "graphml")
