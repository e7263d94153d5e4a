"""The lines of each document that a link can lead to."""

from typing import NamedTuple, Self

import numpy as np

from index_builder.arrays import Array
from index_builder.format.codecs.groups import Groups
from index_builder.format.codecs.strings import Strings
from index_builder.format.container import Container, ContainerWriter


class Anchors(NamedTuple):
    places: Groups  # by document: where in it each such line starts, in order
    names: Array  # each one's number in `fragments`
    fragments: Strings

    @classmethod
    def read(cls, container: Container, name: str) -> Self:
        places, names = Groups.read(container, name), container.unpacked(f"{name}.names")
        return cls(places, names, Strings.read(container, f"{name}.fragments"))

    def fragment(self, anchor: int) -> str:
        return self.fragments.at(self.names.item(anchor))

    def write(self, writer: ContainerWriter, name: str) -> None:
        self.places.write(writer, name)
        writer.pack(f"{name}.names", self.names.astype(np.int32), deltas=True)
        self.fragments.write(writer, f"{name}.fragments")
