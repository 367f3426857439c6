import polars as pl
import pytest

from kg.loaders.documents import read_documents
from kg.loaders.inputs import Input
from kg.loaders.kinds import chosen_kind, document_format


@pytest.fixture
def read(tmp_path):
    def documents(name, content, notes=None):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        file = Input(tmp_path / name)
        assert chosen_kind(file, None, None) == "corpus"
        return pl.concat(read_documents(file, document_format(file), [] if notes is None else notes))

    return documents
