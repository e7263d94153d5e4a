"""What each document is called from outside: the texts of links to it, and the fragments of its sections.

A name is 24 bits of a hash of its terms that ignores their order, and 8 bits of strength.
"""

from typing import NamedTuple, Self, TypeVar

import numpy as np

from index_builder.arrays import Array, narrowed, offsets_of
from index_builder.format.container import Container, ContainerWriter

CODE_MASK = (1 << 24) - 1
Number = TypeVar("Number", int, Array)


def term_code(term: Number) -> Number:
    """A name's code is the sum of these, under CODE_MASK."""
    mixed = term * 0x5BD1E995 + 0x9E3779B9 & 0xFFFFFFFF
    mixed = (mixed ^ mixed >> 15) * 0x2C1B3C6D & 0xFFFFFFFF
    code: Number = (mixed ^ mixed >> 12) * 0x297A2D39 >> 16 & CODE_MASK
    return code


class Names(NamedTuple):
    offsets: Array
    entries: Array  # code << 8 | strength

    @classmethod
    def read(cls, container: Container, name: str) -> Self:
        return cls(container.unpacked(f"{name}.offsets"), container.mapped(name, np.uint32))


def write_names(
    writer: ContainerWriter, name: str, documents: int, owners: Array, codes: Array, strengths: Array
) -> None:
    keys = np.sort(owners.astype(np.int64) << 32 | (codes & CODE_MASK) << 8 | strengths)
    strongest = keys[np.diff(keys >> 8, append=-1) != 0]
    writer.map(name, [strongest.astype(np.uint32)])
    writer.pack(
        f"{name}.offsets",
        narrowed(offsets_of(np.bincount(strongest >> 32, minlength=documents))),
        deltas=True,
    )
