"""Headings, and the fragments that lead to them."""

from index_builder.jit.kernels import inlined
from scrapy_project.extraction.html.kernels import tags
from scrapy_project.extraction.html.kernels.attributes import ID
from scrapy_project.extraction.html.kernels.buffers import (
    HEADINGS,
    LINES,
    ParseBuffers,
    Record,
    put_bytes,
    put_number,
    put_string,
)
from scrapy_project.extraction.html.kernels.characters import NEWLINE, SPACE, count_characters
from scrapy_project.extraction.html.kernels.lexbor import value_of

_CHARACTERS = 1000  # a longer heading has lost its end tag, and is ignored
_PILCROW = tuple("¶".encode())


@inlined
def end_heading(buffers: ParseBuffers, heading: Record, parent: Record) -> None:
    """Append the heading, whose line has just been ended, and its fragment."""
    state, line, fragment = buffers.state, heading.line, buffers.state.fragment
    if line == buffers.counts[LINES] or (heading.kind == tags.TERM and not fragment):
        return
    if count_characters(buffers.strings[LINES], heading.start, state.line_start - 1) > _CHARACTERS:
        return
    _drop_pilcrows(buffers, heading)
    # A heading without an id takes the one just before it. Its section's id may be a line further up.
    is_in_target = state.target_line == line - 1 and parent.attributes[ID] == state.target
    if not fragment and (state.target_line == line or is_in_target):
        fragment = state.target
    state.target = 0
    put_string(buffers, HEADINGS, buffers.strings[LINES], heading.start, state.line_start - 1)
    put_bytes(buffers, HEADINGS, value_of(fragment))
    put_number(buffers, HEADINGS, heading.kind - tags.HEADING + 1)
    put_number(buffers, HEADINGS, line)


@inlined
def _drop_pilcrows(buffers: ParseBuffers, heading: Record) -> None:
    """Strip permalink signs (¶) from the end of the line, unless they are all that it has."""
    text, end = buffers.strings[LINES], buffers.state.line_start - 1
    while end > heading.start + 2 and text[end - 2] == _PILCROW[0] and text[end - 1] == _PILCROW[1]:
        end -= 3 if text[end - 3] == SPACE else 2
    text[end] = NEWLINE
    buffers.sizes[LINES] = buffers.numbers[LINES, heading.line] = buffers.state.line_start = end + 1
