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


def claude_home() -> Path:
    return claude_homes()[0]


def claude_homes() -> list[Path]:
    return _homes("CLAUDE_CONFIG_DIR") or [Path("~/.claude").expanduser()]


def codex_home() -> Path:
    return codex_homes()[0]


def codex_homes() -> list[Path]:
    return _homes("CODEX_HOME") or [Path("~/.codex").expanduser()]


def _homes(variable: str) -> list[Path]:
    """Other tools that read these logs take several folders, with commas between them."""
    given = os.environ.get(variable, "")
    parts = [given] if os.path.isdir(os.path.expanduser(given)) else given.split(",")
    return [Path(part.strip()).expanduser() for part in parts if part.strip()]


def cursor_home() -> Path:
    return Path("~/.cursor").expanduser()


def bundled(folder: str, name: str) -> str:
    """The text of a file that ships in `prompts/` or `hooks/`."""
    from importlib.resources import files

    return files(f"counsel.{folder}").joinpath(name).read_text(encoding="utf-8")


def shown(path: str | Path) -> str:
    """A path as a person would write it."""
    text, home = str(path), os.path.expanduser("~")
    return "~" + text[len(home) :] if text.startswith(home + os.sep) else text
