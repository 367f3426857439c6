import bz2
import gzip
import json
import lzma
import sys
from io import BytesIO

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from kg.errors import InputError
from kg.export.cells import spreadsheet_safe
from kg.loaders import confinement
from kg.loaders.inputs import Input, zstd
from kg.loaders.judgments import read_judgments
from kg.loaders.kinds import chosen_kind
from kg.loaders.seeds import read_seeds
from kg.loaders.tables import TRIPLE_COLUMNS, read_table
from kg.loaders.triples import PARTS, read_triples

ROWS = [("café", "is_a", "shop"), ("hot dog", "is_a", "food"), ("wheel", "part_of", "car")]
FRAME = pl.DataFrame(ROWS, schema=PARTS, orient="row")
CSV = FRAME.write_csv()
BODY = CSV.partition("\n")[2]


def workbook(**sheets):
    buffer = BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return buffer.getvalue()


def parquet(frame):
    buffer = BytesIO()
    frame.write_parquet(buffer)
    return buffer.getvalue()


def reordered(*columns):
    return FRAME.select(columns).write_csv(include_header=False)


SAME = {
    "plain.csv": CSV,
    "semicolons.csv": CSV.replace(",", ";"),
    "tabs.txt": CSV.replace(",", "\t"),
    "pipes": CSV.replace(",", "|"),
    "markdown.txt": "| subject | relation | object |\n|---|:-:|---|\n"
    + "".join(f"| {' | '.join(row)} |\n" for row in ROWS),
    "spaced.csv": CSV.replace(",", " , "),
    "quoted.csv": FRAME.write_csv(quote_style="always"),
    "windows.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "old-mac.csv": CSV.replace("\n", "\r"),
    "bom.csv": CSV.encode("utf-8-sig"),
    "unicode-text.txt": CSV.replace(",", "\t").encode("utf-16"),
    "title.csv": "sep=,\nOur triples, March,,\n,,\n" + CSV,
    "empty-rows.csv": CSV.replace("\n", "\n,,\n\n"),
    "comment-and-footer.csv": CSV.replace("wheel", "# vehicles\nwheel") + "\nChecked in March\n",
    "joined.csv": CSV.replace("wheel", "subject,relation,object\nwheel"),
    "head-tail.csv": "Head,Relation,Tail\n" + BODY,
    "source-target.csv": "SOURCE,predicate,target_label\n" + BODY,
    "own-words.csv": "thing,relation,other thing\n" + BODY,
    "child-parent.csv": "child,relation,parent\n" + BODY,
    "extra.csv": FRAME.with_row_index().with_columns(source=pl.lit("a, b"))[:, ::-1].write_csv(),
    "no-header.csv": BODY,
    "no-header-title.csv": "Our triples\n" + BODY,
    "no-header-scores.csv": FRAME.with_row_index().with_columns(p=0.5).write_csv(include_header=False),
    "relation-first.csv": reordered("relation", "subject", "object"),
    "relation-last.csv": reordered("subject", "object", "relation"),
    "aliases.csv": "s,p,o\nshop,skos:narrower,café\nhot dog,IsA,food\ncar,has part,wheel\n",
    "capitals.csv": CSV.upper(),
    "records.json": json.dumps(FRAME.to_dicts(), indent=2),
    "wrapped.json": json.dumps({"name": "ours", "triples": FRAME.to_dicts()}),
    "arrays.json": json.dumps(ROWS),
    "array.jsonl": json.dumps(FRAME.to_dicts(), indent=2),
    "lines.json": FRAME.write_ndjson(),
    "frame.bin": parquet(FRAME.with_columns(tags=pl.lit([1]))),
    "book.xlsx": workbook(about=[["Read me"]], data=[["Our triples"], [], PARTS, *ROWS]),
    "two-sheets.xlsx": workbook(a=[PARTS, *ROWS[:2]], b=[PARTS, ROWS[2]]),
    "no-header.xlsx": workbook(data=ROWS),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "packed.csv.zst": zstd.compress(CSV.encode()),
    "packed.csv.bz2": bz2.compress(CSV.encode()),
    "packed": lzma.compress(CSV.encode()),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Input(tmp_path / name)

    return save


@pytest.mark.parametrize("name", SAME)
def test_a_table_gives_the_same_triples_however_it_was_saved(saved, name):
    file = saved(SAME[name], name)
    assert chosen_kind(file, None, None) == "triples"
    assert read_triples(file).rows.select(PARTS).rows() == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CSV + "dog,is_a\n", "line 5: the row has no object"),
        (CSV + ",is_a,dog\n", "line 5: the row has no subject"),
        (CSV.replace("hot dog,is_a,food", "hot dog"), "line 3: the row has no relation and no object"),
        (CSV + "salt, coarse,is_a,food\n", "line 5: the row has more than the table's 3 columns"),
        (BODY + "salt, coarse,is_a,food\n", "line 4: the row has more than"),
        (CSV + BODY * 100 + "a,b,c,,,,d\n", "line 305: the row has more than"),
        (CSV + '"dog,is_a,pet\ncat,is_a,pet\n', "line 5: a quotation mark is not closed"),
        (CSV + '"dog,is_a,pet\nnail 5",is_a,pin\n', "line 5: a quotation mark opens a cell"),
        (CSV + '"two\nlines",is_a,x\ndog,,pet\n', "line 7: the row has no relation"),
        (CSV + "x" * 3000 + ",is_a,y\n", "line 5: a term is longer than"),
        ("name,age,city\nAnn,31,Oslo\nBo,45,Rome\n", "starts with 'age' holds no words"),
        ("source,target,weight\ndog,pet,1\n", "columns 'source' and 'target', but none for the relation"),
        ("relation,object,score\nis_a,pet,2\n", "column 'object', but none for the subject"),
        ("subject,object\ndog,pet\n", "columns 'subject' and 'object', but none for the relation"),
        ('<?xml version="1.0"?>\n<a b="1,2">"x,y,z</a>', "XML or HTML, not a table"),
        ("dog,pet\ncat,pet\n", "needs three columns"),
        ("subject,relation,object\n", "has no rows"),
        ("a1,dog,is_a,pet\na2,cat,is_a,pet\n", "which columns"),
        ('[{"s": "a", "p": "b", "o": "c"},\n{"s": "a" "p"}]', "line 2: this is not valid JSON"),
        ('[{"s": "a", "p": "b", "o": "c"}, {"s": "a", "p": "b"}]', "record 2: the row has no object"),
        ('[["' + '",[' * 100_000, "JSON"),
        (workbook(a=[PARTS, *ROWS], b=[[], PARTS, ["x", "is_a"]]), "sheet 'b', row 3: the row has no object"),
        (workbook(a=ROWS)[:-50], "damaged"),
        (workbook(a=[*ROWS, *[[]] * 9000, [None] * 16000 + ["x"]]), "column WQK and row 9004"),
        (parquet(FRAME)[:-20], "cannot be read"),
        (gzip.compress(CSV.encode())[:-12], "damaged"),
        (zstd.compress(CSV.encode())[:-5], "damaged"),
    ],
    ids=lambda value: value if len(value) < 60 and isinstance(value, str) else "",
)
def test_a_broken_table_is_refused_with_its_place_and_cause(saved, content, message):
    with pytest.raises(InputError, match=rf"table\.csv.*{message}"):
        read_triples(saved(content))


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (BODY, "no header, so line 1 is a triple: café | is_a | shop"),
        ("Title\n" + CSV, "rows skipped above the header: 1"),
        (CSV + "Total\n", "comment and footer rows skipped: 1, from line 5"),
        ("from,type,to\n" + BODY, "columns: 'from' as subject, 'type' as relation, 'to' as object"),
        (
            CSV + "dog,hypernym,pet\n",
            "'hypernym' is read as in WordNet: the object is the subject's hypernym",
        ),
        (CSV + "dog,lives in,kennel\n", "relations kept by name: lives in"),
    ],
)
def test_every_guess_is_told(saved, content, note):
    assert read_triples(saved(content)).notes == [note]


