import json
import shutil
from itertools import permutations

import networkx as nx
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.errors import InputError
from kg.loaders.graphs.edges import between_entities
from tests.loaders.graphs.conftest import edges

DILL = [("dill", "is_a", "herb")]


def graphml(network):
    return "\n".join(nx.generate_graphml(network))


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def node(id, name):
    return {"id": id, "labels": ["Plant"], "properties": {"name": name}}


def cells(*values):
    return ",".join('"{}"'.format(json.dumps(value).replace('"', '""')) for value in values)


EXPORTS = {
    "admin import": {
        "plants.csv": "plantId:ID(Plant),name,height:int,:LABEL\n1,dill,40,Plant\n",
        "kinds.csv": ":ID(Kind),name:string\n1,herb\n",
        "links.csv": ":START_ID(Plant),:END_ID(Kind),:TYPE\n1,1,IS_A\n",
    },
    "admin import, names as ids": {
        "n.csv": "name:ID\ndill\nherb\n",
        "e.csv": ":START_ID,:END_ID,:TYPE\ndill,herb,IS_A\n",
    },
    "browser, nodes and relationships": {
        "node-export.csv": "~id,~labels,name\n4:a:0,Plant,dill\n4:a:1,Plant;Kind,herb\n",
        "relationship-export.csv": "~start_node_id,~end_node_id,~relationship_type\n4:a:0,4:a:1,IS_A\n",
    },
    "browser, graph": {
        "graph-export.csv": "~start_node_id,~start_node_labels,~start_node_property_name,~relationship_type,"
        "~end_node_id,~end_node_labels,~end_node_property_name\n4:a:0,Plant,dill,IS_A,4:a:1,Plant,herb\n"
    },
    "browser, names": {
        "export.csv": '\ufeffa.name,type(r),r.since,b.name\n"""dill""","""IS_A""",1,"""herb"""\n'
    },
    "browser, elements": {
        "export.csv": 'n,r,m\n"(:Plant {height: 4, name: dill})",[:IS_A],(:Plant {name: herb})\n'
    },
    "browser, paths": {
        "export.csv": 'p\n"(:Plant {name: ""herb""})<-[:IS_A {by: me}]-(:Plant {name: ""dill""})"\n'
    },
    "apoc query": {
        "q.csv": "b,r,a\n"
        + cells(node(1, "herb"), {"id": 0, "type": "IS_A", "start": 0, "end": 1}, node(0, "dill"))
    },
    "apoc json": {
        "all.json": lines(
            {"type": "node", **node("0", "dill")},
            {"type": "node", **node("1", "herb")},
            {"type": "relationship", "id": "0", "label": "IS_A", "start": {"id": "0"}, "end": {"id": "1"}},
        )
    },
    "gephi": {
        "nodes.csv": "Id;Label\nn1;dill\nn2;herb\n",
        "edges.csv": "Source;Target;Type;Label\nn1;n2;Directed;is a\n",
    },
    "numbered": {"nodes.csv": "id,name\n1,dill\n2,herb\n", "edges.csv": "source,target,type\n1,2,IS_A\n"},
    "kgx lines": {
        "nodes.jsonl": lines({"id": "A:1", "name": "dill", "category": ["x"]}, {"id": "A:2", "name": "herb"}),
        "edges.jsonl": lines({"subject": "A:1", "predicate": "biolink:subclass_of", "object": "A:2"}),
    },
    "graphml by id": {"g.graphml": graphml(nx.DiGraph([("dill", "herb", {"relation": "is_a"})]))},
    "graphml of apoc": {
        "g.xml": '<graphml><key id="n" for="node" attr.name="name"/><graph>'
        '<node id="n0"><data key="n">dill</data>'
        '</node><node id="n1"><data key="n">herb</data></node><edge source="n0" target="n1" label="IS_A"/>'
        "</graph></graphml>"
    },
    "node-link": {
        "g.json": json.dumps(
            {
                "nodes": [{"id": 0, "name": "dill"}, {"id": 1, "name": "herb"}],
                "links": [{"source": 0, "target": 1, "type": "is_a"}],
            }
        )
    },
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_edge_by_the_names_of_its_nodes(load, name):
    assert load(EXPORTS[name]) == DILL


def test_apoc_csv(workspace, cases):
    workspace.load(cases / "tables/apoc-csv")
    assert edges(workspace) == DILL


@pytest.mark.parametrize(
    "names", [order for n in ("a.obo", "nodes.tsv") for order in permutations([n, "edges.tsv"])]
)
def test_curies_are_named_by_an_ontology_or_a_node_table_in_either_order(workspace, cases, names):
    first = workspace.load(cases / "tables/kgx-tables" / names[0])
    assert edges(workspace) == []
    assert ("nothing names their ids: 1" in "".join(first["warnings"][0])) == (names[0] == "edges.tsv")
    workspace.load(cases / "tables/kgx-tables" / names[1])
    assert edges(workspace) == [("wheel", "part_of", "barrow")]
    workspace.unload(*set(names) - {"edges.tsv"})
    assert edges(workspace) == []
    assert workspace.state.view().read("terms").is_empty()


def test_an_id_that_spells_a_name_needs_no_table_and_a_value_is_no_id(load):
    assert load(
        {"a.csv": "s,p,o\ndbr:Alan_Shepard,born,1923\n", "b.csv": "s,p,o\nAcme,site,http://acme.example\n"}
    ) == [
        ("acme", "site", "http://acme.example"),
        ("alan shepard", "born", "1923"),
    ]


def test_numbers_mean_what_the_node_table_in_their_own_folder_says(load):
    other = {"nodes.csv": "id,name\n1,rake\n2,tool\n", "edges.csv": EXPORTS["numbered"]["edges.csv"]}
    files = {
        f"{folder}/{n}": c
        for folder, some in (("a", EXPORTS["numbered"]), ("b", other))
        for n, c in some.items()
    }
    assert load(files) == [*DILL, ("rake", "is_a", "tool")]


def test_admin_import_with_headers_in_files_of_their_own(workspace, tmp_path):
    files = {
        "plants-header.csv": ":ID,name,:LABEL\n",
        "plants-part1.csv": "p1,dill,Plant\np2,herb,Plant\n",
        "links_header.csv": ":START_ID,:END_ID,:TYPE\n",
        "links.csv": "p1,p2,IS_A\n",
    }
    (tmp_path / "import").mkdir()
    for name, content in files.items():
        (tmp_path / "import" / name).write_text(content)
    workspace.load(tmp_path / "import")
    assert edges(workspace) == DILL


def test_chunks_in_a_node_table_are_text_and_their_edges_are_no_triples(load, workspace):
    nodes = (
        "~id,~labels,id,text\n0,Plant,Dill,\n1,Kind,Herb,\n2,Document,c1,Dill is a herb.\n"
        "3,Document,c2,Dill grows.\n"
    )
    links = (
        "~start_node_id,~end_node_id,~relationship_type\n0,1,IS_A\n2,0,MENTIONS\n2,1,MENTIONS\n3,0,MENTIONS\n"
    )
    load({"nodes.csv": nodes, "links.csv": links})
    assert edges(workspace, "documents") == [(*DILL[0], ["c1"])]
    assert workspace.counts()["documents"].item() == 2


def test_records_bind_each_triple_to_their_own_text(load, workspace):
    records = lines(
        {"id": "a", "sent": "Dill is a herb.", "triples": [["dill", "is_a", "herb"], ["dill", "is_a"]]},
        {"text": "Dill is tall.", "triples": [{"head": "dill", "relation": "is_a", "tail": '"herb"'}]},
        {
            "source": {"page_content": "Garden rakes rust."},
            "relationships": [{"source": {"id": "Garden_rake"}, "type": "IS_A", "target": {"id": "Tool"}}],
        },
        {"id": "elsewhere", "triples": [["hoe", "is_a", "tool"]]},
    )
    load({"found.jsonl": records})
    found = [
        (subject, documents[0].rpartition("#")[2])
        for subject, _, _, documents in edges(workspace, "documents")
    ]
    assert sorted(found) == [
        ("dill", "a"),
        ("dill", "found:2"),
        ("garden rake", "found:3"),
        ("hoe", "elsewhere"),
    ]
    assert load.report["warnings"][0][0].endswith("a relation or an object: 1")
    assert workspace.status().select("kind", "items", "words").rows() == [("graph", 4, 10)]
    workspace.unload("found.jsonl")
    assert workspace.counts().select("triples", "documents", "words").row(0) == (0, 0, 0)


def test_records_can_still_be_loaded_as_documents_alone(workspace, tmp_path):
    (tmp_path / "a.jsonl").write_text(
        lines({"text": "Dill is a herb.", "triples": [["dill", "is_a", "herb"]]})
    )
    workspace.load(tmp_path / "a.jsonl", kind="corpus")
    assert workspace.counts().select("triples", "documents").row(0) == (0, 1)


def test_a_row_with_a_sentence_is_checked_against_it(load, workspace):
    load(
        {
            "t.csv": "subject,relation,object,sentence\ndill,is_a,herb,Dill is a herb.\n"
            "mint,is_a,herb,Dill is a herb.\n"
        }
    )
    assert workspace.triples()["documents"].n_unique() == workspace.counts()["documents"].item() == 1


def test_a_description_is_the_claim_of_an_edge_with_no_relation(load, workspace):
    edge = {
        "description": 'Dill is a herb"|>"kind<SEP>It is tall.',
        "source_id": "chunk-1<SEP>chunk-2",
        "keywords": "x",
    }
    load({"g.graphml": graphml(nx.Graph([('"DILL"', '"HERBAGE"', edge)]))})
    assert edges(workspace, "claim", "documents") == [
        ("dill", "related_to", "herbage", "Dill is a herb. It is tall.", ["chunk-1", "chunk-2"])
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<graphml><graph>\n<node id='a'></graph>", "line 2: this is not valid XML"),
        ('<!DOCTYPE graphml [<!ENTITY a "b">]><graphml/>', "declares the entity a"),
        ("<graphml>" + "<a>" * 5000, "nests more than"),
        ("<graphml><graph><node id='a'/></graph></graphml>", "no edges"),
        ("<graphml><graph><edge source='n0' target='n1'/></graph></graphml>", "Give the nodes a `name`"),
    ],
)
def test_graphml_that_cannot_be_used_is_refused(load, content, message):
    with pytest.raises(InputError, match=message):
        load({"g.graphml": content})


