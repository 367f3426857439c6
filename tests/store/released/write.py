"""Record what a release stores, for test_released_formats.py.

Run it with that release's kg, in an empty folder, on an empty Neo4j:  python write.py URI format-N.zip
"""

import base64
import json
import shutil
import sys
from pathlib import Path

import neo4j

import kg

FILES = {
    "garden.ttl": """@prefix : <http://example.org/garden#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Herb a owl:Class ; rdfs:label "herb"@en, "erva"@pt . :Vegetable a owl:Class ; rdfs:label "vegetable"@en .
:Basil a owl:Class ; rdfs:subClassOf :Herb ; rdfs:comment "A sweet herb." .
:Mint1 rdfs:label "mint"@en ; rdfs:subClassOf :Herb . :Mint2 rdfs:label "mint"@en ; rdfs:subClassOf :Herb .
""",
    "triples.csv": "subject,relation,object\nhandle,part_of,rake\ntool,is_a,rake\nMg,is_a,element\n"
    "Alice,WORKS_AT,Acme\nBob,worksAt,Acme\n",
    "ana.csv": "subject,relation,object,judgment\nhandle,part_of,rake,2\n",
    "seeds.txt": "roses\n",
    "texts/garden.txt": "Herbs such as basil and dill grow fast. Basil is a herb. Mint is a herb.\n\n"
    "We grow vegetables such as okra and kale. A handle is part of a rake. A rake is a tool.\n\n"
    "Alice and Bob work at Acme. Mg is an element.\n",
    "texts/parsed.conllu": "".join(
        f"1\tgardeners\tgardener\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\t{verb}\t{verb}\tVERB\t_\t_\t0\troot\t_\t_\n"
        f"3\t{plant}\t{plant}\tNOUN\t_\t_\t2\tobj\t_\t_\n\n"
        for verb in ("prune", "water", "plant")
        for plant in ("roses", "vines")
    ),
}
TABLES = ("concepts", "terms", "subclasses", "labels", "related", "suggestions", "seeds")


def fill(workspace):
    """Use each job that stores something, and return what the release then shows."""
    workspace.load("garden.ttl", "triples.csv", "texts")
    workspace.load("seeds.txt", kind="seeds")
    workspace.validate()
    workspace.validate("pmi", 5, thetas={"part_of": 33}, unit="sentence")
    workspace.thesaurus("second", encoder="none")
    workspace.load("ana.csv")
    for statement, value in (("Bob worksAt Acme", 0), ("Alice WORKS_AT Acme", 2), ("mint is_a herb", 2)):
        workspace.judge(*statement.split(), value, rater="bo")
    workspace.judge("Mg", "is_a", "element", 2, rater="bo")
    workspace.judge("roses", "RELATED", "vines", 2, rater="bo", rank=1)
    workspace.suggest("okra")
    workspace.judge("okra", "is_a", "vegetable", 2, rater="bo")
    shown = {
        "triples": workspace.triples(),
        "status": workspace.status(),
        "judgments": workspace.judgments(history=True),
        "concord": workspace.concord("herb"),
        **{table: workspace.store.snapshot().read(table) for table in TABLES},
    }
    return {name: json.loads(frame.write_json()) for name, frame in shown.items()}


if __name__ == "__main__":
    uri, archive = sys.argv[1:]
    Path("texts").mkdir()
    for name, content in FILES.items():
        Path(name).write_text(content)
    with kg.Workspace("embedded") as embedded, kg.Workspace("neo4j", neo4j=uri) as remote:
        record = {"embedded": fill(embedded), "neo4j": fill(remote)}
    with neo4j.GraphDatabase.driver(uri) as driver, driver.session() as session:
        record["schema"] = [
            statement
            for what in ("CONSTRAINTS YIELD *", "RANGE INDEXES YIELD * WHERE owningConstraint IS NULL")
            for statement in session.run(f"SHOW {what} RETURN createStatement").value()
        ]
        record["nodes"] = session.run("MATCH (n) RETURN labels(n), properties(n)").values()
        record["edges"] = session.run(
            "MATCH (a)-[e]->(b) RETURN coalesce(a.id, a.uri), type(e), coalesce(b.id, b.uri), properties(e)"
        ).values()
    Path("record.json").write_text(json.dumps(record, default=lambda raw: base64.b64encode(raw).decode()))
    for cache in Path().glob("*/cache"):
        shutil.rmtree(cache)
    shutil.make_archive(archive.removesuffix(".zip"), "zip")
