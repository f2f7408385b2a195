"""Record your own agent in a running `counsel serve`.

    with Client() as counsel:  # reads COUNSEL_API_KEY
        session = counsel.start("review-bot", title="Nightly review")
        session.prompt("Review yesterday's commits")
        session.command("pytest -q", output="42 passed", exit_code=0)
        session.reply("All good.", usage={"model": "claude-sonnet-4-5", "input": 900, "output": 40})
        print(session.summarize()["recap"])

Events are sent in batches from a thread. Adding one never raises and never waits.
"""

import atexit
import json
import logging
import os
import threading
import time
import uuid
from collections import deque
from collections.abc import Mapping
from datetime import datetime
from typing import Any, Self

import httpx
import tenacity

from counsel.core import clock
from counsel.core.errors import CounselError
from counsel.core.settings import load_settings
from counsel.core.text import ends

__all__ = ["Client", "CounselError", "Session"]

_BATCH_EVENTS = 500
_BATCH_BYTES = 2_000_000
_WAITING_BYTES = 64_000_000
_LINGER_SECONDS = 0.1
# The server keeps nothing that is further than this from either end of a text.
_MARGIN = 200_000
_log = logging.getLogger(__name__)


class _Unavailable(CounselError):
    """A failure that may pass."""

    wait = 0.0


class _Invalid(CounselError):
    """The server refused some events of a batch, and so stored none."""

    places: frozenset[int] = frozenset()


class Session:
    """One run of your agent. Its methods may be called from any thread."""

    def __init__(self, client: "Client", details: dict[str, Any]) -> None:
        self.id = str(details["id"])
        self._client, self._details = client, _encoded(details | {"id": self.id})
        self._is_started, self._seq = False, 0

    def add(self, kind: str, text: str = "", /, **details: Any) -> None:
        """Add an event. `details` are its other fields, as the server's /docs lists them."""
        self._client._queue(self, {"kind": kind, "text": text, **details})

    def prompt(self, text: str = "", /, **details: Any) -> None:
        self.add("prompt", text, **details)

    def reply(self, text: str = "", /, **details: Any) -> None:
        self.add("reply", text, **details)

    def call(self, tool: str = "", text: str = "", /, **details: Any) -> None:
        """A tool call, with its `path`, `output` and `outcome`."""
        self.add("call", text, **{"tool": tool, **details})

    def command(self, text: str = "", /, **details: Any) -> None:
        """A shell command, with its `output` and `exit_code`."""
        self.add("call", text, **details)

    def summarize(self) -> dict[str, Any]:
        """Send what is waiting, and return the recap, tokens and cost. Raises CounselError."""
        dropped = self._client.dropped
        self._client.flush()
        try:
            # The flush has just sat through any outage.
            return self._post("summarize", patient=self._client.dropped == dropped)
        except CounselError as error:
            raise CounselError(error.message, error.hint) from None

    def _post(self, verb: str, body: bytes = b"", *, patient: bool = True) -> dict[str, Any]:
        post = self._client._post if patient else self._client._post_once
        if not self._is_started:
            self.id = post("/v1/sessions", self._details).get("id", self.id)
            self._is_started = True
        return post(f"/v1/sessions/{self.id}/{verb}", body)