@pytest.mark.parametrize(
    "header",
    [
        "Begriff,Beziehung,Ziel",
        "planta,ligação,grupo",
        "Plant,Type,Category",
        "Thing,Connected to,Other thing",
        "col1,col2,col3",
        "0,1,2",
        "left term,is_a,right term",
        "gene,links,disease",
    ],
)
def test_an_unknown_header_never_becomes_a_triple(saved, header):
    with pytest.raises(InputError, match=r"line 1: .* may be a header.*subject, relation and object"):
        read_triples(saved(f"{header}\n{BODY}{header}\n{BODY}"))


@pytest.mark.parametrize(
    "row",
    [
        "Alice,works at,Acme",
        "ana,WORKS_AT,acme",
        "cow,eats,grass",
        "ana,ex:job,cook",
        "ana,drove,car",
        "x,is_a,y",
        "Dill,is_a,Herb",
    ],
)
def test_a_first_row_that_reads_as_a_statement_is_one(saved, row):
    assert read_triples(saved(f"{row}\n{BODY}")).rows.select(PARTS).rows() == [tuple(row.split(",")), *ROWS]


@pytest.mark.parametrize(
    "content",
    [
        "Level 1,Level 2,Level 3\ntool,hand tool,rake\ntool,hand tool,hoe\ntool,mower,\n",
        "L1;L2;L3;Notes\ntool;;;\n;hand tool;;small\n;;rake;\n;;hoe;\n;mower;;\n",
        "Our tools\nSub-sub-category,Subcategory,Category\nrake,hand tool,tool\nhoe,,\nmower,,tool\n",
        workbook(
            a=[
                ["level_0", "level_1", "level_2"],
                ["tool", "hand tool", "rake"],
                [None, None, "hoe"],
                [None, "mower"],
            ]
        ),
    ],
    ids=["paths", "outline", "reversed", "merged cells"],
)
def test_a_column_for_each_level_gives_a_hierarchy(saved, content):
    file = saved(content)
    assert chosen_kind(Input(file.path, in_folder=True), None, None) == "triples"
    links = [("hand tool", "tool"), ("rake", "hand tool"), ("hoe", "hand tool"), ("mower", "tool")]
    assert read_triples(file).rows.select(PARTS).rows() == [
        (child, "is_a", parent) for child, parent in links
    ]


