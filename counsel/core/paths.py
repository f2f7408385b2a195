"""Where counsel and the agents keep things."""

import os
from pathlib import Path

from counsel.core.home import own_folder

TEMPORARY = ("/tmp/", "/private/", "/var/folders/")


def state_dir() -> Path:
    """The private folder that holds the store, locks and guards. It may not exist yet."""
    return Path(own_folder()).absolute()


def settings_file() -> Path:
    if os.environ.get("COUNSEL_HOME"):
        return state_dir() / "config.toml"
    from platformdirs import user_config_path

    return user_config_path("counsel", appauthor=False) / "config.toml"


def homes(variable: str, default: str) -> list[Path]:
    """An agent's folders. Other tools that read its logs take several, with commas between them."""
    given = os.environ.get(variable, "")
    parts = [given] if os.path.isdir(os.path.expanduser(given)) else given.split(",")
    named = [part.strip() for part in parts if part.strip()]
    return [Path(part).expanduser() for part in named or [default]]


def bundled(folder: str, name: str) -> str:
    """The text of a file that ships in `prompts/` or `hooks/`."""
    from importlib.resources import files

    return files(f"counsel.{folder}").joinpath(name).read_text(encoding="utf-8")


def shown(path: str | Path) -> str:
    """A path as a person would write it."""
    text, home = str(path), os.path.expanduser("~")
    return "~" + text[len(home) :] if text.startswith(home + os.sep) else text
