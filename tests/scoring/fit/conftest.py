import polars as pl
import pytest

PREFIXES = """\
@prefix : <http://example.org/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""

# label | relation | parent | definition
PLANTS = """\
plant structure | | | An anatomical structure that is or was part of a plant.
plant organ | is_a | plant structure | A plant structure that is a functional unit made of several tissues.
plant cell | is_a | plant structure | A plant structure that is a single cell with a wall.
plant tissue | is_a | plant structure | A plant structure that consists of similar cells.
leaf | is_a | plant organ | A plant organ that grows from a stem and carries out photosynthesis.
root | is_a | plant organ | A plant organ that anchors the plant and takes up water.
stem | is_a | plant organ | A plant organ that bears leaves and buds.
simple leaf | is_a | leaf | A leaf whose blade is not divided.
compound leaf | is_a | leaf | A leaf whose blade is divided into leaflets.
cotyledon | is_a | leaf | A leaf that is formed in the embryo.
bract | is_a | leaf | A leaf that stands below a flower.
taproot | is_a | root | A root that grows straight down from the radicle.
lateral root | is_a | root | A root that branches from another root.
aerial root | is_a | root | A root that grows above the ground.
prop root | is_a | root | A root that holds up a trunk.
rhizome | is_a | stem | A stem that grows sideways under the ground.
stolon | is_a | stem | A stem that runs along the ground.
guard cell | is_a | plant cell | A plant cell that opens and closes a stoma.
sieve cell | is_a | plant cell | A plant cell that conducts sugars.
egg cell | is_a | plant cell | A plant cell that is a female gamete.
xylem | is_a | plant tissue | A plant tissue that conducts water.
phloem | is_a | plant tissue | A plant tissue that conducts sugars.
epidermis | is_a | plant tissue | A plant tissue that covers an organ.
leaf epidermis | is_a | epidermis | An epidermis that is part of a leaf.
leaf epidermis | part_of | leaf | An epidermis that is part of a leaf.
root epidermis | is_a | epidermis | An epidermis that is part of a root.
root epidermis | part_of | root | An epidermis that is part of a root.
stem epidermis | is_a | epidermis | An epidermis that is part of a stem.
stem epidermis | part_of | stem | An epidermis that is part of a stem.
"""


def turtle(lines, link="rdfs:subClassOf"):
    """An ontology from lines like those of `PLANTS`."""
    out = [PREFIXES]
    for line in lines.strip().splitlines():
        label, relation, parent, definition = [*(part.strip() for part in line.split("|")), ""][:4]
        for name in filter(None, (label, parent)):
            out.append(f':{name.replace(" ", "_")} a owl:Class ; rdfs:label "{name}"@en .')
        child, above = (":" + name.replace(" ", "_") for name in (label, parent))
        if definition:
            out.append(f'{child} skos:definition "{definition}"@en .')
        if relation == "is_a":
            out.append(f"{child} {link} {above} .")
        elif relation:
            whole = f"owl:onProperty :{relation} ; owl:someValuesFrom {above}"
            out.append(f"{child} rdfs:subClassOf [ a owl:Restriction ; {whole} ] .")
    return "\n".join(out)


@pytest.fixture
def plants():
    return PLANTS


@pytest.fixture
def audit(workspace, tmp_path):
    """Load an ontology from such lines and validate it. Returns each triple's row, by its three parts."""

    def audited(lines, measure="fit", more="", **options):
        (tmp_path / "ontology.ttl").write_text(turtle(lines, **options) + more)
        workspace.load(tmp_path / "ontology.ttl")
        workspace.validate(measure)
        rows = workspace.triples().with_columns(
            key=pl.concat_str("subject", "relation", "object", separator=" ")
        )
        return {row["key"]: row for row in rows.to_dicts()}

    return audited
