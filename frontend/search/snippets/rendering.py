"""Turns stored tokens back into text: whole lines, and snippets with their matches marked."""

from typing import NamedTuple

import numpy as np

from frontend.search.matching.occurrences import AT, FILLED, LINE
from index_builder.arrays import Array
from index_builder.format.codecs.front_coding import TEXT_END
from index_builder.format.codecs.hashing import first_bytes
from index_builder.format.codecs.strings import Strings
from index_builder.format.lines import BODY, GAP, HIDDEN, LINE_KINDS, MAIN_HEADING, NO_SNIPPET, REPEATED
from index_builder.format.stored_text import StoredText, rest_of, rest_size, takes_position, token_at
from index_builder.jit.instructions import count_ones, load_word, prefetch, store_word
from index_builder.jit.kernels import called, inlined, wide
from index_builder.text.chunks import LETTER, SPACE, character_at

LINE_SIZE = 1000  # the most characters of a line or a snippet, whatever its words are
LINE_BYTES = 4 * LINE_SIZE + 50  # and while one is being written, as many again

_SNIPPET_SIZE = 220  # characters; one of three or four bytes counts double, as it is twice as wide
_LEAD = 12  # the most words before the focus, from the start of a sentence
_SHORT_LEAD = 5  # and from its middle
_MOST_WORDS_AFTER = 64  # the most words after it
_USUAL_TOKENS = 44  # of a snippet
_TOP_BITS = ~0x7F7F7F7F7F7F7F7F
_ELLIPSIS = int.from_bytes("…".encode(), "little")
_MIDDLE_DOT = int.from_bytes("·".encode(), "little")
_STOPS = tuple(b"!.?")
_FULL_STOP = int.from_bytes("。".encode(), "little")


class TextWriter(NamedTuple):
    text: StoredText
    spellings: Strings
    classes: Array
    out: Array  # texts in UTF-8, each followed by TEXT_END


class Focus(NamedTuple):
    """The word that a snippet is about."""

    at: int
    kind: int  # of its line; GAP if the page has nothing to show


@called
def write_line(writer: TextWriter, size: int, line: int, most: int) -> int:
    """Add the line that starts at a place to the `size` bytes that are written, and return the new size.

    It is cut after about `most` characters.
    """
    text = writer.text
    rest = rest_of(text, line)
    at, characters, is_after_word = line + 1, 0, False
    kind = text.firsts[line]
    while _goes_on(text, kind, at) and characters <= most:
        size, characters, _, is_after_word = _write_token(
            writer, token_at(text, at, rest), size, characters, is_after_word
        )
        at, rest = at + 1, rest + rest_size(text, at)
    return end_line(writer.out, size, _goes_on(text, kind, at) or characters > LINE_SIZE)


@inlined
def _goes_on(text: StoredText, kind: int, at: int) -> bool:
    """A title or a description may have parts of other kinds, and ends where the next opening line starts."""
    return bool(text.firsts[at] != kind + 1 if kind < GAP else text.firsts[at] >= LINE_KINDS)


@called
def write_snippet(
    writer: TextWriter, size: int, focus: Focus, occurrences: Array, noise: int, highlights: Array
) -> tuple[int, int]:
    """Also adds a row to `highlights` for each occurrence that is shown, unless it is only noise: the span of
    its chunk, and its atom there. Returns the new size, and the count of those rows."""
    text, out = writer.text, writer.out
    if focus.kind == GAP:
        return end_line(out, size, False), 0
    at, rest, is_cut = _find_start(writer, focus)
    _prefetch_spellings(writer, at, rest)
    row = count = characters = words = chunk_at = chunk_start = 0
    extra = 0  # what the characters take of the snippet's size, less their count
    kind, is_after_word, is_skipping, needs_space = focus.kind, False, False, False
    while words <= _MOST_WORDS_AFTER and characters <= LINE_SIZE:
        token = token_at(text, at, rest)
        while row < len(occurrences) and occurrences[row, AT] < at:
            row += 1
        is_marked = (
            row < len(occurrences) and occurrences[row, AT] == at and occurrences[row, FILLED] & ~noise != 0
        )
        if token < LINE_KINDS:
            if token < BODY or focus.kind == REPEATED or characters + extra > _SNIPPET_SIZE - 30:
                return end_line(out, size, False), count
            is_skipping = NO_SNIPPET <= token <= HIDDEN and token != focus.kind
            is_cut |= is_skipping and characters > 0
            # Beyond the template stand scraps such as "3 comments", so only a match is worth going on for.
            has_match = row < len(occurrences) and occurrences[row, LINE] == at
            has_sentence = characters > 0 and kind < MAIN_HEADING and out[size - 1] in _STOPS
            if is_cut and has_sentence and not (is_skipping or has_match):
                return end_line(out, size, False), count
            needs_space = characters > 0
            if needs_space and kind >= MAIN_HEADING and not is_cut:
                store_word(out, size, SPACE | _MIDDLE_DOT << 8)  # or the heading would run into its text
                size, characters, extra = size + 3, characters + 2, extra - 2
            kind = kind if is_skipping else token
        elif not is_skipping:
            if not _is_silent(writer, token):
                if characters + extra >= _SNIPPET_SIZE and at > focus.at and not is_marked:
                    break
                if needs_space:
                    out[size] = SPACE
                    size, characters, is_after_word = size + 1, characters + 1, False
                if is_cut:
                    store_word(out, size, _ELLIPSIS | SPACE << 24)
                    size, characters, extra = size + 4, characters + 2, extra - 2
                chunk_at, chunk_start, was_after_word = at, characters, is_after_word
                size, characters, wide_ones, is_after_word = _write_token(
                    writer, token, size, characters, is_after_word
                )
                chunk_start += was_after_word & is_after_word
                extra, needs_space, is_cut = extra + wide_ones, False, False
            if is_marked and characters <= LINE_SIZE:
                count = _add_highlight(
                    writer, highlights, count, chunk_start, characters, at - chunk_at, at, rest
                )
        words += (at >= focus.at) & takes_position(text, at)
        at, rest = at + 1, rest + rest_size(text, at)
    return end_line(out, size, not is_skipping and (text.firsts[at] >= BODY or characters > LINE_SIZE)), count


