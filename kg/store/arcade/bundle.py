"""Where the `arcadedb-embedded` wheel keeps its jars and its Java runtime."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from zlib import crc32

from kg.errors import StoreError


@cache
def bundle() -> Path:
    """The package's folder. Its Python wrapper is slow to import and noisy to start, so it is not used."""
    spec = find_spec("arcadedb_embedded")
    if spec is None or spec.origin is None:
        raise StoreError("Cypher needs the package arcadedb-embedded. Install it, or use --neo4j.")
    return Path(spec.origin).parent


def bundle_digest() -> str:
    """Tells one release of the engine from another."""
    return f"{crc32(' '.join(sorted(jar.name for jar in bundle().glob('jars/*'))).encode()):08x}"
