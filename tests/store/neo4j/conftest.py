import pytest

TEXT = """Herbs such as basil and dill grow fast. Basil is a herb. Dill is a herb.

The handle of the rake broke. A handle is part of a rake. Mint grows beside the weeds.

Tools such as rakes rust. A rake is a tool. A spade is a tool, and tools like spades are heavy.
"""
ONTOLOGY = """@prefix : <http://example.org/garden#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Herb a owl:Class ; rdfs:label "herb"@en, "erva"@pt .
:Basil a owl:Class ; rdfs:subClassOf :Herb ; rdfs:comment "A sweet herb." .
:Dill a owl:Class ; rdfs:subClassOf :Herb .
"""
TRIPLES = "subject,relation,object\nhandle,part_of,rake\nmint,is_a,weed\ntool,is_a,rake\nspade,is_a,weed\n"


@pytest.fixture
def garden(tmp_path):
    """An ontology, a table of triples and a text."""
    files = {"garden.ttl": ONTOLOGY, "triples.csv": TRIPLES, "text.txt": TEXT}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    return [tmp_path / name for name in files]
