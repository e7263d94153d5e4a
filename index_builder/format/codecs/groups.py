"""A ragged array: many short lists of numbers, as offsets into one array (compressed sparse rows)."""

from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array, offsets_of
from index_builder.format.container import Container, ContainerWriter
from index_builder.jit.kernels import kernel


class Groups(NamedTuple):
    offsets: Array
    items: Array

    @classmethod
    def of(cls, sizes: Array, items: Array) -> "Groups":
        return cls(offsets_of(sizes).astype(np.int32), items.astype(np.int32, copy=False))

    @classmethod
    def read(cls, container: Container, name: str) -> "Groups":
        return cls(container.unpacked(f"{name}.offsets"), container.unpacked(name))

    def write(self, writer: ContainerWriter, name: str) -> None:
        writer.pack(f"{name}.offsets", self.offsets, deltas=True)
        writer.pack(name, self.items, deltas=True)

    def at(self, number: int) -> Array:
        return self.items[self.offsets[number] : self.offsets[number + 1]]

    def sizes(self, numbers: Array) -> Array:
        sizes: Array = self.offsets[numbers + 1] - self.offsets[numbers]
        return sizes

    def take(self, numbers: Array) -> "Groups":
        starts, sizes = self.offsets[numbers], self.sizes(numbers)
        offsets = offsets_of(sizes)
        return Groups.of(sizes, self.items[np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes)])

    def inverted(self, count: int) -> "Groups":
        """For each number below `count`, the groups that have it, in order."""
        inverse = Groups(np.zeros(count + 2, np.int32), np.empty_like(self.items))
        _invert(self, inverse)
        return Groups(inverse.offsets[:-1], inverse.items)


@kernel
def _invert(groups: Groups, inverse: Groups) -> None:
    """A counting sort. The offsets are shifted by one, so that they serve as write cursors too."""
    for item in groups.items:
        inverse.offsets[item + 2] += 1
    for item in range(2, len(inverse.offsets)):
        inverse.offsets[item] += inverse.offsets[item - 1]
    for group in range(len(groups.offsets) - 1):
        for item in groups.items[groups.offsets[group] : groups.offsets[group + 1]]:
            inverse.items[inverse.offsets[item + 1]] = group
            inverse.offsets[item + 1] += 1
