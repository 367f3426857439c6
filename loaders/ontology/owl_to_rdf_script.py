"""A script that turns OWL on standard input into RDF/XML. Its arguments are the syntax and a base IRI.

It runs as a process of its own, because the native parser ends the process when its stack overflows.
"""

import sys
from contextlib import suppress

from pyhornedowl import open_ontology_from_string
from pyhornedowl.model import IRI, OntologyID

if __name__ == "__main__":
    document = sys.stdin.buffer.read().decode()
    try:
        ontology = open_ontology_from_string(document, sys.argv[1])  # type: ignore[arg-type]
        # The imports of an ontology that has no IRI would not be written.
        if ontology.get_iri() is None and "Import" in document:
            with suppress(ValueError):
                ontology.remove_component(OntologyID(None, None))
            ontology.add_component(OntologyID(IRI.parse(sys.argv[2]), None))
        sys.stdout.buffer.write(ontology.save_to_string("rdf").encode())
    except ValueError as error:
        sys.exit(str(error))