def test_ranks_are_levels_and_an_epithet_gets_its_genus(saved):
    rows = read_triples(saved("Family,Genus,Species\nLamiaceae,Thymus,vulgaris\n")).rows.select(PARTS).rows()
    assert rows == [("Thymus", "is_a", "Lamiaceae"), ("Thymus vulgaris", "is_a", "Thymus")]


def test_dates_and_truth_values_in_place_of_terms_are_named(cases, saved):
    with pytest.raises(InputError, match=r"!A2 \(2024-09-02\), \w+!A4 \(true\)\. Format"):
        read_triples(Input(cases / "tables/excel-dates/genes.xlsx"))
    with pytest.raises(InputError, match=r"in a!D2 \(false\)\."):
        read_triples(saved(workbook(a=[[None, "a", "binds", "false"], [None, "b", "binds", False]])))
    with pytest.raises(InputError, match=r"in a!A2 \(true\)\."):
        read_seeds(saved(workbook(a=[["rake"], [True]])))
    assert "'2-Sep' at line 5" in read_triples(saved(CSV + "2-Sep,is_a,gene\n")).notes[0]


def test_a_relation_may_have_values_for_objects(saved):
    table = read_triples(saved(workbook(a=[PARTS, ("true", "is_a", "word"), ("dill", "edible", True)])))
    assert table.rows.select(PARTS).rows() == [("true", "is_a", "word"), ("dill", "edible", "true")]
    assert "a!C3 (true)" in table.notes[0]


def test_a_far_cell_is_refused_before_it_takes_memory(saved):
    with pytest.raises(InputError, match="column ALM and row 40004"):
        read_triples(saved(workbook(a=[*ROWS, *[[]] * 40_000, [None] * 1000 + ["x"]])))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on memory")
def test_a_long_text_in_every_cell_is_refused_and_the_next_workbook_is_read(saved, monkeypatch):
    monkeypatch.setattr(confinement, "BASE_MEMORY", 64 << 20)
    with pytest.raises(InputError, match=r"takes more than .* MB of memory"):
        read_triples(saved(workbook(a=[["x" * 32_000] * 3] * 5000)))
    assert read_triples(saved(workbook(a=ROWS))).rows.select(PARTS).rows() == ROWS


@pytest.mark.parametrize("blank", ["n/a", "N/A", "#N/A", "NA", "-", "?", "not sure"])
def test_no_answer_in_other_words_is_a_blank(saved, blank):
    sheet = f"subject,relation,object,judgment\ndill,is_a,herb,yes\nrake,is_a,herb,{blank}\n"
    assert read_judgments(saved(sheet)).select("subject", "value").rows() == [("dill", 2)]


def test_a_term_is_not_taken_for_the_header_of_documents(saved):
    assert chosen_kind(saved("skin,covers,body\nbark,covers,tree\n"), None, None) == "triples"


def test_two_headers_can_imply_the_relation(saved):
    assert read_triples(saved("Whole,Part\ncar,wheel\n")).rows.select(PARTS).rows() == [
        ("wheel", "part_of", "car")
    ]


def test_a_stray_quote_in_tsv_is_a_character(saved):
    table = read_triples(saved('"big" dog\tis_a\tdog\n5" nail\tis_a\tnail\n'))
    assert table.rows["subject"].to_list() == ['"big" dog', '5" nail']


def test_acronyms_stay_unless_everything_is_in_capitals(saved):
    assert read_triples(saved("DNA,is_a,NA\n")).rows.select(PARTS).rows() == [("DNA", "is_a", "NA")]
    assert read_triples(saved("DOG,IS_A,PET\n")).rows.select(PARTS).rows() == [("dog", "is_a", "pet")]
    assert read_triples(saved("DOG,is_a,ANIMAL\n")).rows.select(PARTS).rows() == [("dog", "is_a", "animal")]


