"""Small zstd blocks that share a trained dictionary, so that reading one thing unpacks little else."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
import zstandard

from index_builder.format.container import Container, ContainerWriter
from index_builder.kernels import narrowed, offsets_of

SAMPLE_BYTES = 3 << 20
_FRAME = zstandard.FORMAT_ZSTD1_MAGICLESS
_STRINGS_PER_BLOCK = 16
_SEPARATOR = b"\xff"  # no UTF-8 text has it


def write_blocks(writer: ContainerWriter, name: str, blocks: Iterable[bytes], samples: list[bytes]) -> None:
    trained = b""
    with suppress(zstandard.ZstdError):  # too little to learn from
        size = sum(map(len, samples)) // 8
        trained = zstandard.train_dictionary(size, [*samples], k=200, d=6, f=18, steps=1, level=3).as_bytes()
    parameters = zstandard.ZstdCompressionParameters.from_level(
        3,
        source_size=1024,
        dict_size=len(trained),
        format=_FRAME,
        write_dict_id=False,
        hash_log=17,
        chain_log=16,
    )
    dictionary = zstandard.ZstdCompressionDict(trained)
    compress = zstandard.ZstdCompressor(dict_data=dictionary, compression_params=parameters).compress
    sizes: list[int] = []

    def compressed() -> Iterator[bytes]:
        frames = map(compress, blocks)
        while group := list(islice(frames, 1024)):
            sizes.extend(map(len, group))
            yield b"".join(group)

    writer.map(name, compressed())
    writer.pack(f"{name}.sizes", np.array(sizes, np.int32))
    writer.pack(f"{name}.dictionary", np.frombuffer(trained, np.uint8))


class Blocks(threading.local):
    """A decompressor serves one thread, so each thread makes its own."""

    def __init__(self, data: memoryview, offsets: memoryview, dictionary: bytes) -> None:
        self._data, self._offsets = data, offsets
        trained = zstandard.ZstdCompressionDict(dictionary)
        self._decompress = zstandard.ZstdDecompressor(trained, format=_FRAME).decompress

    @classmethod
    def read(cls, container: Container, name: str) -> "Blocks":
        offsets = narrowed(offsets_of(container.unpacked(f"{name}.sizes")))
        return cls(container.view(name), offsets.data, container.unpacked(f"{name}.dictionary").tobytes())

    def unpack(self, numbers: Iterable[int]) -> list[bytes]:
        data, offsets, decompress = self._data, self._offsets, self._decompress
        return [decompress(data[offsets[number] : offsets[number + 1]]) for number in numbers]


def write_string_blocks(writer: ContainerWriter, name: str, strings: Iterable[str]) -> None:
    remaining = iter(strings)
    blocks = []
    count = 0
    while group := list(islice(remaining, _STRINGS_PER_BLOCK)):
        blocks.append(_SEPARATOR.join(map(str.encode, group)))
        count += len(group)
    write_blocks(writer, name, blocks, blocks[:: 1 + 8 * sum(map(len, blocks)) // SAMPLE_BYTES])
    writer.values[name] = count


class StringBlocks(Sequence[str]):
    """A long list of strings, such as URLs, that stays on disk."""

    def __init__(self, container: Container, name: str) -> None:
        self._blocks = Blocks.read(container, name)
        self._count: int = container.values[name]

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> str:  # type: ignore[override]  # no slices
        return self.take([number])[0]

    def take(self, numbers: Sequence[int]) -> list[str]:
        blocks = self._blocks.unpack([number // _STRINGS_PER_BLOCK for number in numbers])
        pairs = zip(blocks, numbers, strict=True)
        return [block.split(_SEPARATOR)[number % _STRINGS_PER_BLOCK].decode() for block, number in pairs]

    def all(self) -> list[str]:
        blocks = self._blocks.unpack(range(-(-self._count // _STRINGS_PER_BLOCK)))
        return [string.decode() for block in blocks for string in block.split(_SEPARATOR)]
