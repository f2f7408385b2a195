"""Firefox, through WebDriver BiDi. Playwright needs commands that its released builds lack."""

import json
import re
import subprocess
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.support.served import eventually

# Its own services are not to be reached.
_PREFERENCES = {"network.dns.disabled": True}


class Firefox:
    def __init__(self, socket):
        self._socket, self.errors = socket, []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self._tab = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(timeout=60)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def in_tab(self, method, **params):
        return self.send(method, context=self._tab, **params)

    def goto(self, url):
        self.in_tab("browsingContext.navigate", url=url, wait="complete")

    def evaluate(self, expression):
        asked = {"expression": expression, "target": {"context": self._tab}, "awaitPromise": True}
        return self.send("script.evaluate", **asked)["result"]

    def shows(self, selector, text=""):
        """Waits for an element with this text, and returns it."""
        among = f"[...document.querySelectorAll({json.dumps(selector)})]"
        found = f"{among}.find((node) => node.textContent.includes({json.dumps(text)}))"
        return eventually(lambda: self.evaluate(found).get("sharedId"))

    def click(self, selector, text=""):
        origin = {"type": "element", "element": {"sharedId": self.shows(selector, text)}}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        self._perform(
            "pointer", [move, *({"type": t, "button": 0} for t in ("pointerDown", "pointerUp"))]
        )

    def type(self, text, millis=0):
        for key in text:
            presses = [{"type": name, "value": key} for name in ("keyDown", "keyUp")]
            self._perform("key", [*presses, {"type": "pause", "duration": millis}])

    def _perform(self, kind, actions):
        self.in_tab(
            "input.performActions", actions=[{"type": kind, "id": kind, "actions": actions}]
        )


@contextmanager
def firefox(world):
    program, profile, log = (
        world.needs("firefox-esr"),
        world.root / "firefox",
        world.root / "firefox.log",
    )
    profile.mkdir()
    lines = (
        f"user_pref({json.dumps(name)}, {json.dumps(value)});"
        for name, value in _PREFERENCES.items()
    )
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
    ):
        try:
            address = eventually(lambda: re.search(r"ws://\S+(?=\n)", log.read_text()), 60)[0]
            with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
