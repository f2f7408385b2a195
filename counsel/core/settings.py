"""Settings: defaults, then one optional TOML file, then `COUNSEL_<NAME>` in the environment."""

import math
import os
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal

from counsel.core.errors import CounselError
from counsel.core.paths import settings_file, state_dir
from counsel.core.patterns import regex

_STRICT = {"extra": "forbid"}
# A Windows path with its backslashes not doubled, in which TOML would read `\t` as a tab.
_PASTED_PATH = regex(r'(?<![^\s=\[,])"(?:[A-Za-z]:|~|\\)\\(?!\\)[^"\n]*"')
OWN = ("own",)  # as `judge_agents`: each client judges its own agent's sessions


@dataclass(frozen=True)
class LogFolder:
    """More logs to read, such as a copy from another machine."""

    __pydantic_config__: ClassVar = _STRICT
    path: str
    agent: str = "claude-code"
    user: str = ""


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens. A cache price that is left out is the input price."""

    __pydantic_config__: ClassVar = _STRICT
    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    cache_write_1h: float | None = None

    def __post_init__(self) -> None:
        if not all(0 <= (price or 0) < math.inf for price in vars(self).values()):
            raise ValueError("a price must be a number from 0 up")


@dataclass(frozen=True)
class Settings:
    __pydantic_config__: ClassVar = _STRICT
    days: int = 30
    execution: bool = True
    judge: str = "auto"  # or "local", "manual", "off", or an agent that has a judge
    judge_model: str = "sonnet"
    judge_codex_model: str = ""
    judge_files: Literal["", "tracked", "setup"] = ""
    language: str = ""
    judge_agents: tuple[str, ...] = OWN
    judge_also: tuple[str, ...] = ()
    judge_timeout: int = 900
    judge_workers: int = 3
    confirm_tokens: int = 500_000
    trial_tokens: int = 1_500_000
    background_tokens: int = 150_000
    background_turns: int = 10
    background_api_key: bool = False
    exclude: tuple[str, ...] = ()
    log_folders: tuple[LogFolder, ...] = ()
    prices: dict[str, Price] = field(default_factory=dict)
    semantic_model: str = ""
    supermemory_url: str = "http://localhost:6767"
    supermemory_remote: bool = False
    port: int = 11190
    rate_limit: int = 600
    terminal_days: int = 21
    terminal_output_mb: int = 5
    summaries: bool = True
    summary_bytes: int = 1024
    llm_model: str = ""
    llm_url: str = ""
    llm_remote: bool = False


def agent_named(given: str) -> str:
    name = given.strip().lower()
    return "claude-code" if name == "claude" else name


def load_settings() -> Settings:
    given = _from_file() | _from_environment()
    if not given:
        return Settings()
    import msgspec

    # Pydantic takes longer to import than most commands take to run, so its answer is kept.
    kept, stamp = state_dir() / "settings.cache", f"{Settings()}{given}\n".encode()
    with suppress(OSError, msgspec.DecodeError):
        if (data := kept.read_bytes()).startswith(stamp):
            return msgspec.json.decode(data.removeprefix(stamp), type=Settings)
    settings = _validated(given)
    with suppress(OSError):
        kept.write_bytes(stamp + msgspec.json.encode(settings))
    return settings


def _from_file() -> dict[str, Any]:
    path = settings_file()
    if not path.exists():
        return {}
    import tomllib

    try:
        text = path.read_text(encoding="utf-8-sig")
        table = tomllib.loads(_PASTED_PATH.sub(lambda path: path[0].replace("\\", "\\\\"), text))
    except UnicodeDecodeError as error:
        raise CounselError(f"{path} is not UTF-8: {error}", "Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        hint = "Put a path in 'single quotes'." if "\\" in text else "Correct that file."
        raise CounselError(f"{path} is not TOML: {error}", hint) from error
    return {name.strip().lower().replace("-", "_"): value for name, value in table.items()}


def _from_environment() -> dict[str, Any]:
    given: dict[str, Any] = {}
    for setting in fields(Settings):
        if value := os.environ.get(f"COUNSEL_{setting.name.upper()}", "").strip():
            is_list = isinstance(setting.default, tuple)
            given[setting.name] = (
                [part.strip() for part in value.split(",") if part.strip()] if is_list else value
            )
    return given


def _validated(given: dict[str, Any]) -> Settings:
    from pydantic import TypeAdapter, ValidationError

    hint = f"Correct it in {settings_file()} or in its COUNSEL_ variable."
    if isinstance(judge := given.get("judge"), str):
        given["judge"] = judge.strip().lower()
    for name in ("exclude", "judge_agents", "judge_also", "log_folders"):
        if isinstance(given.get(name), str):
            given[name] = [given[name]]
    if isinstance(agents := given.get("judge_agents"), list):
        given["judge_agents"] = [agent_named(str(agent)) for agent in agents]
    if isinstance(folders := given.get("log_folders"), list):
        given["log_folders"] = [{"path": f} if isinstance(f, str) else f for f in folders]
    try:
        settings = TypeAdapter(Settings).validate_python(given)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"]))
        unknown = first["type"] == "unexpected_keyword_argument"
        problem = "there is no such setting" if unknown else first["msg"]
        raise CounselError(f"Setting {name}: {problem}.", hint) from error
    for folder in settings.exclude:
        if not (os.path.isabs(os.path.expanduser(folder)) or folder[1:3] in (":\\", ":/")):
            raise CounselError(f"Setting exclude: {folder!r} is not a full path.", hint)
        if min(folder) < " ":
            why = "has a control character, from a backslash that is not doubled"
            raise CounselError(f"Setting exclude: {folder!r} {why}.", hint)
    for name, value in vars(settings).items():
        least = 1 if name in ("days", "judge_timeout", "judge_workers") else 0
        if type(value) is int and value < least:
            raise CounselError(f"Setting {name}: must be at least {least}.", hint)
    return settings
