"""How pages depend on each other: which yield to others, and which may quote which."""

from typing import NamedTuple, Self

from index_builder.arrays import Array
from index_builder.format.codecs.groups import Groups
from index_builder.format.container import Container, ContainerWriter

# What a page is. All but the first yield to other pages in the ranking.
ORDINARY, LISTING, ATTACHMENT, TALK = range(4)


class Relations(NamedTuple):
    roles: Array  # of each page
    parents: Array  # 1 + the page that an attachment or talk page is about, or a listing's first page; else 0
    teased: Groups  # for each page, the pages of which it may show a title or an excerpt

    @classmethod
    def read(cls, container: Container) -> Self:
        return cls(
            container.unpacked("roles"), container.unpacked("parents"), Groups.read(container, "teased")
        )

    def write(self, writer: ContainerWriter) -> None:
        writer.pack("roles", self.roles)
        writer.pack("parents", self.parents)
        self.teased.write(writer, "teased")
