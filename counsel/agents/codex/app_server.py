"""`codex app-server`, which speaks JSON-RPC over its pipes."""

import os
from collections import deque
from collections.abc import Iterator

from counsel.agents.codex.home import Home, judges_home
from counsel.core.text import one_line
from counsel.llm.judge import JudgeError
from counsel.llm.process import QUEUED, ClientProcess, Json, table


class Refused(JudgeError):
    """Codex answered a request with an error."""


class AppServer:
    def __init__(self, program: str, process: ClientProcess, home: Home | None = None) -> None:
        self._process, self._early, self._requests = process, deque[Json](), 0
        self._events = process.events()
        home = home or judges_home(process)
        (empty := process.scratch / "empty").mkdir()
        unwanted = ("CODEX_SQLITE_HOME", "CODEX_EXEC_SERVER_URL")
        env = {name: value for name, value in os.environ.items() if name not in unwanted}
        env |= {"CODEX_HOME": str(home.folder), **home.variables}
        if not home.has_environment:
            env["CODEX_EXEC_SERVER_URL"] = "none"
        process.start([program, "app-server", *home.options], empty, env)
        client = {"name": "counsel", "version": "1"}
        self.request("initialize", clientInfo=client, capabilities={"experimentalApi": True})
        process.send({"method": "initialized"})

    def request(self, method: str, **params: object) -> Json:
        self._requests += 1
        self._process.send({"id": self._requests, "method": method, "params": params})
        while "method" in (event := next(self._events)) or event.get("id") != self._requests:
            self._early.append(event)
        if "error" in event:
            said = one_line(str(table(event["error"]).get("message")), 300)
            raise Refused(f"The judge failed: {said}", QUEUED)
        return table(event.get("result"))

    def events(self) -> Iterator[Json]:
        """Its notifications, and its requests to us."""
        while True:
            yield self._early.popleft() if self._early else next(self._events)

    def answer(self, request: Json, result: Json) -> None:
        self._process.send({"id": request.get("id"), "result": result})
