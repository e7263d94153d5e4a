"""Every document's text, as chunk numbers in small compressed blocks.

Chunks are numbered commonest first, and a number takes one to five bytes. A block is found by the position
of its first word, so a snippet unpacks only the block that it is in.
"""

from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise

import numpy as np

from index_builder.format.blocks import SAMPLE_BYTES, Blocks, write_blocks
from index_builder.format.container import Container, ContainerWriter
from index_builder.format.strings import Strings
from index_builder.kernels import PADDING, Array, inlined, kernel, load_word, narrowed, offsets_of, store_word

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

    stride = max(3, 2 * total // SAMPLE_BYTES)
    whole = (
        tokens[: len(tokens) - len(tokens) % BLOCK_CHUNKS].reshape(-1, BLOCK_CHUNKS) for tokens in runs()
    )
    samples = [block for rows in whole for block in blocks(rows[::stride].flatten())[0]]
    write_blocks(writer, f"{name}.blocks", all_blocks(), samples)
    writer.pack(f"{name}.block_widths", np.concatenate(block_widths))
    writer.pack(f"{name}.widths", widths.astype(np.int16) if widths.max() < 1 << 15 else widths)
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
        self._block_starts = narrowed(offsets_of(container.unpacked(f"{name}.block_widths")))
        self._blocks = Blocks.read(container, f"{name}.blocks")

    def unpack(self, stretches: Array) -> tuple[Array, Array]:
        """Unpack the blocks that hold some stretches, whose rows start with a first and a last position.

        Returns their bytes, and for each stretch a row: its first byte, its end, and the first byte's position.
        A stretch that ends before it starts is empty.
        """
        places = np.zeros((len(stretches), 3), np.int64)
        numbers = np.empty(4 * len(stretches), np.int64)
        while (count := _find_blocks(self._block_starts, stretches, places, numbers)) < 0:
            numbers = np.empty(2 * len(numbers), np.int64)
        blocks = self._blocks.unpack(numbers[:count].tolist())
        places[:, :2] = np.array([0, *accumulate(map(len, blocks))])[places[:, :2]]
        return np.frombuffer(b"".join([*blocks, PADDING]), np.uint8), places


@kernel
def _find_blocks(starts: Array, stretches: Array, places: Array, numbers: Array) -> int:
    """List the blocks, sharing those of neighbouring stretches. Returns their count, or -1 if there is no room."""
    count = run = 0  # the blocks from `run` on are consecutive
    for stretch in range(len(stretches)):
        if stretches[stretch, 1] < stretches[stretch, 0]:
            continue
        first, high = 0, len(starts) - 1
        if count and starts[numbers[run]] < stretches[stretch, 0] <= starts[numbers[count - 1] + 1]:
            first, high = numbers[run], numbers[count - 1] + 1
        else:
            run = count
        while high - first > 1:
            middle = (first + high) >> 1
            first, high = (middle, high) if starts[middle] < stretches[stretch, 0] else (first, middle)
        end = first + 1
        while end < len(starts) - 1 and starts[end] <= stretches[stretch, 1]:
            end += 1
        at = run + first - numbers[run] if run < count else count
        if at + end - first > len(numbers):
            return -1
        for block in range(first, end):
            numbers[at + block - first] = block
        count = max(count, at + end - first)
        places[stretch, 0], places[stretch, 1], places[stretch, 2] = at, at + end - first, starts[first]
    return count
