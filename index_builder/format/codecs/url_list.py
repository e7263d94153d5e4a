"""A long list of URLs. Each is a folder, which is stored once, and a name."""

from collections.abc import Sequence

import numpy as np

from index_builder.arrays import Array
from index_builder.format.codecs.front_coding import TEXT_END
from index_builder.format.codecs.strings import Strings, copy_bytes, texts_in
from index_builder.format.container import Container, ContainerWriter
from index_builder.jit.kernels import kernel

_BYTES_AT_ONCE = 1 << 18


class UrlList(Sequence[str]):
    def __init__(self, folders: Strings, owners: Array, names: Strings) -> None:
        self._folders, self._owners, self._names = folders, owners, names
        self._longest = 8 + sum(int(np.diff(strings.offsets).max(initial=0)) for strings in (folders, names))

    @classmethod
    def read(cls, container: Container, name: str) -> "UrlList":
        folders, names = Strings.read(container, f"{name}.folders"), Strings.read(container, f"{name}.names")
        return cls(folders, container.unpacked(name), names)

    def write(self, writer: ContainerWriter, name: str) -> None:
        self._folders.write(writer, f"{name}.folders")
        writer.pack(name, self._owners, deltas=True)
        self._names.write(writer, f"{name}.names")

    def __len__(self) -> int:
        return len(self._owners)

    def __getitem__(self, number: int) -> str:  # type: ignore[override]  # no slices
        return self.take([number])[0]

    def take(self, numbers: Sequence[int] | Array) -> list[str]:
        if (size := len(numbers) * self._longest) > _BYTES_AT_ONCE and len(numbers) > 1:
            return self.take(numbers[: len(numbers) // 2]) + self.take(numbers[len(numbers) // 2 :])
        wanted, out = np.ascontiguousarray(numbers, np.int64), np.empty(size, np.uint8)
        return texts_in(out, _join(*self._folders, self._owners, *self._names, wanted, out))

    def all(self) -> list[str]:
        return self.take(np.arange(len(self)))


@kernel
def _join(
    folders: Array,
    folder_offsets: Array,
    owners: Array,
    names: Array,
    offsets: Array,
    numbers: Array,
    out: Array,
) -> int:
    size = 0
    for number in numbers:
        size = copy_bytes(
            folders, folder_offsets[owners[number]], folder_offsets[owners[number] + 1], out, size
        )
        size = copy_bytes(names, offsets[number], offsets[number + 1], out, size)
        out[size] = TEXT_END
        size += 1
    return size
