"""Fetching pretrained models, and running them on ONNX Runtime."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kg.errors import InputError, ServiceError
from kg.progress import Reporter


@dataclass(frozen=True)
class HubModel:
    """Some files of a model on huggingface.co, at a pinned revision."""

    name: str
    revision: str
    files: tuple[str, ...]
    megabytes: int

    def paths(self, reporter: Reporter, folder: Path | None = None) -> list[Path]:
        """The `files`: from a copy in the user's `folder`, or else fetched once into the hub's cache."""
        if folder is not None:
            if missing := [name for name in self.files if not (folder / name).is_file()]:
                raise InputError(f"{folder} has no {missing[0]}. Give a folder with a copy of {self.name}.")
            return [folder / name for name in self.files]
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        cached = [try_to_load_from_cache(self.name, name, revision=self.revision) for name in self.files]
        if all(isinstance(path, str) for path in cached):
            return [Path(str(path)) for path in cached]
        reporter.notice(f"Fetching the model {self.name} ({self.megabytes} MB) from huggingface.co, once.")
        try:
            return [
                Path(str(hf_hub_download(self.name, name, revision=self.revision, token=False)))
                for name in self.files
            ]
        except Exception as error:  # the hub's own errors, and its HTTP client's
            raise ServiceError(
                f"Could not fetch the model {self.name} from huggingface.co ({type(error).__name__})."
            ) from error


def session(network: Path | bytes, threads: int) -> Any:
    """An ONNX Runtime session, on a GPU if the installed runtime has one."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    onnxruntime.disable_telemetry_events()
    available = onnxruntime.get_available_providers()
    providers = [name for name in ("CUDAExecutionProvider", "CPUExecutionProvider") if name in available]
    try:
        return onnxruntime.InferenceSession(network, options, providers)
    except Exception as error:  # the runtime's errors have no narrower base
        raise InputError(f"Cannot load the model: {error}") from error


def tokeniser(path: Path) -> Any:
    """The tokeniser in a `tokenizer.json`, without padding."""
    from tokenizers import Tokenizer

    try:
        loaded = Tokenizer.from_file(str(path))
        loaded.padding = None
        return loaded.compile()
    except Exception as error:  # the library's errors have no narrower base
        raise InputError(f"Cannot load the tokeniser {path}: {error}") from error
