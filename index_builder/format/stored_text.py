"""Every document's text, as chunk numbers in small compressed blocks.

Chunks are numbered commonest first, and a number takes one to five bytes. A block is found by the position
of its first word, so a snippet unpacks only the block that it is in.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from index_builder.format.blocks import SAMPLE_BYTES, Blocks, write_blocks
from index_builder.format.container import Container, ContainerWriter
from index_builder.format.strings import Strings
from index_builder.kernels import PADDING, Array, inlined, kernel, load_word, offsets_of, store_word

BLOCK_CHUNKS = 512
_TWO_BYTES, _THREE_BYTES, _FIVE_BYTES = 160, 224, 255  # the first byte tells the length
_FIRST_OF_THREE = _TWO_BYTES + (_THREE_BYTES - _TWO_BYTES << 8)
_FIRST_OF_FIVE = _FIRST_OF_THREE + (_FIVE_BYTES - _THREE_BYTES << 16)


def write_stored_text(
    writer: ContainerWriter,
    name: str,
    chunks: Strings,
    widths: Array,
    runs: Callable[[], Iterator[Array]],
    total: int,
) -> None:
    """`runs()` gives the `total` chunk numbers, a stretch at a time. A chunk's width is the positions it takes."""
    block_widths = [np.zeros(0, np.int64)]

    def blocks(tokens: Array) -> tuple[list[bytes], Array]:
        count = -(-len(tokens) // BLOCK_CHUNKS)
        data = np.empty(5 * len(tokens) + len(PADDING), np.uint8)
        ends, spanned = np.zeros(count + 1, np.int64), np.zeros(count, np.int64)
        _encode(tokens, widths, data, ends, spanned)
        return [data[start:end].tobytes() for start, end in pairwise(ends.tolist())], spanned

    def all_blocks() -> Iterator[bytes]:
        for tokens in runs():
            encoded, spanned = blocks(tokens)
            block_widths.append(spanned)
            yield from encoded

    stride = max(4, 2 * total // SAMPLE_BYTES)
    whole = (
        tokens[: len(tokens) - len(tokens) % BLOCK_CHUNKS].reshape(-1, BLOCK_CHUNKS) for tokens in runs()
    )
    samples = [block for rows in whole for block in blocks(rows[::stride].flatten())[0]]
    write_blocks(writer, f"{name}.blocks", all_blocks(), samples)
    writer.pack(f"{name}.block_widths", np.concatenate(block_widths))
    writer.pack(f"{name}.widths", widths)
    chunks.write(writer, f"{name}.chunks")


@kernel
def _encode(tokens: Array, widths: Array, data: Array, ends: Array, spanned: Array) -> None:
    at = 0
    for block in range(len(spanned)):
        width = 0
        for token in tokens[block * BLOCK_CHUNKS : (block + 1) * BLOCK_CHUNKS]:
            width += widths[np.uintp(token)]
            if token < _FIRST_OF_THREE:
                over = token - _TWO_BYTES
                store_word(data, at, token if over < 0 else _TWO_BYTES + (over >> 8) | (over & 0xFF) << 8)
                at += 1 + (over >= 0)
            elif token < _FIRST_OF_FIVE:
                over = token - _FIRST_OF_THREE
                store_word(data, at, _THREE_BYTES + (over >> 16) | (over & 0xFFFF) << 8)
                at += 3
            else:
                store_word(data, at, _FIVE_BYTES | token << 8)
                at += 5
        ends[block + 1], spanned[block] = at, width


@inlined
def next_token(data: Array, at: int) -> tuple[int, int]:
    """The chunk number at a place in unpacked blocks, and the place after it."""
    word = load_word(data, at)
    first = word & 0xFF
    if first < _THREE_BYTES:
        is_long = _TWO_BYTES - 1 - first >> 63  # all ones or none: a branch here would be a coin toss
        return first + (255 * (first - _TWO_BYTES) + (word >> 8 & 0xFF) & is_long), at + 1 - is_long
    if first < _FIVE_BYTES:
        return _FIRST_OF_THREE + (first - _THREE_BYTES << 16 | word >> 8 & 0xFFFF), at + 3
    return word >> 8 & 0xFFFFFFFF, at + 5


class StoredText:
    def __init__(self, container: Container, name: str) -> None:
        self.chunks = Strings.read(container, f"{name}.chunks")
        self.widths = container.unpacked(f"{name}.widths")
        self._block_starts = offsets_of(container.unpacked(f"{name}.block_widths"))
        self._blocks = Blocks.read(container, f"{name}.blocks")

    def unpack(self, first_positions: Array, last_positions: Array) -> tuple[Array, Array]:
        """Unpack the blocks that hold some stretches of positions.

        Returns their bytes, and for each stretch a row: its first byte, its end, and the first byte's position.
        """
        starts = self._block_starts
        firsts = np.maximum(starts.searchsorted(first_positions) - 1, 0).tolist()
        ends = starts[:-1].searchsorted(last_positions, "right").tolist()
        numbers = sorted(
            {number for first, end in zip(firsts, ends, strict=True) for number in range(first, end)}
        )
        blocks = self._blocks.unpack(numbers)
        at, places = 0, {}
        for number, block in zip(numbers, blocks, strict=True):
            places[number] = (at, at := at + len(block))
        rows = [
            (places[first][0], places[end - 1][1], starts.item(first))
            for first, end in zip(firsts, ends, strict=True)
        ]
        return np.frombuffer(b"".join([*blocks, PADDING]), np.uint8), np.array(rows, np.int64)
