"""A stand-in for a vendor's API on loopback, against which a client can be tried for nothing."""

import json
import secrets
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

_MOST_ANSWERS = 3


class StandIn(NamedTuple):
    url: str
    requests: list[bytes]


@contextmanager
def stand_in(path: str, events: Sequence[dict[str, Any]]) -> Iterator[StandIn]:
    """It streams these events to the first few requests for `path`, and refuses every other."""
    secret, requests = secrets.token_hex(16), list[bytes]()
    stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            if is_ours := self.path.partition("?")[0] == f"/{secret}{path}":
                requests.append(body)
            answer = stream.encode() if is_ours and len(requests) <= _MOST_ANSWERS else b""
            self.send_response(200 if answer else 400)
            self.send_header("content-type", "text/event-stream")
            self.send_header("content-length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

        def log_message(self, *_: object) -> None:
            return

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield StandIn(f"http://127.0.0.1:{server.server_port}/{secret}", requests)
        finally:
            server.shutdown()
