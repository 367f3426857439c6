import pytest

from tests.servers.fixtures import tool  # noqa: F401


@pytest.fixture
def load(workspace, tmp_path):
    """Save files by name and load them. Returns the edges as sorted triples."""

    def loaded(files, *more):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content, "utf-8")
        loaded.report = workspace.load(*(tmp_path / name for name in files), *more)
        return edges(workspace)

    return loaded


def edges(workspace, *more):
    return sorted(workspace.triples().select("subject", "relation", "object", *more).rows(), key=repr)
