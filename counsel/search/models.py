"""Where an embedding model is kept, and fetching it. Only `counsel semantic on` downloads."""

import os
from importlib.util import find_spec
from pathlib import Path

from counsel.core.errors import CounselError, extra_hint
from counsel.core.paths import state_dir
from counsel.core.patterns import regex

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
TOKENIZER, POOLING = "tokenizer.json", "1_Pooling/config.json"
# The smallest and quickest first.
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_HUB_NAME = regex(r"\w[\w.-]*/\w[\w.-]*")


def require_extra() -> None:
    if not all(map(find_spec, ("numpy", "onnxruntime", "tokenizers", "huggingface_hub"))):
        raise CounselError("Search by meaning needs the semantic extra.", extra_hint("semantic"))


def is_hub_name(model: str) -> bool:
    return bool(_HUB_NAME.fullmatch(model))


def folder_of(model: str) -> Path:
    if is_hub_name(model):
        return state_dir() / "models" / model.replace("/", "--")
    return Path(os.path.expanduser(model))


def weights_in(folder: Path) -> Path | None:
    """None unless the folder holds a whole model."""
    found = (folder / name for name in _WEIGHTS if (folder / name).is_file())
    return next(found, None) if (folder / TOKENIZER).is_file() else None


def weights_of(model: str) -> Path:
    if weights := weights_in(folder_of(model)):
        return weights
    if is_hub_name(model):
        raise CounselError(f"{model} has not been downloaded.", "counsel semantic on")
    raise CounselError(
        f"{model} does not hold {TOKENIZER} and model.onnx.",
        "counsel semantic on --model FOLDER|OWNER/NAME",
    )


def download(model: str) -> None:
    from counsel.core.downloads import downloading

    hint = "Check the name and the network, or give a folder with --model."
    with downloading(model, hint):
        # The weights come last, since they are what makes the folder look whole.
        if _fetched(model, TOKENIZER):
            _fetched(model, POOLING)
            if any(_fetched(model, name) for name in _WEIGHTS):
                return
    raise CounselError(f"Cannot download {TOKENIZER} and an ONNX model from {model}.", hint)


def _fetched(model: str, name: str) -> bool:
    """False if the model has no such file."""
    from huggingface_hub.errors import EntryNotFoundError

    from counsel.core.downloads import download_file

    try:
        download_file(model, name, folder_of(model))
    except EntryNotFoundError:
        return False
    return True