@pytest.mark.parametrize(
    ("folder", "counts"), [("graphrag", (107, 5)), ("lightrag", (359, 42)), ("text2kgbench", (2813, 305))]
)
def test_real_output_folders_load_as_they_are(workspace, data, tmp_path, folder, counts):
    copy = shutil.copytree(data / "graphs" / folder, tmp_path / folder, copy_function=shutil.copyfile)
    copy.chmod(0o755)
    if folder == "lightrag":
        for name in ("vdb_chunks.json", "kv_store_full_docs.json", "kv_store_llm_response_cache.json"):
            (copy / name).write_text('{"data": [{"content": "This is no chunk."}]}')
    report = workspace.load(copy)
    assert (report.filter(kind="graph")["items"].sum(), workspace.counts()["documents"].item()) == counts
    assert workspace.triples()["documents"].null_count() == 0
    assert set(workspace.load(copy)["result"]) == {"unchanged", *report["result"]} - {"loaded"}


@given(
    st.sets(st.tuples(st.integers(0, 4), st.integers(5, 9)), min_size=1),
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4))),
)
def test_an_edge_has_the_chunks_that_its_ends_share_or_else_those_of_the_rarer_end(links, pairs):
    ids = list(map(str, range(10)))
    nodes = pl.DataFrame({"id": ids, "role": ["entity"] * 5 + ["chunk"] * 5, "name": ids})
    rows = pl.DataFrame([*links, *pairs], ["start", "end"], orient="row").cast(pl.String)
    found = between_entities(rows.with_columns(documents=pl.lit(None, pl.List(pl.String))), nodes)

    def obvious(pair):
        a, b = ({str(chunk) for entity, chunk in links if entity == end} for end in pair)
        return sorted(a & b or min(filter(None, (a, b)), key=len, default=())) or None

    assert found["documents"].to_list() == list(map(obvious, pairs))
