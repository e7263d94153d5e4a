"""Turns stored chunk numbers back into text: whole lines, and snippets with their matches marked."""

import numpy as np

from index_builder.format.lines import BODY, BOILERPLATE, LINE_KINDS, MAIN_HEADING
from index_builder.format.stored_text import StoredText, next_token
from index_builder.format.strings import Strings
from index_builder.kernels import Array, inlined, kernel, load_word, store_word
from index_builder.text.chunks import CLASSES, LETTER, SPACE, character_at

# A piece to render: the first and last positions that it may need, the word it is about, and that word's kind of line.
FIRST, LAST, FOCUS, FOCUS_KIND = range(4)
LINE = -1  # in place of a kind: just the line that starts at the focus
LINE_REACH = 300  # positions; more than a line that is shown can hold
LEAD = 12  # the most words of a snippet before the focus
REACH = 128  # the most positions that a snippet covers, from the start of the lead

_SNIPPET_SIZE = 220  # characters; one of three or four bytes counts double, as it is twice as wide
_LINE_SIZE = 1000
_SHORT_LEAD = 5
_ELLIPSIS = int.from_bytes("…".encode(), "little")
_MIDDLE_DOT = int.from_bytes("·".encode(), "little")
_FULL_STOP = int.from_bytes("。".encode(), "little")


def render(text: StoredText, pieces: Array, marks: Array) -> tuple[list[str], list[list[int]]]:
    """`marks` has a row of flags for each piece: the positions in its reach that match.

    Returns the texts, and for each match its piece, the span of its chunk, and its atom there (-1 for all).
    """
    data, places = text.unpack(pieces)
    out = np.empty(len(pieces) * 8 * _LINE_SIZE, np.uint8)
    matches = np.empty((len(marks) * REACH, 4), np.int64)
    size, count = _render(text.chunks, text.widths, CLASSES, data, places, pieces, marks, out, matches)
    return str(out.data[:size], "utf-8").split("\n")[:-1], matches[:count].tolist()


@kernel
def _render(
    chunks: Strings,
    widths: Array,
    classes: Array,
    data: Array,
    places: Array,
    pieces: Array,
    marks: Array,
    out: Array,
    matches: Array,
) -> tuple[int, int]:
    size = count = 0
    known_at = known_position = 0  # the start of the last piece, from which the next may go on
    for piece in range(len(pieces)):
        focus, kind, end = pieces[piece, FOCUS], pieces[piece, FOCUS_KIND], places[piece, 1]
        lead, room = (0, _LINE_SIZE) if kind == LINE else (LEAD, _SNIPPET_SIZE)
        at, position = places[piece, 0], places[piece, 2]
        if at < known_at < end and known_position < pieces[piece, FIRST]:
            at, position = known_at, known_position
        at, position, is_cut, line_kind = _find_start(chunks, widths, data, at, end, position, focus, lead)
        if end:
            known_at, known_position = at, position
        is_cut &= at < end
        characters = 0
        is_after_word = is_skipping = needs_space = False
        while at < end and position <= pieces[piece, LAST]:
            token, at = next_token(data, at)
            width = widths[token]
            if token < LINE_KINDS:
                if kind == LINE or token < BODY or room < 30:
                    is_cut = False
                    break
                is_skipping = token == BOILERPLATE and kind != BOILERPLATE
                is_cut |= is_skipping and characters > 0
                needs_space = characters > 0
                if needs_space and line_kind >= MAIN_HEADING and not is_cut:
                    store_word(out, size, SPACE | _MIDDLE_DOT << 8)  # or the heading would run into its text
                    size, characters = size + 3, characters + 2
                line_kind = token
            elif not is_skipping:
                if (
                    room <= 0
                    and position > focus
                    and (kind == LINE or not marks[piece, position - focus + LEAD])
                ):
                    is_cut = True
                    break
                first, last = chunks.offsets[token], chunks.offsets[token + 1]
                is_word = character_at(chunks.data, classes, first)[0] == LETTER
                if needs_space or (is_word and is_after_word):
                    out[size] = SPACE
                    size, characters, room = size + 1, characters + 1, room - 1
                if is_cut:
                    store_word(out, size, _ELLIPSIS | SPACE << 24)
                    size, characters = size + 4, characters + 2
                is_after_word, needs_space, is_cut = is_word, False, False
                start = characters
                for byte in chunks.data[first:last]:
                    if byte & 0xC0 != 0x80:
                        if characters > _LINE_SIZE:
                            break
                        characters += 1
                        room -= 1 + (byte >= 0xE0)
                    out[size] = byte
                    size += 1
                if characters > _LINE_SIZE:
                    is_cut = True
                    break
                if kind != LINE:
                    count = _add_matches(
                        marks, piece, position - focus + LEAD, width, start, characters, matches, count
                    )
            position += width
        else:
            is_cut = at < end and not is_skipping
        if is_cut:
            size -= out[size - 1] == SPACE
            store_word(out, size, SPACE | _ELLIPSIS << 8)
            size += 4
        out[size] = ord("\n")
        size += 1
    return size, count


@inlined
def _find_start(
    chunks: Strings, widths: Array, data: Array, at: int, end: int, position: int, focus: int, lead: int
) -> tuple[int, int, bool, int]:
    """The start of the focus's line or sentence if that is near, or else a few words before it.

    Returns its byte and its position, whether it is in the middle of a sentence, and its line's kind.
    """
    start, start_position, is_cut = -1, 0, True
    kind = BODY
    while at < end:
        token, after = next_token(data, at)
        width = widths[np.uintp(token)]
        if position + width > focus:
            break
        kind = token if token < LINE_KINDS else kind
        if position + width >= focus - lead:
            if token < LINE_KINDS or (lead and width == 0 and _ends_sentence(chunks, token)):
                start, start_position, is_cut = after, position + width, False
            elif start < 0 and width and position >= focus - _SHORT_LEAD:
                start, start_position = at, position
        at, position = after, position + width
    return (at, position, True, kind) if start < 0 else (start, start_position, is_cut, kind)


@inlined
def _ends_sentence(chunks: Strings, token: int) -> bool:
    size = chunks.offsets[token + 1] - chunks.offsets[token]
    text = load_word(chunks.data, chunks.offsets[token])
    if size == 2:
        return bool(text >> 8 & 0xFF == SPACE and text & 0xFF in (0x21, 0x2E, 0x3F))
    return bool(size == 3 and text & 0xFFFFFF == _FULL_STOP)


@inlined
def _add_matches(
    marks: Array, piece: int, place: int, width: int, start: int, end: int, matches: Array, count: int
) -> int:
    first = count
    for atom in range(max(-place, 0), min(width, REACH - place)):
        if marks[piece, place + atom]:
            matches[count, 0], matches[count, 1], matches[count, 2], matches[count, 3] = (
                piece,
                start,
                end,
                atom,
            )
            count += 1
    if width and count - first == width:
        matches[first, 3] = -1
        return first + 1
    return count
