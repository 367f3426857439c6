def test_symbols_stay_two_terms_under_one_name(remote, tool, tmp_path):
    (tmp_path / "t.csv").write_text("subject,relation,object\nMg,is_a,element\nmg,is_a,unit\n")
    remote.load(tmp_path / "t.csv")
    remote.judge("Mg", "is_a", "element", 2)
    found = tool("MATCH (s:Term {name: 'mg'})-[t:TRIPLE]->() RETURN s.text, t.judgment ORDER BY s.id")
    assert found == [["Mg", 2], ["mg", None]]
    remote.close()
    assert remote.state.view().read("terms")["name"].to_list() == ["Mg", "element", "mg", "unit"]
    assert remote.triples()["subject", "judgment"].rows() == [("Mg", 2), ("mg", None)]
