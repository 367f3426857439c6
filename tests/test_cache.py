import numpy as np
import polars as pl
from scipy import sparse

from kg.cache import Cache

PARTS = {
    "numbers": np.arange(6, dtype=np.int16).reshape(2, 3).T,
    "none": np.zeros((0, 4)),
    "matrix": sparse.csr_array(np.eye(3, dtype=np.float32)),
    "frame": pl.DataFrame({"a": ["x", None]}),
}


def assert_whole(parts):
    assert parts["numbers"].tolist() == PARTS["numbers"].tolist() and parts["none"].shape == (0, 4)
    assert parts["matrix"].toarray().tolist() == np.eye(3).tolist()
    assert parts["frame"].equals(PARTS["frame"])


def test_an_entry_is_built_once(tmp_path):
    Cache(tmp_path).get("entry", lambda: PARTS)
    assert_whole(Cache(tmp_path).get("entry", lambda: 1 / 0))


def test_a_damaged_entry_is_built_again(tmp_path):
    Cache(tmp_path).keep("entry", PARTS)
    content = (tmp_path / "entry").read_bytes()
    for damaged in (b"", content[:-1], b"\xff" + content[1:]):
        (tmp_path / "entry").unlink()
        (tmp_path / "entry").write_bytes(damaged)
        assert Cache(tmp_path).find("entry") is None
        assert_whole(Cache(tmp_path).get("entry", lambda: PARTS))


def test_a_new_key_evicts_the_others_at_every_level(tmp_path):
    def cache(outer, inner):
        return Cache(tmp_path).keyed("text", outer).keyed("model", inner)

    for keys in ("aa", "ab", "bb"):
        cache(*keys).keep("entry", PARTS)
        assert [each for each in ("aa", "ab", "bb") if "entry" in cache(*each)] == [keys]


def test_without_a_folder_entries_are_still_given(tmp_path):
    (tmp_path / "file").write_text("in the way")
    for folder in (None, tmp_path / "file"):
        assert_whole(Cache(folder).keyed("a", "b").get("entry", lambda: PARTS))


def test_appended_rows_add_up(tmp_path):
    assert Cache(tmp_path).rows() is None
    for number in (1, 2):
        Cache(tmp_path).append(pl.DataFrame({"n": [number]}))
    assert sorted(Cache(tmp_path).rows()["n"]) == [1, 2]
