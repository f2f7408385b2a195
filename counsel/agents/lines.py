"""Records from a JSON Lines file that may be damaged, or still being written."""

import json
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import Any, BinaryIO

import msgspec

from counsel.core.patterns import regex

LINE_LIMIT = 64 * 1024 * 1024
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_PADDING = regex(r"[\s\x00\ufeff]*")
_SURROGATE = regex("[\ud800-\udfff]")


class Lines:
    """Reads records. `offset` is then where the next read should start."""

    def __init__(
        self,
        file: BinaryIO,
        offset: int,
        record_type: Any,
        matters: Callable[[dict[str, Any]], bool],
    ) -> None:
        self.offset = offset
        self.skipped = 0
        self.oversized = 0
        self._file = file
        self._decode = msgspec.json.Decoder(record_type).decode
        self._matters = matters

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        more = True
        while more:
            records, more = self.read(1)
            yield from records

    def read(self, most: int) -> tuple[list[tuple[int, Any]], bool]:
        """About so many bytes of records, each with its offset, and whether there may be more."""
        readline, decode, stop = self._file.readline, self._decode, self.offset + most
        found: list[tuple[int, Any]] = []
        while self.offset < stop and (line := readline(LINE_LIMIT)):
            try:
                found.append((self.offset, decode(line)))
            except _UNREADABLE:
                if len(line) == LINE_LIMIT and not line.endswith(b"\n"):
                    self._pass_over_long_line()
                    continue
                records, whole = self._recover(line)
                if not whole and not line.endswith(b"\n"):
                    break  # The agent is still writing it.
                self.skipped += not whole
                found += [(self.offset, record) for record in records]
            self.offset += len(line)
        return found, self.offset >= stop

    def _pass_over_long_line(self) -> None:
        self.offset += LINE_LIMIT
        while rest := self._file.readline(1024 * 1024):
            self.offset += len(rest)
            if rest.endswith(b"\n"):
                break
        self.skipped += 1
        self.oversized += 1

    def _recover(self, line: bytes) -> tuple[list[Any], bool]:
        """What can be read from a line, and whether that was all of it."""
        text = line.decode(errors="replace")
        records: list[Any] = []
        whole, position = True, 0
        while (position := _after_padding(text, position)) < len(text):
            try:
                value, position = json.JSONDecoder(strict=False).raw_decode(text, position)
                clean = _SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False))
            except (ValueError, RecursionError):
                return records, False
            try:
                records.append(self._decode(clean))
            except _UNREADABLE:
                # A record of a type that we do not read may have any shape.
                whole = whole and isinstance(value, dict) and not self._matters(value)
        return records, whole


def _after_padding(text: str, position: int) -> int:
    padding = _PADDING.match(text, position)
    return padding.end() if padding else position


def record_in(text: bytes, record_type: Any) -> Any:
    """The one record in a text that may be damaged, or None."""
    try:
        return msgspec.json.decode(text, type=record_type)
    except _UNREADABLE:
        lines = Lines(BytesIO(text.replace(b"\n", b" ")), 0, record_type, lambda _: True)
        return next((record for _, record in lines), None)
