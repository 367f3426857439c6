"""What GraphRAG and LightRAG leave in their folders besides the graph and its chunks."""

from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple


class _Tool(NamedTuple):
    name: str
    signs: tuple[str, ...]  # a file that shows a folder to be the tool's
    aside: tuple[str, ...]  # patterns for paths from that folder


_TABLES = ("entities", "nodes", "documents", "communities", "community_reports", "covariates")
_RELATIONSHIPS = ("relationships.parquet", "create_final_relationships.parquet")
_TOOLS = (
    _Tool(
        "GraphRAG",
        _RELATIONSHIPS,
        (
            *(f"{prefix}{table}.parquet" for prefix in ("", "create_final_") for table in _TABLES),
            *("embeddings.*", "lancedb/*", "*.graphml", "stats.json", "context.json", "*.log", "logs.json"),
            *(
                "raw_*",
                "top_level_nodes.*",
                "create_base_*",
                "create_summarized_*",
                "join_text_units_*",
                "base_*",
            ),
        ),
    ),
    _Tool(
        "GraphRAG",
        tuple(f"output/{name}" for name in _RELATIONSHIPS),
        ("cache/*", "logs/*", "prompts/*", "update_output/*", "settings.*"),
    ),
    _Tool(
        "LightRAG",
        ("kv_store_text_chunks.json",),
        ("vdb_*", "faiss_index_*", "*.log", "kv_store_[!t]*.json"),
    ),
)


def by_product_of(path: Path, folder: Path) -> str | None:
    """The tool of which a file under `folder` is a cache, a report or a store of vectors, if it is one."""
    for parent in path.parents:
        inner = path.relative_to(parent).as_posix()
        for tool in _tools_in(parent, parent.stat().st_mtime_ns):
            if any(fnmatchcase(inner, pattern) for pattern in tool.aside):
                return tool.name
        if parent == folder:
            break
    return None


@lru_cache(maxsize=256)
def _tools_in(folder: Path, _modified: int) -> list[_Tool]:
    return [tool for tool in _TOOLS if any((folder / sign).is_file() for sign in tool.signs)]
