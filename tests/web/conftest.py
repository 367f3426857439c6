import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import polars as pl
import pytest
from fastapi.testclient import TestClient

from kg import Workspace
from kg.model import TABLES, conformed, identified
from kg.web.app import create_app
from kg.web.guard import Access
from tests.treebank import GARDEN, load_parsed
from tests.web.site import browser, page, site, visit  # noqa: F401

PASSWORD = "a pässword"
ONTOLOGY = """
@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Plant a owl:Class ; skos:prefLabel "plant"@en .
:Flower a owl:Class ; skos:prefLabel "flower"@en ; rdfs:subClassOf :Plant .
:Rose a owl:Class ; skos:prefLabel "Rose"@en, "roseira-chá"@pt ; skos:altLabel "queen of flowers"@en ;
    skos:definition "A thorny shrub."@en ; rdfs:subClassOf :Flower .
:Vine a owl:Class ; skos:prefLabel "vine"@en ; rdfs:subClassOf :Plant .
:Machine a owl:Class ; skos:prefLabel "machine"@en .
"""
TRIPLES = "subject,relation,object\npump,is_a,machine\nengine,is_a,flower\npetal,part_of,rose\n"
GUIDE = """# The wood

Trees such as oaks grow here.

# The pond

Visitors ask about sea life. It is a myth that whales are fish. They breathe air, as we do.
"""


def listing(kind, first, second):
    return (
        f"{kind}/NOUN/0/root such/ADJ/3/amod as/ADP/1/prep "
        f"{first}/NOUN/3/pobj and/CCONJ/4/cc {second}/NOUN/4/conj"
    )


def plant_garden(workspace):
    """Six triples with verdicts, related terms for rose and vine, and one suggestion."""
    folder = workspace.path.parent
    load_parsed(
        workspace, *GARDEN, listing("Flowers", "roses", "tulips"), listing("Machines", "pumps", "mills")
    )
    (folder / "garden.ttl").write_text(ONTOLOGY, encoding="utf-8")
    (folder / "found.csv").write_text(TRIPLES)
    workspace.load(folder / "garden.ttl", folder / "found.csv")
    workspace.validate("webp", 1)
    workspace.thesaurus(["second", "fused"], encoder="none")
    tulip = {"subject": "tulip", "relation": "is_a", "object": "flower", "uri": "http://example.org/Flower"}
    found = {"text": "tulip", "score": 0.875, "rank": 1, "evidence": "Flowers such as roses and tulips"}
    with workspace.store.writing() as graph:
        rows = identified(pl.DataFrame([tulip | found]), "en")
        graph.put("suggestions", conformed("suggestions", rows).select(list(TABLES["suggestions"])))
    return workspace


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("garden") / ".kg") as workspace:
        return plant_garden(workspace).path


@pytest.fixture
def garden(planted, workspace):
    shutil.copytree(planted, workspace.path)
    return workspace


def plant_estate(workspace):
    """A wide tree with a cycle, a PDF's kind of pages, and verdicts with grounds, put right on the edges."""
    folder = workspace.path.parent
    below = {
        "Tree": ["Oak", "Ivy", *(f"Fir{n}" for n in range(15))],
        "Herb": [f"Herb{n:03}" for n in range(230)],
        "Plant": ["Tree", "Herb", "Vine"],
        "Hen": ["Egg"],
        "Egg": ["Hen"],
    }
    lines = [f":{child} rdfs:subClassOf :{parent} ." for parent in below for child in below[parent]]
    names = {*below, *(child for children in below.values() for child in children)}
    lines += [f':{name} a owl:Class ; rdfs:label "{name.lower()}" .' for name in sorted(names)]
    (folder / "estate.ttl").write_text(ONTOLOGY.partition(":Plant")[0] + "\n".join(lines))
    (folder / "guide.md").write_text(GUIDE)
    (folder / "said.csv").write_text(
        "subject,relation,object\nwhale,is_a,fish\nherbal tea,made_from,nettle\n"
    )
    workspace.load(*(folder / name for name in ("estate.ttl", "guide.md", "said.csv")))
    workspace.validate("webp", 1)
    invalid = {"status": "invalid", "valid": False}
    give_verdict(
        workspace,
        "whale",
        **invalid,
        reason="a passage denies it",
        basis="text",
        evidence="It is a myth that whales are fish.",
        document="guide.md",
        place="The pond",
    )
    give_verdict(
        workspace,
        "ivy",
        **invalid,
        reason="its definition calls it a kind of vine",
        basis="ontology",
        evidence="Definition of ivy: A climbing vine.\nNearest concepts under vine: hop; clematis\n"
        "In the text: Trees such as oaks grow here.",
        document="guide.md",
        proposal="vine",
    )
    return workspace


def give_verdict(workspace, subject, **values):
    chosen = pl.when(pl.col("subject") == subject)
    columns = {name: chosen.then(pl.lit(value)).otherwise(name) for name, value in values.items()}
    with workspace.store.writing() as graph:
        graph.put("triples", graph.read("triples").with_columns(**columns))


@pytest.fixture(scope="session")
def surveyed(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("estate") / ".kg") as workspace:
        return plant_estate(workspace).path


@pytest.fixture
def estate(surveyed, workspace):
    shutil.copytree(surveyed, workspace.path)
    return workspace


@pytest.fixture(name="give_verdict")
def _give_verdict():
    return give_verdict


@pytest.fixture(name="plant_garden")
def _plant_garden():
    return plant_garden


@pytest.fixture
def connect():
    def client(workspace, hosts=()):
        app = create_app(workspace, Access(PASSWORD, hosts))
        return TestClient(
            app, "http://127.0.0.1:8000", headers={"authorization": f"Bearer {PASSWORD}".encode()}
        )

    return client


@pytest.fixture
def api(connect, garden):
    return connect(garden)


@pytest.fixture
def serve(tmp_path):
    """Run `kg serve` on the `workspace` fixture. The process has `page`, `origin` and `key`."""

    @contextmanager
    def serving(*options):
        command = [sys.executable, "-m", "kg", *options, "serve", "--port", "0", "--no-bolt"]
        environment = {**os.environ, "KG_SERVE_PASSWORD": PASSWORD}
        with subprocess.Popen(
            command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True
        ) as kg:
            try:
                kg.printed = ""
                while "Page:" not in kg.printed:
                    kg.printed += kg.stdout.readline() or pytest.fail("kg serve ended")
                kg.page = kg.printed.split()[-1]
                kg.origin, kg.key = kg.page.split("/#key=")
                yield kg
            finally:
                kg.kill()

    return serving
