"""`kg load` of ontologies: the whole command beside rdflib only parsing, then at 500,000 classes.

python -m benchmarks.ontologies [--classes N] [--syntax turtle obo ...]
"""

import argparse
import random
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.harness import Timing, data_folder, kg, print_table, timed

RUNS = 3
PUBLISHED = {"unesco-thesaurus.ttl": "turtle", "so.owl": "xml"}

_IRI = "http://purl.obolibrary.org/obo/"
_PREFIXES = {
    "obo": _IRI,
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
}


def _declared(form: str) -> str:
    return "".join(form.format(*pair) for pair in _PREFIXES.items())


# For each syntax: the start, a class, the restriction that one class in four has, a class's end, the end.
TEMPLATES = {
    "turtle": (
        _declared("@prefix {}: <{}> .\n"),
        'obo:G_{id} a owl:Class ; rdfs:label "{label}"@en ; skos:altLabel "{synonym}"@en ;\n'
        '  obo:IAO_0000115 "{definition}" ; rdfs:subClassOf obo:G_{parent}',
        " ,\n  [ a owl:Restriction ; owl:onProperty obo:BFO_0000050 ; owl:someValuesFrom obo:G_{whole} ]",
        " .\n",
        "",
    ),
    "rdfxml": (
        "<rdf:RDF" + _declared(' xmlns:{}="{}"') + ">\n",
        f'<owl:Class rdf:about="{_IRI}G_{{id}}">\n  <rdfs:label xml:lang="en">{{label}}</rdfs:label>\n'
        '  <skos:altLabel xml:lang="en">{synonym}</skos:altLabel>\n'
        "  <obo:IAO_0000115>{definition}</obo:IAO_0000115>\n"
        f'  <rdfs:subClassOf rdf:resource="{_IRI}G_{{parent}}"/>\n',
        f'  <rdfs:subClassOf><owl:Restriction><owl:onProperty rdf:resource="{_IRI}BFO_0000050"/>'
        f'<owl:someValuesFrom rdf:resource="{_IRI}G_{{whole}}"/></owl:Restriction></rdfs:subClassOf>\n',
        "</owl:Class>\n",
        "</rdf:RDF>\n",
    ),
    "obo": (
        "format-version: 1.2\nontology: g\n\n",
        '[Term]\nid: G:{id}\nname: {label}\nsynonym: "{synonym}" EXACT []\ndef: "{definition}" []\n'
        "is_a: G:{parent}\n",
        "relationship: BFO:0000050 G:{whole}\n",
        "\n",
        "",
    ),
    "functional": (
        _declared("Prefix({}:=<{}>)\n") + f"Ontology(<{_IRI}g.owl>\n",
        'Declaration(Class(obo:G_{id}))\nAnnotationAssertion(rdfs:label obo:G_{id} "{label}"@en)\n'
        'AnnotationAssertion(skos:altLabel obo:G_{id} "{synonym}"@en)\n'
        'AnnotationAssertion(obo:IAO_0000115 obo:G_{id} "{definition}")\n'
        "SubClassOf(obo:G_{id} obo:G_{parent})\n",
        "SubClassOf(obo:G_{id} ObjectSomeValuesFrom(obo:BFO_0000050 obo:G_{whole}))\n",
        "",
        ")\n",
    ),
    "manchester": (
        _declared("Prefix: {}: <{}>\n") + f"Ontology: <{_IRI}g.owl>\n",
        'Class: obo:G_{id}\n  Annotations: rdfs:label "{label}"@en, skos:altLabel "{synonym}"@en,\n'
        '    obo:IAO_0000115 "{definition}"\n  SubClassOf: obo:G_{parent}',
        ", obo:BFO_0000050 some obo:G_{whole}",
        "\n",
        "",
    ),
}


def generate(path: Path, syntax: str, classes: int, words: Sequence[str] = ()) -> None:
    """Write a random tree of classes, each with a label, a synonym and a definition of random `words`."""
    rng = random.Random(0)
    words = words or ["".join(rng.choices("aeioubcdfglmnprst", k=rng.randint(4, 9))) for _ in range(20_000)]
    start, opening, restriction, closing, end = TEMPLATES[syntax]
    with path.open("w", encoding="utf-8") as file:
        file.write(start)
        for number in range(classes):
            text = rng.choices(words, k=18)
            file.write(
                (opening + (restriction if number % 4 == 0 else "") + closing).format(
                    id=f"{number:07}",
                    parent=f"{rng.randrange(number or 1):07}",
                    whole=f"{rng.randrange(classes):07}",
                    label=" ".join(text[:3]),
                    synonym=" ".join(text[3:6]),
                    definition=" ".join(text[6:]),
                )
            )
        file.write(end)


def load(path: Path) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        return kg(Path(folder, ".kg"), "load", path)


def beside_rdflib() -> None:
    rows: list[list[object]] = []
    for name, rdf_format in PUBLISHED.items():
        path = data_folder() / "ontologies" / name
        parse = f"import rdflib; rdflib.Graph().parse({str(path)!r}, format={rdf_format!r})"
        runs = [(load(path).seconds, timed(sys.executable, "-c", parse).seconds) for _ in range(RUNS)]
        ours, theirs = map(min, zip(*runs, strict=True))
        rows.append([name, ours, theirs, theirs / ours])
    print_table([f"File (best of {RUNS})", "kg load, s", "rdflib parse, s", "Times faster"], rows)


def at_scale(classes: int, syntaxes: list[str]) -> None:
    rows: list[list[object]] = []
    for syntax in syntaxes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "generated.owl")
            generate(path, syntax, classes)
            timing = load(path)
            assert f"{classes:,} concepts" in timing.stdout, timing.stdout
            rows.append(
                [syntax, path.stat().st_size / 1e6, timing.seconds, timing.cpu_seconds, timing.megabytes]
            )
    print_table([f"{classes:,} classes in", "File, MB", "Seconds", "CPU seconds", "Peak memory, MB"], rows)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--classes", type=int, default=500_000)
    options.add_argument("--syntax", nargs="+", choices=TEMPLATES, default=["turtle", "rdfxml"])
    arguments = options.parse_args()
    beside_rdflib()
    at_scale(arguments.classes, arguments.syntax)
