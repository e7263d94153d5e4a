"""Finds the documents in which words stand side by side, or in a given field.

The rarest word's positions are decoded a batch at a time, and each other word then thins the batch out.
"""

from typing import NamedTuple

import numpy as np

from frontend.search.bitmaps import BATCH, empty_bitmap, size_of
from frontend.search.effort import Effort
from index_builder.format.corpus import Corpus
from index_builder.format.elias_fano import Lists, Shape, decode, seek, shape_of
from index_builder.format.lines import DESCRIPTION, OPENING_LINES, TITLE, URL
from index_builder.kernels import Array, inlined, joined, kernel, lowest_one, offsets_of, wide

_FIELD_LINES = {"": (TITLE, OPENING_LINES), "intitle": (TITLE, DESCRIPTION), "inurl": (URL, TITLE)}
_SEEK_COST = 6  # in values decoded
_TABLE_MASK = (1 << 14) - 1


class _Phrase(NamedTuple):
    """Its slots, rarest first. A slot is the words that may stand at one place."""

    words: Array
    offsets: Array
    shifts: Array  # each slot's distance from the rarest
    first_line: int
    end_line: int


class _Room(NamedTuple):
    batch: Array
    decoded: Array
    likely: Array
    is_followed: Array
    table: Array  # by a position's low bits: 1 + its place in the batch, or 0
    chain: Array  # the same, for the next position with those bits


def documents_with_phrase(
    corpus: Corpus, slots: list[Array], field: str, within: Array, effort: Effort
) -> Array:
    """The result is right for the documents of `within`; others may or may not be in it."""
    found = empty_bitmap(corpus.size)
    sizes = [int(corpus.positions.lengths[words].sum()) for words in slots]
    order = sorted(range(len(slots)), key=sizes.__getitem__)
    rarest, candidates = order[0], size_of(within)
    if not (candidates and sizes[rarest]):
        return found
    # Going from one candidate to the next costs two seeks, and spares the positions between them.
    by_document = 2 * _SEEK_COST * candidates * len(slots[rarest])
    by_document += 0 if field else sizes[rarest] * candidates // corpus.size
    effort.spend(min(by_document, sizes[rarest]) / 100)
    if by_document < sizes[rarest]:
        ranges = np.empty((candidates, 2), np.int64)
        _position_ranges(within, corpus.outline.openings, *_FIELD_LINES[field], ranges)
    else:
        ranges = np.array([[0, corpus.positions.universe]])
    words = [slots[slot] for slot in order]
    phrase = _Phrase(
        joined(words), offsets_of(list(map(len, words))), np.array(order) - rarest, *_FIELD_LINES[field]
    )
    (batch, decoded, likely), is_followed = np.empty((3, BATCH), np.int64), np.zeros(BATCH, np.uint8)
    room = _Room(
        batch, decoded, likely, is_followed, np.zeros(_TABLE_MASK + 1, np.int16), np.empty(BATCH, np.int16)
    )
    _match(corpus.positions, phrase, ranges, corpus.outline.openings, *corpus.landmarks, room, found)
    return found


@kernel
def _position_ranges(
    documents: Array, openings: Array, first_line: int, end_line: int, ranges: Array
) -> None:
    count = 0
    for place in range(len(documents)):
        bits = documents[place]
        while bits:
            line = OPENING_LINES * (64 * place + lowest_one(bits))
            ranges[count, 0], ranges[count, 1] = openings[line + first_line], openings[line + end_line]
            count += 1
            bits &= bits - 1


@kernel
def _match(
    lists: Lists,
    phrase: _Phrase,
    ranges: Array,
    openings: Array,
    landmarks: Array,
    landmark_shift: int,
    room: _Room,
    found: Array,
) -> None:
    for word in phrase.words[: phrase.offsets[1]]:
        shape = shape_of(lists, word)
        index = bucket = end = next_range = settled = 0  # the documents before `settled` need no more looks
        while index < end or next_range < len(ranges):
            count = 0
            while count < BATCH and (index < end or next_range < len(ranges)):
                if index == end:
                    index, bucket, _ = seek(lists.data, shape, ranges[next_range, 0], index, bucket)
                    end = seek(lists.data, shape, ranges[next_range, 1], index, bucket)[0]
                    next_range += 1
                taken = min(end - index, BATCH - count)
                bucket = decode(lists.data, shape, index, bucket, taken, room.batch[count:])
                index += taken
                count += taken
            for slot in range(1, len(phrase.shifts)):
                count = _keep_followed(lists, phrase, slot, room, count)
            for position in room.batch[:count]:
                if position >= settled:
                    document = wide(landmarks[np.uintp(position >> landmark_shift)])
                    document += (
                        openings[np.uintp(OPENING_LINES * (document + 1))] <= position
                    )  # no branch for the usual step
                    while openings[np.uintp(OPENING_LINES * (document + 1))] <= position:
                        document += 1
                    line = OPENING_LINES * document
                    if position >= openings[line + phrase.first_line]:
                        is_inside = position < openings[line + phrase.end_line]
                        found[np.uintp(document >> 6)] |= is_inside << (document & 63)
                        settled = openings[line + OPENING_LINES]


@inlined
def _keep_followed(lists: Lists, phrase: _Phrase, slot: int, room: _Room, count: int) -> int:
    """Keep the positions in the batch that have one of a slot's words at the right distance."""
    batch, shift = room.batch, phrase.shifts[slot]
    first = 0
    while first < count and batch[first] + shift < 0:
        first += 1
    while count > first and batch[count - 1] + shift >= lists.universe:
        count -= 1
    if first == count:
        return 0
    for word in phrase.words[phrase.offsets[slot] : phrase.offsets[slot + 1]]:
        shape = shape_of(lists, word)
        index, bucket, _ = seek(lists.data, shape, batch[first] + shift, 0, 0)
        end = seek(lists.data, shape, batch[count - 1] + shift + 1, index, bucket)[0]
        if end - index > _SEEK_COST * count:
            for place in range(first, count):
                index, bucket, is_there = seek(lists.data, shape, batch[place] + shift, index, bucket)
                room.is_followed[place] |= is_there
        elif end > index:
            _scan(lists.data, shape, index, bucket, end, shift, room, count)
    kept = 0
    for place in range(count):
        batch[np.uintp(kept)] = batch[place]
        kept += room.is_followed[place]
        room.is_followed[place] = 0
    return kept


@inlined
def _scan(
    data: Array, shape: Shape, index: int, bucket: int, end: int, shift: int, room: _Room, count: int
) -> None:
    """Decode every value up to `end`, and look each up in a hash table of the batch."""
    batch, decoded, likely, is_followed, table, chain = room
    for place in range(count):
        cell = np.uintp(batch[place] & _TABLE_MASK)
        chain[place], table[cell] = table[cell], place + 1
    for start in range(index, end, BATCH):
        taken = min(BATCH, end - start)
        bucket = decode(data, shape, start, bucket, taken, decoded)
        passed = 0
        for place in range(taken):  # most find their cell empty, and are dropped without a branch
            likely[np.uintp(passed)] = decoded[place] - shift
            passed += table[np.uintp(decoded[place] - shift & _TABLE_MASK)] != 0
        for value in likely[:passed]:
            entry = table[np.uintp(value & _TABLE_MASK)]
            while entry:
                is_followed[np.uintp(entry - 1)] |= batch[np.uintp(entry - 1)] == value
                entry = chain[np.uintp(entry - 1)]
    for place in range(count):
        table[np.uintp(batch[place] & _TABLE_MASK)] = 0
