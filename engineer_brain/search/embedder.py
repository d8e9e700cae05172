"""Turns texts into vectors, on this machine. It needs the `semantic` extra, which is imported only when used."""

import logging
import os
import threading
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.progress import Progress, no_progress
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import shorten
from engineer_brain.core.workspace import user_cache_folder

if TYPE_CHECKING:
    import numpy as np
    from fastembed import TextEmbedding
    from numpy.typing import NDArray

    Vectors: TypeAlias = NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
SWITCH_VARIABLE = "ENGINEER_BRAIN_SEMANTIC"
FOLDER_VARIABLE = "ENGINEER_BRAIN_MODELS"

_WEIGHTS = "onnx/model.onnx"
_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", _WEIGHTS)
_loading = threading.Lock()
_loaded: dict[Path, "Embedder"] = {}


class EmbedderError(RefusedError):
    """The model could not be downloaded, loaded or run. Searching by keywords still works."""


class Embedder:
    def __init__(self, model: "TextEmbedding") -> None:
        self._model = model

    def embed(self, texts: Sequence[str]) -> "Vectors":
        """Return a unit vector for each text, as a row. The dot product of two is their similarity."""
        import numpy as np

        try:
            vectors = list(self._model.embed([one_line(text) for text in texts], batch_size=32))
        except Exception as error:  # onnxruntime's errors share no base
            fix = f"Delete {model_folder()}, then run the command again."
            raise EmbedderError(f"The model {MODEL} failed: {_reason(error)}.", fix) from error
        return np.array(vectors, dtype=np.float32).reshape(len(texts), DIMENSIONS)


def is_installed() -> bool:
    return find_spec("fastembed") is not None


def is_available() -> bool:
    """Return whether the extra is installed, and not switched off in the environment."""
    switched_off = os.environ.get(SWITCH_VARIABLE, "").lower() in ("0", "off", "false", "no")
    return not switched_off and is_installed()


def model_folder() -> Path:
    """Return the folder of the model's files.

    It lies outside any workspace, so that all share one copy, and a file in a clone is never loaded as a model.
    """
    models = os.environ.get(FOLDER_VARIABLE) or user_cache_folder() / "models"
    return Path(models, MODEL)


def load_embedder(*, offline: bool = False, progress: Progress = no_progress) -> Embedder:
    """Return the embedder, which is loaded once in a process, or raise `EmbedderError`.

    Unless `offline`, missing files are downloaded first.
    """
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reports to its maker unless told before it is imported
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    folder = model_folder()
    with _loading:
        if folder not in _loaded:
            missing = [name for name in _FILES if not os.path.isfile(folder / name)]  # noqa: PTH113 - never raises
            if missing and offline:
                fix = "Run the command once without --offline."
                raise EmbedderError(f"The model {MODEL} has not been downloaded yet.", fix)
            if missing:
                _download(folder, missing, progress)
            progress("Loading the model", 0)
            _loaded[folder] = _load(folder)
        return _loaded[folder]


def _download(folder: Path, names: list[str], progress: Progress) -> None:
    try:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils.tqdm import disable_progress_bars

        disable_progress_bars()
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        for done, name in enumerate(names):
            progress(f"Downloading {MODEL} (90 MB, once)", done / len(names))
            hf_hub_download(MODEL, name, local_dir=folder, token=False)
    except Exception as error:  # the network, the hub and the disk each fail in their own ways
        fix = (
            f"Check the connection, or put its files in {folder}. `semantic = false` in config.toml stops the attempts."
        )
        raise EmbedderError(f"The model {MODEL} could not be downloaded: {_reason(error)}.", fix) from error


def _load(folder: Path) -> Embedder:
    try:
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        if all(known["model"] != MODEL for known in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), DIMENSIONS, _WEIGHTS)
        return Embedder(TextEmbedding(MODEL, str(folder), specific_model_path=str(folder), local_files_only=True))
    except Exception as error:  # onnxruntime's errors share no base
        remedy = "Install the `semantic` extra again" if isinstance(error, ImportError) else f"Delete {folder}"
        fix = f"{remedy}, then run the command again."
        raise EmbedderError(f"The model {MODEL} could not be loaded: {_reason(error)}.", fix) from error


def _reason(error: Exception) -> str:
    return shorten(one_line(str(error)) or type(error).__name__, 160).rstrip(".")
