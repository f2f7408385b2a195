"""`codex app-server`, which speaks JSON-RPC over its pipes."""

import os
from collections import deque
from collections.abc import Iterator

from counsel.agents.codex.home import Home, judges_home, lacks, own_home
from counsel.agents.codex.login import lent_login, lent_variables
from counsel.core.text import one_line
from counsel.llm.judge import JudgeError
from counsel.llm.process import QUEUED, ClientProcess, Json, client_process, table

_RENEWAL_SECONDS = 30


class Refused(JudgeError):
    """Codex answered a request with an error."""


class AppServer:
    def __init__(self, program: str, process: ClientProcess, home: Home | None = None) -> None:
        self._process, self._early, self._requests = process, deque[Json](), 0
        self._program, self._lent, self._events = program, Json(), self._read()
        home = home or judges_home(process)
        (empty := process.scratch / "empty").mkdir()
        unwanted = ("CODEX_SQLITE_HOME", "CODEX_EXEC_SERVER_URL")
        env = {name: value for name, value in os.environ.items() if name not in unwanted}
        env |= lent_variables() if lacks(home.folder, ".env") else {}
        env |= {"CODEX_HOME": str(home.folder), **home.variables}
        if not home.has_environment:
            env["CODEX_EXEC_SERVER_URL"] = "none"
        process.start([program, "app-server", *home.options], empty, env)
        client = {"name": "counsel", "version": "1"}
        self.request("initialize", clientInfo=client, capabilities={"experimentalApi": True})
        process.send({"method": "initialized"})
        if lacks(home.folder, "auth.json"):
            self._lent = lent_login()
            self.request("account/login/start", **self._lent)

    def _read(self) -> Iterator[Json]:
        for event in self._process.events():
            if event.get("method") == "account/chatgptAuthTokens/refresh":
                self.answer(event, self._renewed())
            else:
                yield event

    def _renewed(self) -> Json:
        if lent_login() == self._lent:  # Otherwise something else has just renewed it.
            with client_process(self._process.scratch.parent, _RENEWAL_SECONDS) as process:
                own = AppServer(self._program, process, own_home(process))
                own.request("account/read", refreshToken=True)
        self._lent = lent_login()
        return {name: self._lent.get(name, "") for name in ("accessToken", "chatgptAccountId")}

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
