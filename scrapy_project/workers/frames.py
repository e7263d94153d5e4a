"""Messages between processes. Each is preceded by its length."""

from typing import BinaryIO

FRAME_HEADER = 4


def frame(message: bytes) -> bytes:
    return len(message).to_bytes(FRAME_HEADER) + message


def write_frame(stream: BinaryIO, message: bytes) -> None:
    stream.write(frame(message))
    stream.flush()


def read_frame(stream: BinaryIO) -> bytes:
    """The next message; empty at the end of the stream."""
    size = int.from_bytes(stream.read(FRAME_HEADER))
    message = stream.read(size)
    return message if len(message) == size else b""
