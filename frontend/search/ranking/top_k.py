"""Collects the top k documents in a min-heap.

A *score-doc* packs a score and a document's number into one integer. A higher score sorts higher, and on a tie so
does the earlier document.
"""

import numpy as np

from index_builder.arrays import Array
from index_builder.jit.kernels import inlined

_DOCUMENT_MASK = (1 << 31) - 1
_AS_ARRAY = np.array(_DOCUMENT_MASK)  # NumPy would convert an int at each use


@inlined
def pack(score: int, document: int) -> int:
    return score << 32 | ~document & _DOCUMENT_MASK


@inlined
def document_of(score_doc: int) -> int:
    return ~score_doc & _DOCUMENT_MASK


def documents_of(score_docs: Array) -> Array:
    documents: Array = ~score_docs & _AS_ARRAY
    return documents


def with_documents(score_docs: Array, documents: Array) -> Array:
    """The same scores, for other documents."""
    packed: Array = score_docs & ~_DOCUMENT_MASK | ~documents & _DOCUMENT_MASK
    return packed


def scores_of(score_docs: Array) -> Array:
    return score_docs >> 32


@inlined
def collect(heap: Array, size: int, score_doc: int) -> tuple[int, int]:
    """Returns the new size, and the threshold to beat. The array is heapified only when it fills."""
    if size == len(heap):
        _sift_down(heap, 0, score_doc)
        return size, heap[0]
    heap[size] = score_doc
    if size + 1 < len(heap):
        return size + 1, -1
    for parent in range(len(heap) // 2 - 1, -1, -1):
        _sift_down(heap, parent, heap[parent])
    return size + 1, heap[0]


@inlined
def _sift_down(heap: Array, place: int, score_doc: int) -> None:
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        child += child + 1 < len(heap) and heap[child + 1] < heap[child]
        if heap[child] >= score_doc:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = score_doc
