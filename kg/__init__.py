"""Check an ontology's triples against text, and map its concepts to the terms that the text uses."""

# Nothing is imported here: a Ctrl-C before `kg.__main__` runs would print a traceback.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from kg.errors import KgError
    from kg.view import Selection
    from kg.workspace import Workspace

__all__ = ["KgError", "Selection", "Workspace", "__version__", "verify"]
__version__ = "0.2.0"


def __getattr__(name: str) -> object:
    if name == "KgError":
        from kg import errors

        return errors.KgError
    # Workspace brings Polars with it, which `kg --help` must not wait for.
    if name in ("Selection", "Workspace"):
        from kg import view, workspace

        return view.Selection if name == "Selection" else workspace.Workspace
    if name == "verify":
        from kg import verification

        return verification.verify
    raise AttributeError(f"module 'kg' has no attribute {name!r}")
