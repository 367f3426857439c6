def test_a_large_folder_is_summed_up_and_every_file_is_in_the_json(run, tmp_path):
    (tmp_path / "docs").mkdir()
    for number in range(40):
        (tmp_path / "docs" / f"{number}.txt").write_text("Dill is a herb.")
    (tmp_path / "docs" / "photo.png").write_bytes(bytes(range(256)))
    (tmp_path / "docs" / "pairs.csv").write_text("dill,hypernym,herb")
    done = run("load", "docs")
    assert [" ".join(line.split()) for line in done.stdout.splitlines()[2:]] == [
        "docs/ (40 files) corpus text loaded 40 documents, 160 words",
        "docs/pairs.csv triples csv loaded 1 row",
        "docs/photo.png skipped",
    ]
    assert "docs/photo.png was skipped" in done.stderr
    assert "read as in WordNet" in done.stderr
    assert "Next: `kg validate`" in run("status").stdout
    assert len(run("status", "--format", "json").rows()) == 41
    assert len(run("unload", "docs", "--format", "json").rows()) == 41


def test_status_of_nothing_names_the_first_step_and_creates_nothing(run, tmp_path):
    assert "kg load" in run("status").stdout
    assert not list(tmp_path.iterdir())


def test_printed_triples_load_back_as_the_same_edges(run, workspace, tmp_path):
    (tmp_path / "t.csv").write_text("subject,relation,object\n=1+1,is_a,-itis\nDNA,@ home,cell\n")
    workspace.load(tmp_path / "t.csv")
    workspace.judge("=1+1", "is_a", "-itis", 2, rater="first")
    (tmp_path / "out.csv").write_text(run("triples", "--format", "csv").stdout)
    workspace.load(tmp_path / "out.csv")
    assert workspace.triples()["sources"].to_list() == [["out.csv", "t.csv"]] * 2


def test_load_needs_a_path(run):
    assert "PATH" in run("load", status=2).stderr
