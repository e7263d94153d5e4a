"""Sets of documents, as one bit each in an array of 64-bit words."""

import numpy as np

from frontend.search.deadline import Deadline, has_expired
from frontend.search.matching.thread_buffer import ThreadBuffer
from index_builder.arrays import Array
from index_builder.format.codecs.elias_fano import EliasFanoLists, decode, shape_of
from index_builder.format.postings import Postings
from index_builder.jit.instructions import count_ones, lowest_one
from index_builder.jit.kernels import inlined, kernel

BATCH = 512  # values decoded at a time
_DECODED = ThreadBuffer(BATCH, np.int32)
_NO_BITMAPS = np.zeros(0, np.int32), np.zeros((0, 0), np.int64)  # as `rows` and `bitmaps`


def bitmap_of(flags: Array) -> Array:
    bitmap = empty_bitmap(len(flags))
    packed = np.packbits(flags, bitorder="little")
    bitmap.view(np.uint8)[: len(packed)] = packed
    return bitmap


def bitmap_with(documents: Array, size: int) -> Array:
    flags = np.zeros(size, bool)
    flags[documents] = True
    return bitmap_of(flags)


def flags_of(bitmap: Array, size: int) -> Array:
    return np.unpackbits(bitmap.view(np.uint8), count=size, bitorder="little").view(bool)


def empty_bitmap(size: int) -> Array:
    return np.zeros(-(-size // 64), np.int64)


def contains(bitmap: Array, document: int) -> bool:
    return bool(bitmap.item(document >> 6) >> (document & 63) & 1)


def first_few(bitmap: Array, count: int) -> Array:
    """The first `count` documents, and any others in the same 64-bit word as the last."""
    few = np.zeros(len(bitmap), np.int64)
    _copy_first(bitmap, count, few)
    return few


@kernel
def _copy_first(bitmap: Array, count: int, few: Array) -> None:
    for place in range(len(bitmap)):
        few[place] = bitmap[place]
        count -= count_ones(bitmap[place])
        if count <= 0:
            return


@kernel
def cardinality(bitmap: Array) -> int:
    size = 0
    for place in range(len(bitmap)):
        size += count_ones(bitmap[place])
    return size


def to_array(bitmap: Array) -> Array:
    documents = np.empty(cardinality(bitmap), np.int64)
    _list(bitmap, documents)
    return documents


@kernel
def _list(bitmap: Array, documents: Array) -> None:
    count = 0
    for place in range(len(bitmap)):
        bits = bitmap[place]
        while bits:
            documents[np.uintp(count)] = 64 * place + lowest_one(bits)
            count += 1
            bits &= bits - 1


def add_documents(postings: Postings, lists: Array, within: Array, found: Array, deadline: Deadline) -> int:
    """Add to `found` those of `within` that are in any of some posting lists. Returns how many are new."""
    added = _add_terms(
        *postings.lists, postings.rows, postings.bitmaps, lists, within, found, _DECODED.array, deadline.timer
    )
    deadline.check()
    return added


def documents_with(postings: Postings, lists: list[int] | Array, within: Array, deadline: Deadline) -> Array:
    found = np.zeros(len(within), np.int64)
    add_documents(postings, np.asarray(lists, np.int64), within, found, deadline)
    return found


def documents_in(lists: EliasFanoLists, number: int, within: Array, deadline: Deadline) -> Array:
    """Those of `within` that are in one list."""
    found, numbers = np.zeros(len(within), np.int64), np.array([number])
    _add_terms(*lists, *_NO_BITMAPS, numbers, within, found, _DECODED.array, deadline.timer)
    deadline.check()
    return found


@kernel
def _add_terms(
    data: Array,
    offsets: Array,
    lengths: Array,
    universe: int,
    rows: Array,
    bitmaps: Array,
    terms: Array,
    within: Array,
    found: Array,
    batch: Array,
    timer: Array,
) -> int:
    added = 0
    for done, term in enumerate(terms):
        if done % 8 == 7 and has_expired(timer):
            break
        row = rows[term] if len(rows) else -1
        if row < 0:
            added += _add_list(EliasFanoLists(data, offsets, lengths, universe), term, within, found, batch)
            continue
        for place in range(len(found)):
            new = bitmaps[row, place] & within[place] & ~found[place]
            found[place] |= new
            added += count_ones(new)
    return added


@inlined
def _add_list(lists: EliasFanoLists, number: int, within: Array, found: Array, batch: Array) -> int:
    shape, bucket, added = shape_of(lists, number), 0, 0
    for index in range(0, shape[-1], BATCH):
        count = min(BATCH, shape[-1] - index)
        bucket = decode(lists.data, shape, index, bucket, count, batch)
        for document in batch[:count]:
            place = np.uintp(document >> 6)
            new = 1 << (document & 63) & within[place] & ~found[place]
            found[place] |= new
            added += new != 0
    return added
