"""The section that a snippet is in, and the sections of a page that each answer the query by themselves."""

from frontend.search.matching.occurrences import AT, FILLED, KIND, LINE
from frontend.search.snippets.rendering import LINE_SIZE, TextWriter, end_line, write_line
from index_builder.arrays import Array
from index_builder.format.anchors import Anchors
from index_builder.format.codecs.binary_search import lower_bound
from index_builder.format.codecs.hashing import first_bytes
from index_builder.format.codecs.strings import copy_bytes
from index_builder.format.lines import BODY, MAIN_HEADING
from index_builder.format.stored_text import StoredText
from index_builder.jit.instructions import count_ones
from index_builder.jit.kernels import called, inlined, wide

WITH_SECTIONS, MOST_SECTIONS = 3, 3  # the leading results that list sections, and the most for each
_HEADING_SIZE = 160  # characters
_MOST_USES = 15  # that count; a word of the query in the heading counts for more than them all
_PDF_PAGE = int.from_bytes(b"page=", "little")
_ANCHOR_MASK = (1 << 40) - 1


@inlined
def best_sections(
    text: StoredText, anchors: Anchors, document: int, rows: Array, noise: int, best: Array
) -> int:
    """Put the anchors of the best in `best`, and return their count, which is never one. `rows` has the occurrences."""
    start, first, last = (
        text.starts[document],
        wide(anchors.places.offsets[document]),
        anchors.places.offsets[document + 1],
    )
    wanted = 0
    for row in range(len(rows)):
        wanted |= rows[row, FILLED] & ~noise
    row, section, found = 0, -1, 0
    for anchor in range(first, last + 1):
        if anchor < last:
            line, (name, name_end) = start + anchors.places.items[anchor], _fragment_span(anchors, anchor)
            is_pdf_page = first_bytes(anchors.fragments.data, name, 5) == _PDF_PAGE
            if not (text.firsts[line] >= MAIN_HEADING or is_pdf_page) or name_end - name > LINE_SIZE:
                continue
        else:
            line = text.starts[document + 1]
        heading = start + anchors.places.items[section] if section >= 0 else -1
        row, score = _score(rows, row, heading, line, wanted)
        is_top = section == first and text.firsts[heading] == MAIN_HEADING
        if score and section >= 0 and not is_top:
            found = _insert(best, found, score << 40 | ~section & _ANCHOR_MASK)
        section = anchor
    for place in range(found):
        best[place] = ~best[place] & _ANCHOR_MASK
    return found if found > 1 else 0


@inlined
def section_at(text: StoredText, anchors: Anchors, document: int, focus: int) -> int:
    """The last anchor up to the focus, or -1."""
    start, first = text.starts[document], wide(anchors.places.offsets[document])
    after = lower_bound(
        anchors.places.items, first, wide(anchors.places.offsets[document + 1]), focus - start
    )
    if after == first + 1 and text.firsts[start + anchors.places.items[first]] == MAIN_HEADING:
        return -1  # the top of the page is no section
    return after - 1 if after > first else -1


@called
def write_section(writer: TextWriter, size: int, anchors: Anchors, document: int, anchor: int) -> int:
    """Write an anchor's heading and its fragment. Either may be empty, as both are for -1."""
    line = writer.text.starts[document] + anchors.places.items[anchor] if anchor >= 0 else -1
    if line >= 0 and writer.text.firsts[line] >= MAIN_HEADING:
        size = write_line(writer, size, line, _HEADING_SIZE)
    else:
        size = end_line(writer.out, size, False)
    if anchor >= 0:
        start, end = _fragment_span(anchors, anchor)
        if end - start <= 4 * LINE_SIZE:  # a longer one would not fit, so its section gets no link
            size = copy_bytes(anchors.fragments.data, start, end, writer.out, size)
    return end_line(writer.out, size, False)


@inlined
def _fragment_span(anchors: Anchors, anchor: int) -> tuple[int, int]:
    name = anchors.names[anchor]
    return wide(anchors.fragments.offsets[name]), wide(anchors.fragments.offsets[name + 1])


@inlined
def _score(rows: Array, row: int, heading: int, end: int, wanted: int) -> tuple[int, int]:
    """Reads the occurrences up to `end`. Returns the next row, and 0 unless they fill all the wanted slots."""
    filled = in_heading = uses = 0
    while row < len(rows) and rows[row, AT] < end:
        if rows[row, KIND] == BODY or rows[row, KIND] >= MAIN_HEADING:
            bits = rows[row, FILLED] & wanted
            filled, uses = filled | bits, uses + (bits != 0)
            in_heading |= bits if rows[row, LINE] == heading else 0
        row += 1
    return row, (filled == wanted) * ((_MOST_USES + 1) * count_ones(in_heading) + min(uses, _MOST_USES))


@inlined
def _insert(best: Array, size: int, packed: int) -> int:
    """Insertion sort, highest first. Returns the new size."""
    for place in range(size):
        if packed > best[place]:
            best[place], packed = packed, best[place]
    if size < len(best):
        best[size] = packed
    return min(size + 1, len(best))
