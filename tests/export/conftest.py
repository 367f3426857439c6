import polars as pl
import pytest

from kg.model import RELATED, TABLES, identified

GARDEN = """
@prefix : <http://example.org/garden#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<http://example.org/garden> a owl:Ontology .
:inside a owl:ObjectProperty ; rdfs:label "part of"@en .
:Plant a owl:Class ; rdfs:label "plant"@en, "planta"@pt .
:Herb a owl:Class ; rdfs:label "herb"@en ; skos:altLabel "potherb"@en ; rdfs:subClassOf :Plant .
:Tool a owl:Class ; rdfs:label "tool"@en ; rdfs:comment "Line one\\r\\nline <two> & more" .
:Rake a owl:Class ; rdfs:label "rake"@en ; rdfs:subClassOf :Plant .
:Mint a owl:Class ; rdfs:label "coin factory"^^<http://www.w3.org/2001/XMLSchema#string> .
:123 a owl:Class .
:Kew a owl:NamedIndividual, :123 ; rdfs:label "Kew"@en .
"""

# Each triple's verdict by the scores, and a person's judgment.
TRIPLES = [
    ("rake", "is_a", "plant", "invalid", 0),
    ("basil", "is_a", "herbs", "valid", None),
    ("mint", "is_a", "herb", "valid", None),
    ("tine", "part_of", "rake", "valid", None),
    ("implement", "synonym", "tool", "valid", None),
    ("rake", "is_a", "tool", "invalid", 2),
    ("hose", "is_a", "herb", "valid", 0),
    ("hose", "is_a", "potherb", "valid", None),
    ("spade", "is_a", "herb", "invalid", None),
    ("dill", "is_a", "herb", "unknown", None),
    ("=1+1", "is_a", "{=2+2}", "unknown", None),
]


PASSAGE = "Grow herbs such as basil."


def outdate(workspace):
    with workspace.state.writing() as change:
        change.graph.meta["scores"] = {"webp": {}}


def with_valid(workspace, folder, *triples):
    """Load triples, each as "subject,relation,object", with the verdict that they are valid."""
    (folder / "valid.csv").write_text("\n".join(["subject,relation,object", *triples]))
    workspace.load(folder / "valid.csv")
    with workspace.state.writing() as change:
        status = (
            pl.when(pl.col("sources").list.contains("valid.csv")).then(pl.lit("valid")).otherwise("status")
        )
        change.graph.put("triples", change.graph.read("triples").with_columns(status=status))


@pytest.fixture
def garden(workspace, tmp_path):
    return fill_garden(workspace, tmp_path)


def fill_garden(workspace, tmp_path):
    """An ontology, with triples in every state, two suggestions and two related terms."""
    schema = ["subject", "relation", "object", "status", "judgment"]
    rows = pl.DataFrame(TRIPLES, schema, orient="row")
    (tmp_path / "garden.ttl").write_text(GARDEN)
    rows.select(schema[:3]).write_csv(tmp_path / "triples.csv")
    workspace.load(tmp_path / "garden.ttl", tmp_path / "triples.csv")
    suggestions = pl.DataFrame({"subject": ["sweet cicely", "gravel"], "text": ["Sweet Cicely", "gravel"]})
    suggestions = suggestions.with_columns(
        relation=pl.lit("is_a"),
        object=pl.lit("herb"),
        uri=pl.lit("http://example.org/garden#Herb"),
        score=0.8,
    )
    related = [
        ("tool", term, "en:tool", f"en:{term}", "fused", 0.5, rank, None)
        for rank, term in enumerate(["gear, etc", "soil"], 1)
    ]
    with workspace.state.writing() as change:
        graph = change.graph
        verdicts = rows.select(schema[:4]).with_columns(measure=pl.lit("webp"), theta=16.0)
        grounds = {"basis": "text", "evidence": PASSAGE, "document": "herbs.pdf", "place": "p. 2"}
        stated = pl.col("subject").is_in(["basil", "rake"])
        verdicts = verdicts.with_columns(pl.when(stated).then(pl.lit(v)).alias(k) for k, v in grounds.items())
        graph.put("triples", graph.read("triples").update(verdicts, on=schema[:3]).with_columns(webp=42.5))
        found = pl.concat([graph.read("suggestions"), identified(suggestions, "en")], how="diagonal")
        graph.put("suggestions", found.select(list(TABLES["suggestions"])))
        graph.put("related", pl.DataFrame([(*row, None) for row in related], TABLES["related"], orient="row"))
        terms = [(row[3], row[1], row[1], "en") for row in related]
        graph.put("terms", graph.read("terms").vstack(pl.DataFrame(terms, TABLES["terms"], orient="row")))
    for *triple, _, judgment in rows.drop_nulls().rows():
        workspace.judge(*triple, judgment, rater="ana")
    workspace.judge("sweet cicely", "is_a", "herb", 2, rater="ana")
    workspace.judge("tool", RELATED, "gear, etc", 2, rater="ana")
    workspace.judge("Kew", "is_a", "botanic garden", 2, rater="ana")
    return workspace
