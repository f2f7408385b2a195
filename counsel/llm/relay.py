"""counsel's tools for a client that takes tools only from a program which it starts itself.

That program is `relay_end.py`. It connects on loopback, with a secret from the private folder.
"""

import json
import secrets
import socket
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer

from counsel.core.documents import at
from counsel.llm.dialogue import Dialogue
from counsel.llm.hosted import without_tools
from counsel.llm.process import ClientProcess, Json, table
from counsel.llm.tool_server import reply_to


class Relay:
    def __init__(self, process: ClientProcess, dialogue: Dialogue, address: Path) -> None:
        end = Path(__file__).with_name("relay_end.py")
        self.command = [sys.executable, "-I", "-S", str(end), str(address)]
        self.ends: list[socket.socket] = []
        self._process, self._dialogue, self._has_listed = process, dialogue, False

    def events(self) -> Iterator[Json]:
        """The client's own. Its calls are answered in between, so a slow one is not silence."""
        for event in self._process.events():
            if "relayed" not in event:
                yield event
            elif "id" in (message := table(event["relayed"])) and "method" in message:
                self._has_listed |= message["method"] == "tools/list"
                reply = json.dumps(reply_to(message, self._dialogue), ensure_ascii=False)
                with suppress(OSError):  # If it has gone, the client says why.
                    self.ends[event["end"]].sendall(reply.encode(errors="replace") + b"\n")

    def require_tools(self, client: str) -> None:
        """A client goes on without a server that did not start."""
        if self._dialogue.conversation.tools and not self._has_listed:
            raise without_tools(client, f"{client} never listed them")


@contextmanager
def relay_for(
    process: ClientProcess, dialogue: Dialogue, added: Collection[str] = ()
) -> Iterator[Relay]:
    """`added` are arguments that the client gives its model, and our tools do not take."""
    secret = secrets.token_hex(16)

    class Handler(StreamRequestHandler):
        def handle(self) -> None:
            with suppress(OSError, ValueError, RecursionError):
                if secrets.compare_digest(self.rfile.readline(99).strip(), secret.encode()):
                    relay.ends.append(self.connection)
                    end = relay.ends.index(self.connection)
                    for line in self.rfile:
                        message = json.loads(line)
                        for name in added:
                            table(at(message, "params.arguments")).pop(name, None)
                        process.post({"relayed": message, "end": end})

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        address = process.file("relay", f"{server.server_address[1]} {secret}")
        relay = Relay(process, dialogue, address)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield relay
        finally:
            server.shutdown()
            for end in relay.ends:
                with suppress(OSError):
                    end.shutdown(socket.SHUT_RDWR)
