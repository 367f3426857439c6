import json
from datetime import date

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from kg.store.records import frame_from_records


def column(*values):
    return frame_from_records(["x"], [[value] for value in values])["x"]


def test_no_rows_keeps_the_columns():
    assert frame_from_records(["a", "b"], []).shape == (0, 2)


def test_integers_beside_floats_are_floats():
    assert column(1, None, 2.5).to_list() == [1.0, None, 2.5]
    assert column(1, 2).dtype == pl.Int64


def test_nodes_with_different_properties_share_one_struct():
    assert column({"b": 1}, None, {"a": "x"}).to_list() == [{"a": None, "b": 1}, None, {"a": "x", "b": None}]


def test_a_path_is_a_list_of_structs():
    path = [{"name": "dog"}, {"sources": ["a.tsv"]}, {}]
    assert [step["sources"] for step in column(path, []).to_list()[0]] == [None, ["a.tsv"], None]


def test_mixed_values_become_text_and_none_is_lost():
    assert column(1, "a", True, [1], None).to_list() == ["1", "a", "true", "[1]", None]
    assert column([1, "a"]).to_list() == [["1", "a"]]
    assert column(date(2020, 1, 2)).to_list() == ["2020-01-02"]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "*", ""]), inner),
)


@given(st.lists(VALUES, max_size=4))
def test_any_values_give_one_row_each(values):
    frame = frame_from_records(["x"], [[value] for value in values])
    assert len(json.loads(frame.write_json())) == len(values)
    assert frame["x"].is_null().to_list() == [value is None for value in values]
