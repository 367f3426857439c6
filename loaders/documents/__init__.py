"""Documents for the corpus: the running text of each format, with one paragraph on each line."""

from kg.loaders.documents.reading import DOCUMENT_COLUMNS, read_documents

__all__ = ["DOCUMENT_COLUMNS", "read_documents"]
