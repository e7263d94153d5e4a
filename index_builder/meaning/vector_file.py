"""A generation's vectors, and its copy of the model that made them. The manifest has their checksums.

table's size (8) | table (MessagePack) | the arrays of `_layout`, each aligned to 64
"""

import mmap
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np

from index_builder.arrays import Array, batches_of, offsets_of
from index_builder.collection.generations import MEANING, add_to_manifest
from index_builder.collection.manifest import checked, read_manifest, sum_file
from index_builder.errors import DamagedIndexError
from index_builder.format import container
from index_builder.meaning.model import Model, ModelCard, quantized

VECTORS, WEIGHTS, TOKENIZER = (MEANING + ending for ending in ("vectors", "onnx", "tokenizer.json"))
FORMAT_VERSION = 3

_BLOCK = 4096  # passages
_MOST_RESIDENT = 32 << 20  # bytes of vectors


class Table(msgspec.Struct):
    card: ModelCard
    fingerprint: str
    dimensions: int
    baseline: float  # see `Model.baseline`
    pages: list[int]  # their numbers in the word index, rising
    sizes: list[int]  # each page's count of passages
    format: int = FORMAT_VERSION
    index_format: int = container.FORMAT_VERSION  # another would number the pages and tokens differently


class _Version(msgspec.Struct):
    format: int
    index_format: int = 0


def _layout(table: Table) -> dict[str, tuple[str, tuple[int, ...]]]:
    count, dimensions, words = sum(table.sizes), table.dimensions, -(-table.dimensions // 64)
    return {
        "centre": ("<f4", (dimensions,)),  # the mean of the unit vectors
        "keys": ("<u8", (count,)),
        "places": ("<i4", (count, 2)),  # start and end, among the page's stored tokens
        "bits": (
            "<u8",
            (words, count + len(table.pages)),
        ),  # `sign_bits` of the next, less the centre, transposed
        # Each passage's, and then each page's *topic*: the mean of its passages' unit vectors, less the centre.
        "vectors": ("i1", (count + len(table.pages), dimensions)),
    }


def unit_vectors(vectors: Array) -> Array:
    floats = vectors.astype(np.float32)
    floats /= np.sqrt(np.einsum("ij,ij->i", floats, floats)).clip(1e-9)[:, None]
    return floats


def sign_bits(centred: Array) -> Array:
    """Binary quantization: one bit a dimension, in words of 64. Centring makes each bit informative."""
    packed = np.packbits(centred > 0, axis=1)
    words = np.zeros((len(centred), -(-packed.shape[1] // 8) * 8), np.uint8)
    words[:, : packed.shape[1]] = packed
    return words.view("<u8")


def write_vectors(
    generation: Path, table: Table, keys: Array, places: Array, vectors: Array, rows: Array
) -> None:
    """Passage `n` has the vector `vectors[rows[n]]`."""

    offsets = offsets_of(table.sizes)

    def blocks() -> Iterator[Array]:
        return (vectors[rows[start : start + _BLOCK]] for start in range(0, len(rows), _BLOCK))

    def topics() -> Iterator[Array]:
        for first, end in batches_of(offsets, _BLOCK):
            centred = unit_vectors(vectors[rows[offsets[first] : offsets[end]]]) - centre
            yield quantized(np.add.reduceat(centred, offsets[first:end] - offsets[first]))

    centre = np.sum([unit_vectors(block).sum(axis=0) for block in blocks()], axis=0) / len(rows)
    bits = np.concatenate(
        [*map(sign_bits, chain((unit_vectors(it) - centre for it in blocks()), topics()))]
    ).T
    path = generation / VECTORS
    temporary = path.with_name(f".{path.name}.new")
    with temporary.open("wb") as file:
        encoded = msgspec.msgpack.encode(table)
        file.write(len(encoded).to_bytes(8, "little") + encoded)
        for (dtype, _), pieces in zip(
            _layout(table).values(),
            ([centre], [keys], [places], [bits], chain(blocks(), topics())),
            strict=True,
        ):
            file.write(bytes(-file.tell() % 64))
            file.writelines(piece.astype(dtype).tobytes() for piece in pieces)
    temporary.replace(path)
    add_to_manifest(generation, [VECTORS, WEIGHTS, TOKENIZER])


def store_model(generation: Path, model: Model, others: list[Path]) -> None:
    """With its own copy, a generation is searched anywhere without a download. Generations share it by hard links."""
    for name, source in ((WEIGHTS, model.weights), (TOKENIZER, model.tokenizer)):
        target, wanted = generation / name, sum_file(source)
        temporary = target.with_name(f".{target.name}.new")
        temporary.unlink(missing_ok=True)
        for other in reversed(others):
            with suppress(OSError):
                if other != generation and sum_file(other / name) == wanted:
                    os.link(other / name, temporary)
                    break
        else:
            shutil.copyfile(source, temporary)
        temporary.replace(target)


def read_vectors(generation: Path) -> tuple[Table, dict[str, Array]] | None:
    """None if the generation has none that this version reads. Raises DamagedIndexError."""
    if VECTORS not in read_manifest(generation).files:
        return None
    try:
        with checked(generation, VECTORS).open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise DamagedIndexError(f"Cannot read {generation / VECTORS}: {error.strerror}.") from error
    offset = 8 + int.from_bytes(data[:8], "little")
    if msgspec.msgpack.decode(data[8:offset], type=_Version) != _Version(
        FORMAT_VERSION, container.FORMAT_VERSION
    ):
        return None
    table, arrays = msgspec.msgpack.decode(data[8:offset], type=Table), {}
    for name, (dtype, shape) in _layout(table).items():
        offset += -offset % 64
        arrays[name] = np.ndarray(shape, dtype, data, offset)
        offset += arrays[name].nbytes
    return table, arrays


def release(section: Array) -> None:
    """Unmaps what has been read of the file's last array, which would otherwise stay in this process's memory."""
    if section.nbytes > _MOST_RESIDENT and isinstance(data := section.base, mmap.mmap):
        data.madvise(mmap.MADV_DONTNEED, (len(data) - section.nbytes) // mmap.PAGESIZE * mmap.PAGESIZE)


def stored_model(generation: Path, card: ModelCard) -> Model:
    """Raises DamagedIndexError."""
    return Model(card, checked(generation, WEIGHTS), checked(generation, TOKENIZER))
