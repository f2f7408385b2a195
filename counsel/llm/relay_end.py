"""The program that a client starts as its MCP server. It only joins its pipes to a `Relay`.

It is run as a file, with the standard library alone.
"""

import os
import socket
import sys
import threading
from contextlib import suppress


def main(address_file: str) -> None:
    with open(address_file, "rb") as file:
        port, secret = file.read().split()
    relay = socket.create_connection(("127.0.0.1", int(port)))
    relay.sendall(secret + b"\n")

    def pass_on() -> None:
        with suppress(OSError):
            for line in sys.stdin.buffer:
                relay.sendall(line)
        os._exit(0)

    threading.Thread(target=pass_on, daemon=True).start()
    with suppress(OSError):
        while data := relay.recv(65536):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
    os._exit(0)  # The other thread holds stdin, which an orderly exit would wait for.


if __name__ == "__main__":
    main(sys.argv[1])
