"""For the commonest spellings, the documents whose own content has each, and each two side by side.

Scanning for such a phrase would read most of the text (Williams, Zobel and Bahle's combined index, 2004).
A short text is quick to scan, and has none of these lists.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np

from index_builder.arrays import Array, batches_of
from index_builder.format.codecs.elias_fano import PASS_BYTES, EliasFanoLists, append
from index_builder.format.codecs.groups import Groups
from index_builder.format.codecs.strings import Strings
from index_builder.format.container import Container, ContainerWriter
from index_builder.format.lines import BOILERPLATE, LINE_KINDS
from index_builder.format.stored_text import StoredText, is_beyond, rest_size, takes_position, token_at
from index_builder.jit.kernels import kernel, wide

_FEWEST_TOKENS = 1 << 23
COMMON_IDS = 256  # a pair's number is its first word's id times this, plus its second


class Pairs(NamedTuple):
    common_ids: Array  # by word: an id for each common spelling, and 0 for any other word
    bitmaps: Array  # by id
    lists: EliasFanoLists  # by pair

    @classmethod
    def read(cls, container: Container, name: str) -> Self:
        lists = EliasFanoLists.read(container, name, container.unpacked(f"{name}.counts"))
        bitmaps = container.mapped(f"{name}.bitmaps", np.int64).reshape(COMMON_IDS, -1)
        return cls(container.unpacked(f"{name}.common_ids"), bitmaps, lists)

    def common_id_of(self, words: Array) -> int:
        """The id that all of some words have, or else 0."""
        common_ids = {*self.common_ids[words].tolist()}
        return common_ids.pop() if len(common_ids) == 1 else 0


class PairWriter:
    def __init__(self, words: Strings, token_words: Groups, uses: Array, documents: int) -> None:
        """`token_words` has the words of each token, and `uses` how often each token is in the text."""
        self._common_ids, self._token_ids = np.zeros(words.size, np.uint8), np.zeros(len(uses), np.uint8)
        self._is_needed, self._documents = bool(uses.sum() >= _FEWEST_TOKENS), 0
        self._bitmaps = np.zeros((COMMON_IDS, -(-documents // 64) * self._is_needed), np.int64)
        self._seen = np.zeros((COMMON_IDS**2 * self._is_needed, 2), np.int32)
        if self._is_needed:
            has_words = np.diff(token_words.offsets) > 0
            firsts = token_words.offsets[:-1][has_words]
            word_uses = np.bincount(token_words.items[firsts], uses[has_words], words.size)
            for common_id, word in enumerate(
                np.argsort(-word_uses, kind="stable")[: COMMON_IDS - 1].tolist(), 1
            ):
                alike = words.starting_with(words.at(word).partition("\0")[0] + "\0")
                self._common_ids[alike.start : alike.stop] = common_id
            self._common_ids[np.delete(token_words.items, firsts)] = 0  # only a token's first word is seen
            self._token_ids[has_words] = self._common_ids[token_words.items[firsts]]

    def count(self, text: StoredText) -> Groups:
        """Take in the next documents. Returns each one's different pairs, which `write` needs back."""
        pairs = Groups(np.zeros(len(text.starts), np.int32), np.empty(len(text.firsts), np.uint16))
        if self._is_needed:
            _list_pairs(text, self._token_ids, self._documents, self._bitmaps, self._seen, pairs)
        self._documents += len(text.starts) - 1
        return Groups(pairs.offsets, pairs.items[: pairs.offsets[-1]])

    def write(self, writer: ContainerWriter, name: str, counted: Iterable[Groups]) -> None:
        lists = EliasFanoLists.planned(self._seen[:, 1], self._documents)

        def parts() -> Iterator[Array]:
            for first, end in batches_of(lists.offsets, PASS_BYTES):
                part, cursors = lists.allocate_part(first, end)
                document = 0
                for pairs in counted:
                    _append_pairs(pairs, document, part.data, cursors, first)
                    document += len(pairs.offsets) - 1
                yield part.finished()

        lists.write(writer, name, parts())
        writer.map(f"{name}.bitmaps", [self._bitmaps])
        writer.pack(f"{name}.counts", lists.lengths)
        writer.pack(f"{name}.common_ids", self._common_ids)


@kernel
def _list_pairs(
    text: StoredText, common_ids: Array, earlier: int, bitmaps: Array, seen: Array, pairs: Groups
) -> None:
    """`seen` has a row for each pair: the last document that had it, counted from 1, and how many have."""
    rest = count = 0
    for place in range(len(text.starts) - 1):
        document, previous, end, is_own = earlier + place, 0, count, True
        # Looking the tokens up first is faster than one loop, whose stores would wait for each look-up.
        for at in range(text.starts[place], text.starts[place + 1]):
            pairs.items[np.uintp(at)] = common_ids[np.uintp(token_at(text, at, rest))]
            rest += rest_size(text, at)
        for at in range(text.starts[place], text.starts[place + 1]):
            if text.firsts[np.uintp(at)] < LINE_KINDS:
                is_own = not is_beyond(wide(text.firsts[np.uintp(at)]), BOILERPLATE)
                previous *= is_own
            common_id = wide(pairs.items[np.uintp(at)]) * is_own
            bitmaps[np.uintp(common_id), np.uintp(document >> 6)] |= 1 << (document & 63)
            pairs.items[np.uintp(end)] = previous * COMMON_IDS + common_id
            end += (previous != 0) & (common_id != 0)
            previous += (common_id - previous) * takes_position(text, at)
        for pair in pairs.items[count:end]:
            is_new = seen[pair, 0] != document + 1
            seen[pair, 0], pairs.items[np.uintp(count)] = document + 1, pair
            seen[pair, 1] += is_new
            count += is_new
        pairs.offsets[place + 1] = count


@kernel
def _append_pairs(pairs: Groups, earlier: int, data: Array, cursors: Array, first: int) -> None:
    for document in range(len(pairs.offsets) - 1):
        for pair in pairs.items[pairs.offsets[document] : pairs.offsets[document + 1]]:
            if 0 <= wide(pair) - first < len(cursors):
                append(data, cursors, wide(pair) - first, earlier + document)
