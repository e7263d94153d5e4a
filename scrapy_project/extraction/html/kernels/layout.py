"""What plain lines lose: the white space of code, the cells of tables, the numbers of lists, and captions."""

from index_builder.arrays import Array
from index_builder.jit.kernels import called, inlined, wide
from scrapy_project.extraction.html.kernels import lexbor, tags
from scrapy_project.extraction.html.kernels.attributes import (
    CLASS,
    COLSPAN,
    REVERSED,
    ROWSPAN,
    START,
    TYPE,
    VALUE,
)
from scrapy_project.extraction.html.kernels.buffers import (
    CAPTIONS,
    CELLS,
    CODE,
    GAPS,
    LINES,
    LIST_ITEMS,
    TABLE_ROWS,
    TABLES,
    ParseBuffers,
    Record,
    put_numbers,
    put_space,
    put_string,
    put_words,
    start_of,
)
from scrapy_project.extraction.html.kernels.characters import (
    SPACE,
    ascii_of,
    contains,
    count_characters,
    is_digit,
)
from scrapy_project.extraction.html.kernels.lexbor import first_child, next_sibling, tag_number, value_of

CELL_FIELDS = 5
_CAPTION_LINES, _CAPTION_BYTES = 3, 120  # more text beside a picture is prose
_CAPTION = ascii_of("caption")
_WIDEST = 1000  # as in browsers, a cell spans no more columns than this
_LONGEST_NUMBER = 9
_STYLES = tuple(b"1aAiI")
_MINUS, _ZERO = b"-0"


@called
def start_part(buffers: ParseBuffers, element: Record, parent: Record) -> None:
    """The start of an element that has a `part` in the layout."""
    found, part = element.attributes, element.part
    if part == tags.CODE:
        element.in_code = 1
    elif part == tags.TABLE:
        buffers.state.table, element.number = element.node, buffers.counts[TABLE_ROWS] // 2
    elif part == tags.ROW:
        element.number = buffers.counts[CELLS] // CELL_FIELDS
    elif part == tags.LIST:
        element.number = _integer(found[START], _count_items(element.node) if found[REVERSED] else 1)
    elif part == tags.ITEM and parent.part == tags.LIST and not element.is_hidden:
        element.number = _integer(found[VALUE], parent.number)
        parent.number = element.number + (-1 if parent.attributes[REVERSED] else 1)


