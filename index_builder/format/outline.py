"""Where each document's parts lie among the positions: its opening lines, headings, boilerplate and anchors."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from index_builder.format.blocks import write_string_blocks
from index_builder.format.container import Container, ContainerWriter
from index_builder.format.elias_fano import Lists, write_list
from index_builder.format.lines import OPENING_LINES
from index_builder.kernels import Array, narrowed, offsets_of


class Outline(NamedTuple):
    openings: Array  # document d's opening line k starts at [4 * d + k]; the last item is the end of them all
    spans: Lists  # one list: where each heading starts, and each stretch of body or of boilerplate
    span_kinds: Array
    anchors: Lists  # one list: where the text that each fragment leads to starts

    @classmethod
    def read(cls, container: Container, name: str) -> Self:
        return cls(
            narrowed(offsets_of(container.unpacked(f"{name}.openings"))[1:]),
            Lists.read(container, f"{name}.spans"),
            container.unpacked(f"{name}.span_kinds"),
            Lists.read(container, f"{name}.anchors"),
        )


def write_outline(
    writer: ContainerWriter,
    name: str,
    openings: Array,
    spans: Array,
    span_kinds: Array,
    anchors: Array,
    fragments: Iterable[str],
) -> None:
    writer.pack(f"{name}.openings", np.diff(openings, prepend=0).astype(np.int32))
    starts = openings[::OPENING_LINES]
    by_document = (starts, spans.searchsorted(starts), anchors.searchsorted(starts))
    # The most positions, spans or anchors of one document: the room that a reader needs.
    writer.values[f"{name}.longest"] = max(int(np.diff(firsts).max(initial=0)) for firsts in by_document) + 1
    write_list(writer, f"{name}.spans", spans, int(openings[-1]))
    writer.pack(f"{name}.span_kinds", span_kinds)
    write_list(writer, f"{name}.anchors", anchors, int(openings[-1]))
    write_string_blocks(writer, f"{name}.fragments", fragments)
