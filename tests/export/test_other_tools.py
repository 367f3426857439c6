"""ROBOT and Lucene open the exports. One run of Java serves all the tests."""

import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import polars as pl
import pytest

from kg import Workspace
from kg.files import user_cache
from kg.model import RELATED
from tests.conftest import unavailable
from tests.export.conftest import fill_garden
from tests.export.test_obo_file import plant

HERE = Path(__file__).parent
OWL = "http://www.w3.org/2002/07/owl#"
QUOTE = 'Leaves, such as "bracts" {sic} ! \\ aren\'t petals.'
WHOLE, CHANGES = ("out.owl", "out.ttl"), ("alone.owl", "out.robot.tsv")


def java(jobs):
    """For each job, what OpenExports finds of each kind."""
    if not (shutil.which("mvn") and shutil.which("java")):
        unavailable("ROBOT and Lucene need Java and Maven")
    pom, jars = HERE / "pom.xml", user_cache() / "tests" / "export-readers.classpath"
    if not jars.exists() or jars.stat().st_mtime < pom.stat().st_mtime:
        jars.unlink(missing_ok=True)
        subprocess.run(
            ["mvn", "-q", "-B", "-f", pom, "dependency:build-classpath", f"-Dmdep.outputFile={jars}"]
        )
        if not jars.exists():
            unavailable("Maven could not fetch ROBOT and Lucene")
    options = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", jars.read_text()]
    done = subprocess.run(
        ["java", *options, HERE / "OpenExports.java", *jobs], capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stderr
    found = {job: defaultdict(set) for job in jobs}
    for job, kind, finding in re.findall(r"^> (.*?)\t(\w+)\t(.*)$", done.stdout, re.MULTILINE):
        found[job][kind].add(re.sub(r"_:[\w-]+", "_:", finding).replace("^^xsd:string", ""))
    return found


def exports(workspace, original, names, **options):
    """The job for the original, and that for each export of it."""
    jobs = {"original": str(original)}
    for name in names:
        path = workspace.path.parent / name
        workspace.export(path, additions_only=name.startswith("alone"), **options)
        jobs[name] = f"{original}+{path}" if name in CHANGES else str(path)
    return jobs


def garden_jobs(workspace, folder, cases):
    fill_garden(workspace, folder)
    for triple in [
        ("palm house", "is_a", "Kew"),
        ("palm house", "part_of", "Kew"),
        ("herb", RELATED, "tool"),
    ]:
        workspace.judge(*triple, 2)
    workspace.judge("bishop's weed", "is_a", "herb", 2)
    workspace.judge("rake", "=1+1", "herb", 2)
    jobs = exports(workspace, folder / "garden.ttl", [*WHOLE, *CHANGES, "out.txt"], valid=True)
    return jobs | {"alone": str(folder / "alone.owl")}


def obo_jobs(workspace, folder, cases):
    plant(workspace, folder)
    (folder / "t.csv").write_text("subject,relation,object\nbracts,is_a,leaf\n")
    workspace.load(folder / "t.csv", folder / "book.txt")
    with workspace.state.writing() as change:
        grounds = {"status": "valid", "evidence": QUOTE, "document": "book.txt"}
        rows = change.graph.read("triples").with_columns(**{name: pl.lit(v) for name, v in grounds.items()})
        change.graph.put("triples", rows)
    jobs = exports(workspace, folder / "po.obo", [*WHOLE, *CHANGES, "out.obo"], ids="PO:0030000")
    return jobs | exports(workspace, folder / "po.obo", ["temporary.obo", "temporary.owl"])


def import_jobs(workspace, folder, cases):
    source = shutil.copytree(cases / "imports", folder / "source")
    main = source / "main.ttl"
    main.write_text(main.read_text().replace(" , <http://example.org/garden/absent>", ""))
    workspace.load(main)
    workspace.judge("dibber", "is_a", "hand tool", 2)
    return exports(workspace, main, WHOLE)


def solr_jobs(workspace, folder, cases):
    workspace.load(cases / "tables" / "solr-symbol-synonym")
    for wording in ("±", "a => b", "#1, \\x"):
        workspace.judge("courgette", "synonym", wording, 2)
    workspace.judge("percent", RELATED, "‰", 2)
    (folder / "symbol.txt").write_text("percent, %\n")
    return {"out.txt": str(workspace.export(folder / "out.txt")), "symbol.txt": str(folder / "symbol.txt")}


def opened(makers, factory, inputs):
    jobs = {}
    for name, make in makers.items():
        folder = factory.mktemp(name)
        with Workspace(folder / ".kg") as workspace:
            jobs |= {(name, file): job for file, job in make(workspace, folder, inputs).items()}
    found = java(list(jobs.values()))
    return {key: found[job] for key, job in jobs.items()}


@pytest.fixture(scope="module")
def read(tmp_path_factory, cases):
    makers = {"garden": garden_jobs, "obo": obo_jobs, "imports": import_jobs, "solr": solr_jobs}
    return opened(makers, tmp_path_factory, cases)


def axioms(found, *words):
    return {axiom for axiom in found["axiom"] if all(word in axiom for word in words)}


def bare(found):
    """The logical axioms, without their annotations."""
    logical = (axiom for axiom in found["axiom"] if not axiom.startswith(("Annotation", "Declaration")))
    return {re.sub(r"Annotation\(.*\) ?(?=<)", "", axiom).replace(" )", ")") for axiom in logical}


def assert_no_new_faults(read):
    faults = set()
    for (name, file), found in read.items():
        if (name, "original") in read:
            assert not found["error"], (name, file)
            faults |= {
                (name, file, each) for each in found["violation"] - read[name, "original"]["violation"]
            }
    assert not faults, "\n".join(map(str, sorted(faults)))


def test_robot_opens_every_export_and_finds_no_violation_that_the_input_lacked(read):
    assert_no_new_faults(read)


def test_an_export_only_adds_axioms_and_annotates_them(read):
    original, found = read["garden", "original"], read["garden", "out.owl"]
    assert original["axiom"] < found["axiom"] == read["garden", "out.ttl"]["axiom"]
    assert found["axiom"] == read["garden", "alone.owl"]["axiom"]
    assert axioms(found, "SubClassOf", "#Tine", '"42.5"', "SomeValuesFrom(<http://example.org/garden#inside>")


@pytest.mark.parametrize(
    ("name", "file"), [("garden", "out.robot.tsv"), ("obo", "out.robot.tsv"), ("obo", "out.obo")]
)
def test_the_formats_say_the_same(read, name, file):
    own = {axiom for axiom in bare(read[name, file]) if "causes" not in axiom}
    assert own == {axiom for axiom in bare(read[name, "out.owl"]) if "causes" not in axiom}


def test_obo_becomes_the_owl_that_robot_makes_of_it(read):
    original, found = read["obo", "original"], read["obo", "out.owl"]
    assert bare(original) < bare(found) and len(axioms(found, "ObjectPropertyChain")) == 2
    for words in (["hasSynonymType", "organs"], ["BTO:0000001", "plant organ"], ["SubAnnotationPropertyOf"]):
        assert axioms(original, *words) == axioms(found, *words) != set()


@pytest.mark.parametrize("file", ["out.obo", "temporary.obo", "out.owl", "out.robot.tsv"])
def test_a_passage_arrives_word_for_word(read, file):
    assert axioms(
        read["obo", file], "SubClassOf", QUOTE.replace("\\", "\\\\").replace('"', '\\"'), "book.txt"
    )


def test_temporary_iris_stay_out_of_obos_namespace(read):
    assert axioms(read["obo", "temporary.obo"], "SubClassOf", "<urn:kg:temporary:bract>")


def test_imports_become_one_ontology_under_the_importers_name(read):
    found = read["imports", "out.owl"]
    assert found["name"] == {"http://example.org/garden"}
    assert read["imports", "original"]["axiom"] < found["axiom"]


def test_lucene_reads_the_synonyms_and_would_refuse_a_symbol(read):
    for name in ("solr", "garden"):
        assert not read[name, "out.txt"]["error"] and int(*read[name, "out.txt"]["words"]) > 2
    assert read["solr", "symbol.txt"]["error"]


def test_public_ontologies_gain_no_violation(data, tmp_path_factory):
    def maker(file, parent, names):
        def make(workspace, folder, data):
            # ROBOT would fetch an import.
            text = re.sub(r"(?m)^import: .*\n", "", (data / "ontologies" / file).read_text())
            (source := folder / file).write_text(text)
            workspace.load(source)
            for triple in [("novelty", "is_a"), ("bit", "part_of"), ("alias", "synonym")]:
                workspace.judge(*triple, parent, 2)
            return exports(workspace, source, names)

        return make

    makers = {
        "pizza": maker("pizza.owl", "pizza", ["out.owl", "out.robot.tsv"]),
        "pd": maker("pd.ttl", "age", ["out.ttl", "out.robot.tsv"]),
        "fao": maker("fao.obo", "mycelium", ["out.owl", "out.obo"]),
    }
    read = opened(makers, tmp_path_factory, data)
    assert_no_new_faults(read)
    for (name, file), found in read.items():
        assert bare(read[name, "original"]) <= bare(found)
        assert file == "original" or axioms(found, "ovelty")
