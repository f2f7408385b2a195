"""The model file that counsel runs by itself: where it comes from, and where it is kept."""

from importlib.util import find_spec
from pathlib import Path

from counsel.core.downloads import download_file, downloaded_files, downloading, erase
from counsel.core.errors import CounselError, extra_hint
from counsel.core.paths import state_dir
from counsel.core.settings import Settings

# Apache 2.0, from its makers, 1.1 GB. It answers without a long spell of thinking aloud.
DEFAULT_MODEL = "Qwen/Qwen2.5-1.5B-Instruct-GGUF/qwen2.5-1.5b-instruct-q4_k_m.gguf"
_INSTALL = f"Install the extra: {extra_hint('llm')}"


def models_dir() -> Path:
    return state_dir() / "llm"


def model_name(settings: Settings) -> str:
    return settings.llm_model.strip() or DEFAULT_MODEL


def _is_own_file(name: str) -> bool:
    return name.startswith("~") or Path(name).is_absolute()


def has_local_model(settings: Settings) -> bool:
    """Whether the user has set one up. It may still fail to answer."""
    is_named = settings.llm_url.strip() or settings.llm_model.strip()
    return bool(is_named) or model_file(settings).is_file()


def model_file(settings: Settings) -> Path:
    """It may not exist yet."""
    name = model_name(settings)
    if _is_own_file(name):
        return Path(name).expanduser()
    parts = name.split("/")
    if len(parts) < 3 or not name.endswith(".gguf") or {"", ".", ".."} & set(parts):
        raise CounselError(
            f"Setting llm_model: {name} is not a GGUF model.",
            "Give OWNER/REPOSITORY/FILE.gguf or a full path. A server's model needs llm_url too.",
        )
    return models_dir().joinpath(*parts)


def has_runtime() -> bool:
    return find_spec("xllamacpp") is not None


def ready_model(settings: Settings) -> Path:
    if not has_runtime():
        raise CounselError("The local model's runtime is not installed.", _INSTALL)
    if not (file := model_file(settings)).is_file():
        raise CounselError(f"There is no model at {file}.", "Run `counsel llm download`.")
    return file


def download(settings: Settings) -> Path:
    file, name = model_file(settings), model_name(settings)
    if file.is_file():
        return file
    if _is_own_file(name):
        raise CounselError(f"There is no model at {file}.", "Correct the llm_model setting.")
    if not (has_runtime() and find_spec("huggingface_hub")):
        raise CounselError("The local model's runtime is not installed.", _INSTALL)
    owner, repository, path = name.split("/", 2)
    state_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
    hint = "Check llm_model and the network, then run `counsel llm download` again."
    with downloading(name, hint):
        download_file(f"{owner}/{repository}", path, models_dir() / owner / repository)
    return file


def downloaded() -> dict[Path, int]:
    """The bytes in each repository's folder, with any unfinished download."""
    found = {folder: downloaded_files(folder) for folder in sorted(models_dir().glob("*/*"))}
    return {
        folder: sum(file.stat().st_size for file in files if file.is_file())
        for folder, files in found.items()
        if files
    }


def remove_downloads() -> None:
    for folder in downloaded():
        erase(downloaded_files(folder), state_dir())
