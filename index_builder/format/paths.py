"""A long list of addresses. Each is a folder, which is stored once, and a name."""

from collections.abc import Iterable, Sequence

from index_builder.format.container import Container, ContainerWriter
from index_builder.format.strings import Strings
from index_builder.kernels import Array


class Paths(Sequence[str]):
    def __init__(self, folders: Strings, owners: Array, names: Strings) -> None:
        self._folders, self._owners, self._names = folders, owners, names
        self._views = [array.data for array in (*folders, owners, *names)]

    @classmethod
    def read(cls, container: Container, name: str) -> "Paths":
        folders, names = Strings.read(container, f"{name}.folders"), Strings.read(container, f"{name}.names")
        return cls(folders, container.summed(name), names)

    def write(self, writer: ContainerWriter, name: str) -> None:
        self._folders.write(writer, f"{name}.folders")
        writer.pack_differences(name, self._owners)
        self._names.write(writer, f"{name}.names")

    def __len__(self) -> int:
        return len(self._owners)

    def __getitem__(self, number: int) -> str:  # type: ignore[override]  # no slices
        return self.take([number])[0]

    def take(self, numbers: Iterable[int]) -> list[str]:
        folders, folder_starts, owners, names, starts = self._views
        return [
            str(folders[folder_starts[owners[at]] : folder_starts[owners[at] + 1]], "utf-8")
            + str(names[starts[at] : starts[at + 1]], "utf-8")
            for at in numbers
        ]

    def all(self) -> list[str]:
        folders = self._folders.as_text()
        return [
            folders[owner] + name for owner, name in zip(self._owners.data, self._names.each(), strict=True)
        ]