class Client:
    """`sent` and `dropped` count events, and `last_error` says why the last one was dropped."""

    def __init__(
        self, key: str | None = None, url: str | None = None, *, patience: float = 30.0
    ) -> None:
        """`patience` is how many seconds a batch is retried for."""
        key = (key or os.environ.get("COUNSEL_API_KEY", "")).strip()
        if not (key and key.isascii() and key.isprintable()):
            hint = "Run `counsel keys create NAME`, and put the key in COUNSEL_API_KEY."
            raise CounselError("There is no usable API key.", hint)
        url = url or os.environ.get("COUNSEL_URL") or f"http://127.0.0.1:{load_settings().port}"
        self.sent, self.dropped, self.last_error = 0, 0, ""
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        # A proxy from the environment would be handed the key and the unredacted events.
        self._http = httpx.Client(base_url=url, headers=headers, timeout=30, trust_env=False)
        self._patience, self._is_closed, self._hurry = patience, False, 0
        self._waiting: deque[tuple[Session, bytes]] = deque()
        self._unsettled = self._bytes = 0
        self._changed = threading.Condition()
        self._sender = threading.Thread(target=self._work, name="counsel", daemon=True)
        self._sender.start()
        atexit.register(self.close)

    def start(self, agent: str = "sdk", **details: Any) -> Session:
        """A session, with an optional `id`, `title`, `project`, `user`, `branch` and `started`.

        It reaches the server with its first event. The project is the current folder by default.
        """
        usual = {"id": str(uuid.uuid4()), "project": os.getcwd(), "started": clock.now()}
        given = {name: value for name, value in details.items() if value is not None}
        return Session(self, {"agent": agent, **usual, **given})

    def flush(self, timeout: float | None = None) -> bool:
        """Wait until every event is sent or dropped. False if `timeout` came first."""
        if not self._sender.is_alive():
            return not self._unsettled
        with self._changed:
            self._hurry += 1
            self._changed.notify_all()
            try:
                return self._changed.wait_for(lambda: not self._unsettled, timeout)
            finally:
                self._hurry -= 1

    def close(self) -> None:
        """Send what is waiting. This also runs when the interpreter exits."""
        atexit.unregister(self.close)
        self.flush()
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _queue(self, session: Session, event: dict[str, Any]) -> None:
        if not self._sender.is_alive():
            return self._drop(1, "The client is closed, or was made before a fork.")
        with self._changed:
            # Counting by the clock lets another process carry on the same session.
            session._seq = max(session._seq + 1, time.time_ns() // 1000)
            try:
                body = _encoded({"seq": session._seq, "at": clock.now(), **event})
            except Exception as error:  # noqa: BLE001 - the caller's objects can raise anything
                return self._drop(1, f"The event is not JSON ({type(error).__name__}).")
            if self._is_closed:
                return self._drop(1, "The client is closed.")
            if self._bytes + len(body) > _WAITING_BYTES:
                return self._drop(1, "Too many events are waiting.")
            self._waiting.append((session, body))
            self._unsettled, self._bytes = self._unsettled + 1, self._bytes + len(body)
            if len(self._waiting) in (1, _BATCH_EVENTS):
                self._changed.notify_all()
            return None

    def _drop(self, events: int, reason: str) -> None:
        with self._changed:
            is_news = reason != self.last_error
            self.dropped, self.last_error = self.dropped + events, reason
        if is_news:
            _log.warning("counsel is dropping events. %s", reason)

    def _work(self) -> None:
        while batches := self._taken():
            outage = ""
            for session, bodies in batches.items():
                if outage:
                    self._drop(len(bodies), outage)
                else:
                    outage = self._deliver(session, bodies)
            with self._changed:
                self._unsettled -= sum(map(len, batches.values()))
                if outage and self._hurry:
                    # Whoever is waiting sits through one outage, and not one for each batch.
                    self._drop(len(self._waiting), outage)
                    self._waiting.clear()
                    self._unsettled = self._bytes = 0
                self._changed.notify_all()

    def _taken(self) -> dict[Session, list[bytes]]:
        """The next events to send. Nothing, once the client is closed."""
        batches: dict[Session, list[bytes]] = {}
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._is_closed)
            self._changed.wait_for(
                lambda: self._hurry or len(self._waiting) >= _BATCH_EVENTS, _LINGER_SECONDS
            )
            size = 0
            for _ in range(min(len(self._waiting), _BATCH_EVENTS)):
                if size and size + len(self._waiting[0][1]) > _BATCH_BYTES:
                    break
                session, body = self._waiting.popleft()
                batches.setdefault(session, []).append(body)
                size += len(body)
            self._bytes -= size
        return batches

    def _deliver(self, session: Session, bodies: list[bytes]) -> str:
        """Send or drop these events. Returns the reason if the server could not be reached."""
        while bodies:
            try:
                session._post("events", b'{"events":[%s]}' % b",".join(bodies))
            except _Invalid as error:
                good = [body for place, body in enumerate(bodies) if place not in error.places]
                self._drop(len(bodies) - len(good), error.message)
                bodies = good
            except CounselError as error:
                self._drop(len(bodies), error.message)
                return error.message if isinstance(error, _Unavailable) else ""
            else:
                self.sent += len(bodies)
                break
        return ""

    def _post(self, path: str, body: bytes) -> dict[str, Any]:
        backoff = tenacity.wait_random_exponential(0.1, 5)

        def pause(state: tenacity.RetryCallState) -> float:
            asked = getattr(state.outcome and state.outcome.exception(), "wait", 0.0)
            return asked + backoff(state)

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_Unavailable),
            stop=tenacity.stop_before_delay(self._patience),
            wait=pause,
            reraise=True,
        )
        return retrying(self._post_once, path, body)

    def _post_once(self, path: str, body: bytes) -> dict[str, Any]:
        try:
            response = self._http.post(path, content=body)
            answer = dict(response.json())
            refusal = None if response.is_success else _refusal(response, answer)
        except (httpx.HTTPError, ValueError, TypeError, KeyError) as error:
            message = f"No counsel server answered at {self._http.base_url}: {error}"
            raise _Unavailable(message, "counsel serve") from error
        if refusal:
            raise refusal
        return answer


def _refusal(response: httpx.Response, answer: dict[str, Any]) -> CounselError:
    said = (answer.get("error", f"HTTP {response.status_code}"), answer.get("hint", ""))
    if response.status_code == 429 or response.is_server_error:
        unavailable, wait = _Unavailable(*said), response.headers.get("retry-after", "")
        unavailable.wait = int(wait) if wait.isdecimal() else 0
        return unavailable
    places = [problem["at"] for problem in answer.get("problems", [])]
    if bad := frozenset(at[2] for at in places if at[:2] == ["body", "events"] and at[2:]):
        (invalid := _Invalid(*said)).places = bad
        return invalid
    return CounselError(*said)


def _encoded(fields: Mapping[str, Any]) -> bytes:
    given = {name: value for name, value in fields.items() if value is not None}
    cut = {n: ends(v, _MARGIN, _MARGIN) if isinstance(v, str) else v for n, v in given.items()}
    return json.dumps(cut, default=_plain, allow_nan=False).encode()


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.astimezone().isoformat()
    if isinstance(value, bytes):
        return ends(value.decode(errors="replace"), _MARGIN, _MARGIN)
    if isinstance(value, os.PathLike | uuid.UUID):
        return str(value)
    raise TypeError(type(value).__name__)
