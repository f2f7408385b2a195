"""`opencode run` as a judge, with counsel's tools or none, and no plugins or saved session.

Each message is a run of its own, in one scratch home. `opencode acp` could take them all, but it
opens a port to every user of the machine, and gives the tokens of only the last request.
"""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from counsel.agents.opencode import billing, judge_home
from counsel.core.documents import at
from counsel.core.settings import Settings
from counsel.llm.dialogue import Dialogue
from counsel.llm.exchange import Exchange, ExchangeJudge, failure, more_tools, number
from counsel.llm.judge import JudgeError
from counsel.llm.process import Json, table
from counsel.llm.relay import Relay, relay_for
from counsel.llm.tool_server import NAME

_LOG_IN = "Log in with `opencode auth login`."
_COUNTS = ("input", "output", "reasoning", "cache.read", "cache.write")
_Run = Callable[[str, bool], AbstractContextManager[Relay]]


class OpenCodeJudge(ExchangeJudge):
    def __init__(self, program: str, settings: Settings, folder: Path) -> None:
        super().__init__(program, settings, folder)
        self._config = judge_home.user_config()
        self._model = judge_home.chosen_model(self._config)
        self.provider = self._model.rpartition("/")[0].partition("/")[0]
        own = table(table(self._config.get("provider")).get(self.provider))
        model = table(own.get("models")).get(self._model.partition("/")[2])
        if tokens := number(at(model, "limit.context")):  # A server of one's own may be small.
            self.window_bytes = min(self.window_bytes, tokens * 5 // 2)
            self.batch_bytes = min(self.batch_bytes, self.window_bytes // 2)
        self._payer, self._is_metered = billing.accounts(self.provider, self._model)
        self.name = f"opencode ({self._model}), paid by {self._payer}"

    def metered_account(self) -> str:
        return self._payer if self._is_metered else ""

    def obstacle(self) -> str:
        if not self.provider:
            return "opencode's own settings name no model"
        if "wellknown" in billing.logins().values():
            return "opencode would load your organisation's servers and instructions"
        if not self._version.startswith("1."):
            return "only version 1 of opencode can judge"
        return ""

    def is_logged_out(self) -> bool:
        """It lists the models of only those providers that it has a login for."""
        return self._printed("models", "--pure") == ""

    @cached_property
    def _version(self) -> str:
        """Version 2 has the same command, and ignores what keeps the judge from the setup."""
        return self._printed("--version") or ""

    def _printed(self, *words: str) -> str | None:
        with self._process() as home, suppress(OSError, subprocess.SubprocessError):
            folder, env = judge_home.make_home(home.scratch)
            config = judge_home.judges_config(
                self._config, self.provider, home.file("none", "-"), []
            )
            said = subprocess.check_output(
                [self._program, *words],
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=folder,
                env=env | {"OPENCODE_CONFIG_CONTENT": config},
                timeout=60,
            )
            return said.decode(errors="replace").strip()
        return None

    @contextmanager
    def _exchange(self, dialogue: Dialogue) -> Iterator[Exchange]:
        with self._process() as home:
            folder, env = judge_home.make_home(home.scratch)
            system = home.file("system.txt", dialogue.conversation.system)

            @contextmanager
            def run(text: str, goes_on: bool) -> Iterator[Relay]:
                with self._process() as process, relay_for(process, dialogue) as relay:
                    server = relay.command if dialogue.conversation.tools else []
                    config = judge_home.judges_config(self._config, self.provider, system, server)
                    command = [self._program, "run", "--pure", "--format", "json"]
                    command += ["--agent", judge_home.AGENT, "--model", self._model]
                    # Without a title, it would send the prompt again to get one.
                    command += ["--continue"] if goes_on else ["--title", "counsel"]
                    process.start(command, folder, env | {"OPENCODE_CONFIG_CONTENT": config}, text)
                    yield relay

            try:
                yield _Session(run, dialogue)
            except JudgeError as error:  # For this, it says only that something went wrong.
                if not dialogue.turns and self.is_logged_out():
                    said = f"opencode has no login for {self.provider}."
                    raise failure(said, 401, _LOG_IN) from error
                raise


class _Session(Exchange):
    def __init__(self, run: _Run, dialogue: Dialogue) -> None:
        super().__init__(dialogue)
        self._run = run

    def _say(self, text: str) -> str:
        said, has_called = "", False
        with self._run(text, self.dialogue.turns > 0) as relay:
            for event in relay.events():
                part = table(event.get("part"))
                match event.get("type"):
                    case "step_start":
                        relay.require_tools("opencode")
                        self.count_turn()
                        said, has_called = "", False
                    case "text":
                        said += str(part.get("text"))
                    case "tool_use":
                        _check_call(part)
                        has_called = True
                    case "error":
                        error = table(event.get("error"))
                        words = at(error, "data.message") or error.get("name")
                        raise failure(words, at(error, "data.statusCode"), _LOG_IN)
                    case "step_finish":
                        self._count(part)
                        # Some providers say "stop" after a call too.
                        if not has_called and part.get("reason") != "tool-calls":
                            break
        return said

    def _count(self, step: Json) -> None:
        self.tokens += sum(number(at(step, f"tokens.{name}")) for name in _COUNTS)
        self.cached += number(at(step, "tokens.cache.read"))
        self.usd += cost if isinstance(cost := step.get("cost"), int | float) else 0


def _check_call(part: Json) -> None:
    """A call of a tool that it lacks fails, or becomes one of `invalid`."""
    tool = str(part.get("tool"))
    is_ours = tool.startswith(f"{NAME}_") or tool == "invalid"
    if not is_ours and at(part, "state.status") == "completed":
        raise more_tools("opencode", tool)