def test_numbers_and_null_words_are_terms(saved):
    rows = [("007", "is_a", "null"), ("7", "is_a", "N/A")]
    assert (
        read_triples(saved(workbook(a=[PARTS, rows[0], (7, "is_a", "N/A")]))).rows.select(PARTS).rows()
        == rows
    )


def test_a_character_across_the_end_of_the_preview_does_not_change_the_encoding(saved):
    for padding in ("", "x"):
        file = saved(f"sujeito,relação,objeto\n{padding}" + f"{'é' * 900},is_a,b\n" * 50)
        assert read_triples(file).rows.height == 50


terms = st.text("ab=+-@'\",;|\t é", min_size=1, max_size=6).filter(lambda text: text == text.strip())


@given(st.lists(st.tuples(terms, st.just("is_a"), terms), min_size=1, max_size=5), st.sampled_from(",\t"))
def test_printed_rows_read_back_the_same(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("printed") / "rows.csv"
    spreadsheet_safe(pl.DataFrame(rows, schema=PARTS, orient="row")).write_csv(path, separator=separator)
    assert read_triples(Input(path)).rows.select(PARTS).rows() == rows


def test_read_table_keeps_other_columns_and_fills_absent_ones(saved):
    file = saved("Head,Rel,Tail,Checked By\ndog,is_a,pet,Ann\n")
    rows = read_table(file.path, {**TRIPLE_COLUMNS, "rank": ["rank"]}, PARTS).rows
    assert rows.select("line", "subject", "checked by", "rank").rows() == [(2, "dog", "Ann", None)]


@pytest.mark.parametrize(
    ("name", "content", "seeds"),
    [
        ("s.txt", "# tools\nrake\n\n salt, coarse \nlabel\nrake\n", ["rake", "salt, coarse", "label"]),
        ("s.txt", "Term\nrake\n", ["rake"]),
        ("s.txt", "RAKE\nBARROW\n", ["rake", "barrow"]),
        ("s.txt", "DNA\nRNA\n", ["DNA", "RNA"]),
        ("s.csv", "Our seeds\nid;label\n1;rake\n", ["rake"]),
        ("s.csv", "rake,3\nhoe,4\n", ["rake", "hoe"]),
        ("s.json", '["rake", "hoe"]', ["rake", "hoe"]),
        ("s.xlsx", workbook(a=[[], [None, "seed"], [None, "rake"]]), ["rake"]),
    ],
    ids=lambda value: "",
)
def test_seed_lists(saved, name, content, seeds):
    assert read_seeds(saved(content, name)).rows["text"].to_list() == seeds


def test_negated_rows_give_no_triple(cases):
    edges, mappings = (
        read_triples(Input(cases / "tables/negated-rows" / name)) for name in ("edges.tsv", "m.sssom.tsv")
    )
    assert edges.rows["subject"].to_list() == ["frost", "dill", "wheel"]
    assert mappings.rows.select(PARTS).rows() == [
        ("courgette", "synonym", "zucchini"),
        ("dill", "is_a", "herb"),
    ]
    assert all("negated rows, which give no triple: 1" in table.notes for table in (edges, mappings))


def test_a_mapping_to_nothing_gives_no_triple(saved):
    table = read_triples(
        saved(
            "subject_id,subject_label,predicate_id,object_id,object_label\n"
            "A:1,yam,skos:exactMatch,sssom:NoTermFound,\nA:2,okra,skos:noMatch,B:2,gumbo\n"
            "A:3,dill,skos:broadMatch,B:3,herb\n"
        )
    )
    assert table.rows.select(PARTS).rows() == [("dill", "is_a", "herb")]
    assert "rows with no match, which give no triple: 2" in table.notes


def test_labels_are_taken_before_ids(saved):
    header = "subject,subject_label,relation,predicate,object,object_label\n"
    table = read_triples(saved(header + "A:1,dill,RO:0002606,biolink:treats,A:2,colic\n"))
    assert table.rows.select(PARTS).rows() == [("dill", "biolink:treats", "colic")]
    assert read_triples(saved("s,p,o\nbarrow,BFO:0000051,wheel\n")).rows["subject"].item() == "wheel"


def test_a_row_may_name_its_documents(saved):
    table = read_triples(saved("s,p,o,Doc ID\na,r,b,one.pdf\na,r,b,\"['c1', 'c2']\"\nc,r,d,\n"))
    assert table.rows["documents"].to_list() == [["one.pdf"], ["c1", "c2"], None]
    assert table.rows["subject_key"].n_unique() == 3
