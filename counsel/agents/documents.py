"""A session that is kept as one JSON document, with its `messages` in a list."""

import errno
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from counsel.agents.lines import LINE_LIMIT, record_in

# As JSON.stringify lays it out, with an indent of two.
_LIST, _NEXT, _END = b'\n  "messages": [', b"\n    {\n", b"\n  ]"


class Document(NamedTuple):
    head: dict[str, Any]  # all but its messages
    messages: list[bytes]  # as JSON, each of which may be damaged

    def records(self, record_type: Any) -> Iterator[Any]:
        """None stands for one that cannot be read."""
        return (record_in(message, record_type) for message in self.messages)


def is_document(path: str) -> bool:
    with open(path, "rb") as file:
        return path.endswith(".json") or file.readline(8).strip() == b"{"


def document_in(path: str) -> Document:
    """If it is damaged or half written, its layout still tells the messages apart."""
    with open(path, "rb") as file:
        text = file.read(LINE_LIMIT + 1)
    if len(text) > LINE_LIMIT:
        raise OSError(errno.EFBIG, f"it is one document of over {LINE_LIMIT >> 20} MB")
    try:
        fields = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
        listed = msgspec.json.decode(fields.pop("messages", b"[]"), type=list[msgspec.Raw])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return _salvaged(text.replace(b"\r\n", b"\n"))
    head = {name: record_in(bytes(value), Any) for name, value in fields.items()}
    return Document(head, list(map(bytes, listed)))


def _salvaged(text: bytes) -> Document:
    start, found, rest = text.partition(_LIST)
    whole = record_in(start.rstrip(b",") + b"}" if found else text, dict[str, Any]) or {}
    if isinstance(listed := whole.pop("messages", None), list):
        return Document(whole, list(map(msgspec.json.encode, listed)))
    pieces = rest.partition(_END)[0].split(_NEXT)[1:]
    return Document(whole, [b"{" + piece.rstrip(b",") for piece in pieces])
