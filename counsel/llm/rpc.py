"""JSON-RPC with a client, over its pipes."""

from collections import deque
from collections.abc import Iterator

from counsel.llm.exchange import failure
from counsel.llm.process import ClientProcess, Json, table


class Rpc:
    def __init__(self, process: ClientProcess, events: Iterator[Json], log_in: str) -> None:
        self._process, self._events, self._log_in = process, events, log_in
        self._early, self._requests = deque[Json](), 0

    def send(self, method: str, **params: object) -> None:
        """The answer comes among the events."""
        self._requests += 1
        request = {"jsonrpc": "2.0", "id": self._requests, "method": method, "params": params}
        self._process.send(request)

    def request(self, method: str, **params: object) -> Json:
        self.send(method, **params)
        while "result" not in (event := self._next()) or event.get("id") != self._requests:
            self._early.append(event)
        return table(event["result"])

    def events(self) -> Iterator[Json]:
        while True:
            yield self._early.popleft() if self._early else self._next()

    def _next(self) -> Json:
        """The judge grants nothing, so a request from the client is a failure, like an error."""
        event = next(self._events)
        if "method" in event and "id" in event:
            raise failure(f"its client asked for {event['method']}", None, "")
        if error := table(event.get("error")):
            raise failure(error.get("message"), error.get("code"), self._log_in)
        return event
