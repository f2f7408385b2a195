"""Reading a `.zst` file as a stream, in bounded memory."""

import errno
import io
from collections.abc import Iterator
from typing import Any, BinaryIO

import zstandard

# The decompressor takes no limit on its output, and this much can become 32 MB.
_STEP = 1024


def open_compressed(path: str) -> BinaryIO:
    """It can seek only forwards. Damage, and a missing end, are an `OSError`."""
    return io.BufferedReader(_Stream(open(path, "rb")), 256 * 1024)


class _Stream(io.RawIOBase):
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._pieces = file, _decompressed(file)
        self._rest, self._position = memoryview(b""), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        while whence == io.SEEK_SET and self._take(max(0, offset - self._position)):
            pass
        return self._position

    def readinto(self, buffer: Any) -> int:
        piece = self._take(len(buffer))
        buffer[: len(piece)] = piece
        return len(piece)

    def close(self) -> None:
        self._file.close()
        super().close()

    def _take(self, most: int) -> memoryview:
        rest = self._rest or memoryview(next(self._pieces, b""))
        piece, self._rest = rest[:most], rest[most:]
        self._position += len(piece)
        return piece


def _decompressed(file: BinaryIO) -> Iterator[bytes]:
    decompressor = zstandard.ZstdDecompressor()
    frame, begun, left = decompressor.decompressobj(), False, b""
    try:
        while data := left or file.read(_STEP):
            piece, begun, left = frame.decompress(data), not frame.eof, frame.unused_data
            if frame.eof:
                frame = decompressor.decompressobj()
            if piece:
                yield piece
    except zstandard.ZstdError as error:
        raise OSError(errno.EIO, "the compressed data is damaged") from error
    if begun:
        raise OSError(errno.EIO, "the compressed data is cut short")
