"""Where Codex keeps things, and what it can do."""

from pathlib import Path

from counsel.agents.profile import Agent, Client
from counsel.core.paths import homes

_INDEX = "session_index.jsonl"


def codex_home() -> Path:
    return _homes()[0]


def _homes() -> list[Path]:
    return homes("CODEX_HOME", "~/.codex")


AGENT = Agent(
    "codex",
    "counsel.agents.codex.reader:CodexReader",
    5,
    lambda: [home / name for home in _homes() for name in ("sessions", "archived_sessions")],
    "codex resume {id}",
    loading="counsel.agents.codex.loading:LOADING",
    is_log=lambda path: path.endswith((".jsonl", ".jsonl.zst")),
    name_files=(_INDEX,),
    other_name_files=lambda folders: sorted({folder.parent / _INDEX for folder in folders}),
    skill_folders=(".codex", ".agents"),
    has_sandbox=True,
    client=Client(
        title="Codex",
        program="codex",
        home=codex_home,
        fixes="counsel.agents.codex.fixes:FIXES",
        variables=("CODEX_HOME",),
        plan_models=("gpt", "codex", "o3", "o4", "unknown"),
        login=("login status", "login"),
        judge="counsel.agents.codex.judge:CodexJudge",
        replay="counsel.agents.codex.replay:CodexReplayer",
    ),
)