@called
def end_part(buffers: ParseBuffers, element: Record, parent: Record) -> None:
    found, part, first, end = element.attributes, element.part, element.line, buffers.counts[LINES]
    if part == tags.CODE and first < end and not parent.in_code:
        put_numbers(buffers, CODE, (first, end))
    elif part == tags.TABLE and first < end and buffers.state.table == element.node:
        put_numbers(buffers, TABLES, (element.number, buffers.counts[TABLE_ROWS] // 2, first, end))
    elif part == tags.ROW and not element.is_hidden:
        put_numbers(buffers, TABLE_ROWS, (element.number, buffers.counts[CELLS] // CELL_FIELDS))
    elif part in (tags.CELL, tags.HEADER_CELL) and not element.is_hidden:
        is_header = wide(part == tags.HEADER_CELL)
        put_numbers(buffers, CELLS, (first, end, is_header, _extent(found[COLSPAN]), _extent(found[ROWSPAN])))
    elif part == tags.FIGURE and first == end and buffers.state.images > element.images:
        buffers.state.judged_images = buffers.state.images  # its author gave it no caption
    elif part == tags.ITEM and parent.part == tags.LIST and first < end:
        style = value_of(parent.attributes[TYPE])
        letter = wide(style[0]) if len(style) == 1 and style[0] in _STYLES else _STYLES[0]
        put_numbers(buffers, LIST_ITEMS, (first, end, element.number, letter))


@called
def note_caption(buffers: ParseBuffers, block: Record) -> None:
    """The smallest block around a picture that has text: a caption, if it is a figure or has little else."""
    state, lines = buffers.state, buffers.counts[LINES] - block.line
    is_short = buffers.sizes[LINES] - block.start <= _CAPTION_BYTES
    is_alone = state.images == block.images + 1 and tag_number(block.node) != tags.BODY
    is_figure = block.part == tags.FIGURE or contains(value_of(block.attributes[CLASS]), _CAPTION)
    if lines <= _CAPTION_LINES and (is_figure or (is_short and is_alone)):
        put_numbers(buffers, CAPTIONS, (max(block.images, state.judged_images), state.images, block.line))
    state.judged_images = state.images


@called
def put_code(buffers: ParseBuffers, text: Array) -> None:
    """Add words to the line as usual, and keep as a gap any white space between them that is not one space."""
    state, at = buffers.state, 0
    if state.gap_line != buffers.counts[LINES]:  # what ended the last line is dropped
        buffers.sizes[GAPS], state.gap_line = state.gap_start, buffers.counts[LINES]
    while at < len(text) and not state.is_full:
        start = at
        while at < len(text) and _is_blank(text[at]):
            at += 1
        if at > start:
            put_space(buffers, LINES)
            put_string(buffers, GAPS, text, start, at)
            buffers.sizes[GAPS] -= 1  # the gap may go on in the next text node
        if at < len(text):
            _end_gap(buffers)
            start, at = at, _end_of_words(text, at)
            put_words(buffers, LINES, text, start, at)


@inlined
def _end_gap(buffers: ParseBuffers) -> None:
    state = buffers.state
    size, is_indent = buffers.sizes[GAPS] - state.gap_start, buffers.sizes[LINES] == state.line_start
    if size > 1 or (size == 1 and (is_indent or buffers.strings[GAPS, state.gap_start] != SPACE)):
        state.gap_start = buffers.sizes[GAPS] + 1
        put_numbers(buffers, GAPS, (state.gap_line, buffers.sizes[LINES]))
    buffers.sizes[GAPS] = state.gap_start


@inlined
def _end_of_words(text: Array, at: int) -> int:
    """Where the next white space starts, other than one space between two words."""
    while at < len(text):
        if _is_blank(text[at]) and (text[at] != SPACE or at + 1 == len(text) or _is_blank(text[at + 1])):
            break
        at += 1
    return at


@inlined
def _is_blank(byte: int) -> bool:
    return byte == SPACE or 0x09 <= byte <= 0x0D


@called
def count_columns(buffers: ParseBuffers, row: int, size: int, offsets: int) -> None:
    """Turn byte offsets in the text into columns. Each entry has `size` numbers: a line, then its offsets."""
    numbers, text = buffers.numbers[row], buffers.strings[LINES]
    line, counted, column = -1, 0, 0
    for entry in range(0, buffers.counts[row], size):
        if wide(numbers[entry]) != line:
            line = wide(numbers[entry])
            counted, column = start_of(buffers, line), 0
        end = wide(buffers.numbers[LINES, line]) - 1 if line < buffers.counts[LINES] else counted
        for field in range(entry + 1, entry + 1 + offsets):
            at = min(wide(numbers[field]), end)
            column += count_characters(text, counted, at) - count_characters(text, at, counted)
            numbers[field], counted = column, at


@inlined
def _extent(attribute: int) -> int:
    return min(max(_integer(attribute, 1), 1), _WIDEST) if attribute else 1


@called
def _integer(attribute: int, default: int) -> int:
    text, number, digits, sign = value_of(attribute), 0, 0, 1
    for at in range(min(len(text), _LONGEST_NUMBER)):
        if is_digit(text[at]):
            number, digits = number * 10 + wide(text[at]) - _ZERO, digits + 1
        elif digits:
            break
        elif text[at] == _MINUS:
            sign = -1
    return sign * number if digits else default


@inlined
def _count_items(node: int) -> int:
    child, count = first_child(node), 0
    while child:
        count += (
            lexbor.node_type(child) == lexbor.ELEMENT_NODE and tags.part_of(tag_number(child)) == tags.ITEM
        )
        child = next_sibling(child)
    return count
