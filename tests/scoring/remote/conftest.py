from contextlib import closing

import pytest

from kg import Workspace
from kg.progress import Reporter
from tests.servers.standins import InfiniGram, Library, Wiki

DOCUMENTS = [
    "Herbs such as dill grow here.\nMany herbs such as dill are annual.",
    "Dill is a herb. Dill and other herbs are dried.",
    "They sell herbs such as basil, and spices such as pepper.",
    "Basil is a herb of the mint family. Sage is a herb too.",
    "A wheel of a car turns. The car's wheels are steel.",
    "Cities such as New York are large, and New York is a city.",
    "An oak is a tree. Trees such as oaks live long.",
    *(f"Nothing of note happened on day {day}." for day in range(40)),
]
TRIPLES = """\
dill,is_a,herb
basil,is_a,herb
tree,is_a,oak
pepper,is_a,herb
unicorn,is_a,herb
wheel,part_of,car
New York,is_a,city
"""


class Listener(Reporter):
    def __init__(self):
        self.notices, self.warnings = [], []

    def notice(self, message):
        self.notices.append(message)

    def warn(self, message):
        self.warnings.append(message)


@pytest.fixture
def documents():
    return DOCUMENTS


@pytest.fixture
def loaded(tmp_path):
    """A workspace with `TRIPLES` and no corpus. Its reporter keeps the `notices` and `warnings`."""
    (tmp_path / "triples.csv").write_text(f"subject,relation,object\n{TRIPLES}")
    with Workspace(tmp_path / ".kg", reporter=Listener()) as workspace:
        workspace.load(tmp_path / "triples.csv")
        yield workspace


@pytest.fixture
def wiki():
    with closing(Wiki(Library(DOCUMENTS))) as server:
        yield server


@pytest.fixture
def infinigram():
    with closing(InfiniGram(Library(DOCUMENTS))) as server:
        yield server


@pytest.fixture
def pauses(monkeypatch):
    """The seconds for which kg would have slept."""
    asked = []
    monkeypatch.setattr(
        "kg.scoring.remote.connection.sleep", lambda seconds: seconds > 0 and asked.append(seconds)
    )
    return asked


@pytest.fixture(autouse=True)
def _no_outer_identity(monkeypatch):
    for variable in ("KG_CONTACT", "KG_INDEX_USERNAME", "KG_INDEX_PASSWORD", "KG_INDEX_API_KEY"):
        monkeypatch.delenv(variable, raising=False)
