import pytest

from kg.errors import InputError
from kg.loaders import inputs
from kg.loaders.inputs import Input
from kg.loaders.ontology import original_triples
from kg.loaders.text_encoding import decoded


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", "cp1250"])
def test_text_that_can_mean_one_thing_is_read(encoding):
    assert decoded("A café’s “Müsli”\r\n– 5 €".encode(encoding)) == "A café’s “Müsli”\n– 5 €"


def test_a_stray_byte_leaves_the_rest_as_it_is():
    assert decoded("β-carotene in maçãs".encode() + b"\x92 skin") == "β-carotene in maçãs’ skin"


@pytest.mark.parametrize(
    "content",
    [
        "řepa".encode("cp1250"),
        "Łódź".encode("cp1250"),
        "maçã".encode("cp1252"),
        "собака".encode("cp1251"),
        "動物".encode("shift_jis"),
        "café".encode("mac_roman"),
        "café ".encode() + b"\xff",
    ],
)
def test_any_other_byte_is_refused_with_its_line(tmp_path, monkeypatch, content):
    monkeypatch.setattr(inputs, "BLOCK", 100)
    (tmp_path / "a.txt").write_bytes(b"A line.\n" * 99 + content)
    file = Input(tmp_path / "a.txt")
    for read in (file.text, lambda: list(map(file.decode, file.blocks()))):
        with pytest.raises(InputError, match=r"a\.txt, line 100: it is not valid UTF-8.*Save it as UTF-8"):
            read()


def test_an_original_stored_in_windows_1252_can_still_be_exported():
    (triple,) = original_triples('<a:a> <a:b> "maçã" .'.encode("cp1252"), "turtle", "file:///a.ttl")
    assert triple.object.value == "maçã"
