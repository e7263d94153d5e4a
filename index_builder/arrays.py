"""Arrays of consecutive pieces."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def offsets_of(lengths: Array | list[int]) -> Array:
    """Where each of some consecutive pieces starts, and then where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    offsets[1:] = lengths
    return offsets.cumsum(out=offsets)


def batches_of(offsets: Array, size: int) -> Iterator[tuple[int, int]]:
    """Ranges of pieces, of about `size` each."""
    edges = np.searchsorted(offsets, range(size, offsets[-1], size)).tolist()
    return pairwise(sorted({0, *edges, len(offsets) - 1}))


def count_unique(keys: Array) -> tuple[Array, Array]:
    """The different keys of a sorted array, and their counts."""
    is_first = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
    firsts = np.flatnonzero(is_first)
    return keys[firsts], np.diff(firsts, append=len(keys))


def narrowed(rising: Array) -> Array:
    """Halve the memory that a server holds an array in, if its last value allows."""
    return rising.astype(np.int32) if rising[-1] < 1 << 31 else rising


def joined(arrays: list[Array], dtype: type[np.generic] = np.int64) -> Array:
    """Concatenate arrays, of which there may be none."""
    return np.concatenate([np.zeros(0, dtype), *arrays], dtype=dtype, casting="unsafe")
