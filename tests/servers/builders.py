"""Write fixed triples to Neo4j with a graph builder's own writer, and no language model.

It runs in the environment that KG_TEST_BUILDERS names, which has neo4j-graphrag and langchain-neo4j:

    python tests/servers/builders.py WRITER URI < chunks.json

Each chunk has a `text`, and `triples` of subject, its type, relation, object and its type.
"""

import asyncio
import json
import os
import sys

AUTH = (os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ.get("NEO4J_PASSWORD") or "none")


def entities(chunk):
    return dict.fromkeys(end for triple in chunk["triples"] for end in (tuple(triple[:2]), tuple(triple[3:])))


async def neo4j_graphrag(uri, chunks):
    import neo4j
    from neo4j_graphrag.components import types
    from neo4j_graphrag.components.kg_writer import Neo4jWriter
    from neo4j_graphrag.components.lexical_graph import LexicalGraphBuilder

    builder = LexicalGraphBuilder()
    texts = [
        types.TextChunk(text=chunk["text"], index=at, metadata={"embedding": [0.1, 0.2, 0.3]})
        for at, chunk in enumerate(chunks)
    ]
    whole = (await builder.run(types.TextChunks(chunks=texts), types.DocumentInfo(path="notes.pdf"))).graph
    for text, chunk in zip(texts, chunks, strict=True):
        # As the library's extractor does, each chunk gets nodes of its own.
        ids = {entity: f"{text.chunk_id}:{at}" for at, entity in enumerate(entities(chunk))}
        graph = types.Neo4jGraph(
            nodes=[
                types.Neo4jNode(id=id, label=kind, properties={"name": n}) for (n, kind), id in ids.items()
            ],
            relationships=[
                types.Neo4jRelationship(start_node_id=ids[s, s_kind], type=r, end_node_id=ids[o, o_kind])
                for s, s_kind, r, o, o_kind in chunk["triples"]
            ],
        )
        await builder.process_chunk_extracted_entities(graph, text)
        whole.nodes += graph.nodes
        whole.relationships += graph.relationships
    with neo4j.GraphDatabase.driver(uri, auth=AUTH) as driver:
        result = await Neo4jWriter(driver).run(whole)
    if result.status != "SUCCESS":
        sys.exit(str(result))


def langchain(uri, chunks, **options):
    from langchain_core.documents import Document
    from langchain_neo4j import Neo4jGraph
    from langchain_neo4j.graphs.graph_document import GraphDocument, Node, Relationship

    documents = [
        GraphDocument(
            nodes=[Node(id=name, type=kind) for name, kind in entities(chunk)],
            relationships=[
                Relationship(source=Node(id=s, type=s_kind), type=r, target=Node(id=o, type=o_kind))
                for s, s_kind, r, o, o_kind in chunk["triples"]
            ],
            source=Document(page_content=chunk["text"]),
        )
        for chunk in chunks
    ]
    with Neo4jGraph(uri, *AUTH, refresh_schema=False) as graph:
        graph.add_graph_documents(documents, include_source=True, **options)


if __name__ == "__main__":
    writer, uri = sys.argv[1:]
    if writer == "neo4j-graphrag":
        asyncio.run(neo4j_graphrag(uri, json.load(sys.stdin)))
    else:
        langchain(uri, json.load(sys.stdin), baseEntityLabel=writer == "langchain-entities")
