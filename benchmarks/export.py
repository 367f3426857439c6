"""`kg export` against rdflib, and `kg check` against networkx. Run as `python -m benchmarks.export`."""

import random
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import data_folder, kg, print_table, timed

RDFS = "http://www.w3.org/2000/01/rdf-schema#"

# rdflib's faster RDF/XML writer, and no additions to place.
REWRITE = "import sys, rdflib; rdflib.Graph().parse(sys.argv[1]).serialize(sys.argv[2], format=sys.argv[3])"
# networkx is given the bare edges, and asks only about the nodes with several parents.
REDUCE = """
import sys, networkx as nx
graph = nx.read_edgelist(sys.argv[1], create_using=nx.DiGraph)
assert nx.is_directed_acyclic_graph(graph)
forks = (set(graph[node]) for node, degree in graph.out_degree if degree > 1)
print(sum(len(parents & set().union(*(nx.descendants(graph, p) for p in parents))) for parents in forks))
"""


def exports(folder: Path) -> None:
    rows: list[list[object]] = []
    for name in ("so.owl", "unesco-thesaurus.ttl"):
        source, workspace = data_folder() / "ontologies" / name, folder / name
        kg(workspace, "load", source)
        kg(workspace, "judge", "novelty", "is_a", "genetics", 2)
        for suffix, syntax in ((".rdf", "xml"), (".ttl", "turtle")):
            ours = kg(workspace, "export", folder / f"out{suffix}")
            theirs = timed(sys.executable, "-c", REWRITE, source, folder / "peer", syntax)
            rows.append([name, syntax, ours.seconds, theirs.seconds, ours.megabytes, theirs.megabytes])
    print_table(["ontology", "syntax", "kg export, s", "rdflib, s", "kg, MB", "rdflib, MB"], rows)


def additions(folder: Path) -> None:
    """Many accepted terms, each of which needs a label, a definition and an id. Time should grow in step."""
    source = data_folder() / "hierarchies" / "emapa.obo"
    rows: list[list[object]] = []
    workspace = folder / "anatomy"
    kg(workspace, "load", source, data_folder() / "anatomy")
    text = " ".join(path.read_text() for path in sorted((data_folder() / "anatomy").iterdir()))
    terms = list(dict.fromkeys(re.findall(r"\b[a-z]{4,} [a-z]{4,}s\b", text)))
    for count in (1000, 10_000):
        lines = (f"{term},is_a,organ,2,ana\n" for term in terms[:count])
        (folder / "ana.csv").write_text("subject,relation,object,judgment,rater\n" + "".join(lines))
        kg(workspace, "load", folder / "ana.csv")
        for suffix in (".obo", ".owl"):
            ours = kg(workspace, "export", folder / f"{count}{suffix}", "--ids", "EMAPA:100000")
            rows.append([count, suffix, ours.seconds, ours.megabytes])
    print_table(["accepted terms", "file", "kg export, s", "MB"], rows)


def checks(folder: Path) -> None:
    draw = random.Random(0)
    hierarchies = {
        "500,000 concepts, a fifth with two parents": {
            (node, draw.randrange(node)) for node in range(1, 500_000) for _ in range(1 + (node % 5 == 0))
        },
        "100,000 deep, 100 shortcuts": {(node, node - 1) for node in range(1, 100_000)}
        | {(node, 0) for node in range(999, 100_000, 1000)},
    }
    rows: list[list[object]] = []
    for name, edges in hierarchies.items():
        lines = (f"<urn:x:c{child}> <{RDFS}subClassOf> <urn:x:c{parent}> .\n" for child, parent in edges)
        (folder / "classes.nt").write_text("".join(lines))
        (folder / "edges.txt").write_text("".join(f"{child} {parent}\n" for child, parent in edges))
        kg(folder / "checked", "load", folder / "classes.nt")
        ours = kg(folder / "checked", "check", "--format", "csv")
        theirs = timed(sys.executable, "-c", REDUCE, folder / "edges.txt")
        assert ours.stdout.count("\nredundant,") == int(theirs.stdout)
        rows.append(
            [name, int(theirs.stdout), ours.seconds, theirs.seconds, ours.megabytes, theirs.megabytes]
        )
    print_table(["hierarchy", "redundant", "kg check, s", "networkx, s", "kg, MB", "networkx, MB"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        exports(Path(scratch))
        additions(Path(scratch))
        checks(Path(scratch))
