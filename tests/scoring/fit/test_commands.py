def test_the_recipe_for_continuous_integration(audit, plants, run, tmp_path):
    audit(plants.replace("taproot | is_a | root", "taproot | is_a | plant cell"), measure=None)
    failed = run("--quiet", "validate", "--fail", status=1).stderr
    assert "1 triple is invalid" in failed and "taproot is_a plant cell: probably a kind of “root”" in failed
    explained = run("explain", "taproot", "is_a", "plant cell").stdout
    assert "Proposal: root" in explained and "grows straight down" in explained

    run("judge", "taproot", "is_a", "plant cell", "2")
    (tmp_path / "accepted.csv").write_text(run("judge", "--list", "--format", "csv").stdout)
    run("--workspace", "ci", "load", "ontology.ttl")
    run("--workspace", "ci", "load", "--as", "judgments", "accepted.csv")
    assert "no corpus" not in run("--workspace", "ci", "validate", "--fail").stderr


def test_the_advice_after_a_count_measure_names_the_audit(audit, plants, caplog):
    audit(plants, measure="webp")
    assert "kg validate --measure confidence" in caplog.text and "audit the ontology" in caplog.text
