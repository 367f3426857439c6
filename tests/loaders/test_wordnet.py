import shutil

import pytest

from kg.errors import InputError
from kg.loaders.wordnet import read_senses, relations_of
from tests.treebank import clause, load_parsed

# Each synset's words, pointers and gloss. A word's senses are in this order.
SYNSETS = {
    "thing": ("thing", "", "anything"),
    "factory": ("plant factory", "@:thing", "a building for manufacture"),
    "flora": ("plant flora", "@:organism #p:garden", "a living being that grows in soil"),
    "organism": ("organism", "@:thing", "a living thing"),
    "fungus": ("fungus", "@:organism", "an organism with spores"),
    "herb": ("herb", "@:flora", "a soft plant"),
    "root": ("root", "@:thing #p:flora", "what is underground"),
    "garden": ("garden", "@:thing", "a plot of ground"),
}
TERMS = ["plants", "factories", "flora", "organisms", "fungi", "herbs", "roots", "gardens", "zebras"]
PREFIXES = "@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"


@pytest.fixture
def wordnet(tmp_path):
    """A miniature WordNet, in Princeton's format."""
    folder = tmp_path / "corpora" / "wordnet"
    folder.mkdir(parents=True)
    for pos in ("noun", "verb", "adj", "adv"):
        for name in (f"data.{pos}", f"index.{pos}", f"{pos}.exc"):
            (folder / name).touch()
    (folder / "lexnames").write_text("00 noun.Tops 1\n")
    offsets = {name: f"{200 * place:08d}" for place, name in enumerate(SYNSETS)}
    data, index = [], {}
    for name, (words, pointers, gloss) in SYNSETS.items():
        lemmas = [f"{word} 0" for word in words.split()]
        links = [f"{kind} {offsets[to]} n 0000" for kind, to in (p.split(":") for p in pointers.split())]
        fields = [
            offsets[name],
            "00 n",
            f"{len(lemmas):02x}",
            *lemmas,
            f"{len(links):03d}",
            *links,
            "|",
            gloss,
        ]
        data.append(" ".join(fields).ljust(199) + "\n")
        for word in words.split():
            index.setdefault(word, []).append(offsets[name])
    (folder / "data.noun").write_bytes("".join(data).encode())
    (folder / "index.noun").write_text(
        "".join(f"{w} n {len(o)} 0 {len(o)} 0 {' '.join(o)}\n" for w, o in index.items())
    )
    return folder


def load_plants(workspace, statement):
    load_parsed(workspace, *(clause("people", verb, term) for verb in ("see", "draw") for term in TERMS))
    (path := workspace.path.with_name("plants.ttl")).write_text(PREFIXES + statement)
    workspace.load(path)
    workspace.thesaurus("second", encoder="none")


def stored_relations(workspace):
    return dict(workspace.store.snapshot().read("related").filter(seed="plant")["term", "relation"].rows())


def test_related_terms_are_typed_in_the_sense_that_fits_the_ontology(workspace, wordnet):
    load_plants(workspace, ":Plant rdfs:subClassOf :LivingOrganism .")
    workspace.load(wordnet, kind="wordnet")
    assert stored_relations(workspace) == {
        "flora": "synonym",
        "organisms": "broader",
        "herbs": "narrower",
        "roots": "part",
        "gardens": "whole",
        "fungi": "sibling",
        "factories": None,
        "zebras": None,
    }
    live = workspace.related("plant", method="second")
    assert dict(live["term", "relation"].rows()) == stored_relations(workspace)


@pytest.mark.parametrize(
    ("statement", "synonym"),
    [
        (":Plant rdfs:subClassOf :Asset .", "factories"),
        (":Herb rdfs:subClassOf :Plant .", "flora"),
        (':Plant a rdfs:Class ; rdfs:comment "It grows in soil." .', "flora"),
    ],
    ids=["no evidence: the first sense", "a child", "the definition"],
)
def test_what_chooses_the_sense(workspace, wordnet, statement, synonym):
    workspace.load(wordnet, kind="wordnet")
    load_plants(workspace, statement)
    assert [term for term, kind in stored_relations(workspace).items() if kind == "synonym"] == [synonym]


def test_unloading_wordnet_takes_its_types_and_triples_away(workspace, wordnet):
    load_plants(workspace, ":Plant a rdfs:Class .")
    workspace.load(wordnet, kind="wordnet", relations=True)
    assert ("herb", "is_a", "flora") in workspace.triples()["subject", "relation", "object"].rows()
    workspace.unload("wordnet")
    assert workspace.triples().is_empty()
    assert workspace.store.snapshot().read("senses").is_empty()
    assert set(stored_relations(workspace).values()) == {None}


def test_a_word_gives_triples_only_in_its_first_sense(wordnet):
    triples = set(relations_of(read_senses(wordnet)).rows())
    assert {
        ("plant", "is_a", "thing"),
        ("factory", "synonym", "plant"),
        ("root", "part_of", "flora"),
    } <= triples
    assert ("plant", "is_a", "organism") not in triples


def test_wordnet_is_found_in_a_data_folder_a_zip_or_nltks_path(wordnet, tmp_path, monkeypatch):
    expected = read_senses(wordnet)
    archive = shutil.make_archive(tmp_path / "zipped" / "wordnet", "zip", wordnet.parent, "wordnet")
    monkeypatch.setattr("nltk.data.path", [str(tmp_path)])
    for place in (tmp_path, tmp_path / archive, None):
        assert read_senses(place).equals(expected)


def test_a_missing_or_damaged_wordnet_is_named(wordnet, tmp_path):
    with pytest.raises(InputError, match=r"nltk\.downloader"):
        read_senses(tmp_path / "nothing")
    (wordnet / "data.noun").write_bytes((wordnet / "data.noun").read_bytes()[:430])
    with pytest.raises(InputError, match="Cannot read WordNet"):
        read_senses(wordnet)


def test_princetons_wordnet_is_read_whole(data):
    senses = read_senses(data / "nltk_data")
    assert senses["synset"].n_unique() == 82_115
    assert senses.filter(word="dog", sense=1)["broader"].item().to_list() == [
        "canine.n.02",
        "domestic_animal.n.01",
    ]