@inlined
def _prefetch_spellings(writer: TextWriter, start: int, rest: int) -> None:
    """Without a branch on what is read, the cache misses overlap. The text ends in more padding than is read here."""
    for at in range(start, start + _USUAL_TOKENS):
        token = token_at(writer.text, at, rest)
        prefetch(writer.spellings.data, wide(writer.spellings.offsets[np.uintp(token)]))
        rest += rest_size(writer.text, at)


@inlined
def _add_highlight(
    writer: TextWriter, highlights: Array, count: int, start: int, end: int, atom: int, at: int, rest: int
) -> int:
    """A chunk whose every atom is marked gets one row, with -1 for its atom. Such rows are joined if they touch."""
    is_last = not _is_silent(writer, token_at(writer.text, at + 1, rest + rest_size(writer.text, at)))
    if is_last and (atom == 0 or (atom <= count and highlights[count - atom, 0] == start)):
        count, atom = count - atom, -1
        if count and highlights[count - 1, 1] == start and highlights[count - 1, 2] < 0:
            count, start = count - 1, highlights[count - 1, 0]
    highlights[count, 0], highlights[count, 1], highlights[count, 2] = start, end, atom
    return count + 1


@inlined
def _is_silent(writer: TextWriter, token: int) -> bool:
    return bool(
        token >= LINE_KINDS and writer.spellings.offsets[token] == writer.spellings.offsets[token + 1]
    )


@inlined
def _write_token(
    writer: TextWriter, token: int, size: int, characters: int, is_after_word: bool
) -> tuple[int, int, int, bool]:
    """Returns the new size and count of characters, how many of those added are wide, and whether a word is last."""
    data, out, wide_ones = writer.spellings.data, writer.out, 0
    first = wide(writer.spellings.offsets[np.uintp(token)])
    end = wide(writer.spellings.offsets[np.uintp(token + 1)])
    if first == end:
        return size, characters, 0, is_after_word
    is_word = character_at(data, writer.classes, first)[0] == LETTER
    out[np.uintp(size)] = SPACE
    size, characters = size + (is_word & is_after_word), characters + (is_word & is_after_word)
    end = min(end, first + 4 * LINE_SIZE + 8)
    for at in range(first, end, 8):
        word = first_bytes(data, at, end - at)
        store_word(out, size + at - first, word)
        characters -= count_ones(word & ~(word << 1) & _TOP_BITS)  # the bytes that continue a character
        wide_ones += count_ones(word & word << 1 & word << 2 & _TOP_BITS)
    size, characters = size + end - first, characters + end - first
    while characters > LINE_SIZE + 1:
        size -= 1
        characters -= out[size] & 0xC0 != 0x80
    return size, characters, wide_ones, is_word


@inlined
def end_line(out: Array, size: int, is_cut: bool) -> int:
    if is_cut:
        size -= out[size - 1] == SPACE
        store_word(out, size, SPACE | _ELLIPSIS << 8)
        size += 4
    out[size] = TEXT_END
    return size + 1


@inlined
def _find_start(writer: TextWriter, focus: Focus) -> tuple[int, int, bool]:
    """The start of the focus's line or sentence if that is near, or else a few words before it.

    Returns its place and its rest's, and whether it is in the middle of a sentence.
    """
    text, at, rest, words = writer.text, focus.at, rest_of(writer.text, focus.at), 0
    while _is_silent(writer, token_at(text, at, rest)):
        at, rest = at - 1, rest - rest_size(text, at - 1)
    near, near_rest = at, rest
    while words <= _LEAD:
        earlier_rest = rest - rest_size(text, at - 1)
        token = token_at(text, at - 1, earlier_rest)
        is_word = takes_position(text, at - 1)
        if token < LINE_KINDS or (not is_word and _ends_sentence(writer.spellings, token)):
            return at, rest, False
        at, rest, words = at - 1, earlier_rest, words + is_word
        if is_word and words <= _SHORT_LEAD and not _is_silent(writer, token):
            near, near_rest = at, rest
    return near, near_rest, True


@inlined
def _ends_sentence(spellings: Strings, token: int) -> bool:
    size = spellings.offsets[token + 1] - spellings.offsets[token]
    text = load_word(spellings.data, spellings.offsets[token])
    if size == 2:
        return bool(text >> 8 & 0xFF == SPACE and text & 0xFF in _STOPS)
    return bool(size == 3 and text & 0xFFFFFF == _FULL_STOP)
