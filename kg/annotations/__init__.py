"""Verdicts written back to where the triples came from: a server's relationships, or a copy of a file.

Each writer takes a frame with an edge's `origin` and the four `PROPERTIES`, or None to take those off.
"""

from typing import Final

PROPERTIES: Final = ("kg_status", "kg_confidence", "kg_reason", "kg_evidence")
