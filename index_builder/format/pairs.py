"""For the commonest spellings, the documents that have each, and each two side by side.

Scanning for such a phrase would read most of the text (Williams, Zobel and Bahle's combined index, 2004).
A short text is quick to scan, and has none of these lists.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from index_builder.format.container import Container, ContainerWriter
from index_builder.format.elias_fano import PASS_BYTES, Lists, append
from index_builder.format.groups import Groups
from index_builder.format.stored_text import StoredText, rest_size, takes_position, token_at
from index_builder.format.strings import Strings
from index_builder.kernels import Array, batches_of, kernel, wide

_FEWEST_TOKENS = 1 << 25
_SPELLINGS = 384


class Pairs(NamedTuple):
    marks: Array  # by word: a number for each common spelling, and 0 for any other word
    lists: Lists

    @classmethod
    def read(cls, container: Container, name: str) -> Self:
        return cls(
            container.unpacked(f"{name}.marks"),
            Lists.read(container, name, container.unpacked(f"{name}.counts")),
        )

    def lists_for(self, slots: list[Array]) -> tuple[set[int], bool]:
        """The lists that a document must be in to have a phrase, and whether that is enough."""
        spellings = ({*self.marks[words].tolist()} for words in slots)
        marks = [found.pop() if len(found) == 1 else 0 for found in spellings]
        pairs = {first * (_SPELLINGS + 1) + second for first, second in pairwise(marks) if first and second}
        return pairs or {*marks} - {0}, len(marks) <= 2 and all(marks)


class PairWriter:
    def __init__(self, words: Strings, held: Groups, uses: Array) -> None:
        """`held` has the words of each token, and `uses` how often each token is in the text."""
        has_words = np.diff(held.offsets) > 0
        firsts = held.offsets[:-1][has_words]
        self._marks, self._token_marks = np.zeros(words.size, np.uint16), np.zeros(len(uses), np.uint16)
        self._is_needed = uses.sum() >= _FEWEST_TOKENS
        if self._is_needed:
            word_uses = np.bincount(held.items[firsts], uses[has_words], words.size)
            for mark, word in enumerate(np.argsort(-word_uses, kind="stable")[:_SPELLINGS].tolist(), 1):
                alike = words.starting_with(words.at(word).partition("\0")[0] + "\0")
                self._marks[alike.start : alike.stop] = mark
            self._marks[np.delete(held.items, firsts)] = 0  # only a token's first word is seen
            self._token_marks[has_words] = self._marks[held.items[firsts]]
        self._seen = np.zeros(((_SPELLINGS + 1) ** 2 * self._is_needed, 2), np.int32)
        self._documents = 0

    def count(self, text: StoredText) -> Groups:
        """Take in the next documents. Returns each one's different pairs, which `write` needs back."""
        pairs = Groups(np.zeros(len(text.starts), np.int32), np.empty(2 * len(text.firsts) + 1, np.int32))
        if self._is_needed:
            _list_pairs(text, self._token_marks, self._documents, self._seen, pairs)
        self._documents += len(text.starts) - 1
        return Groups(pairs.offsets, pairs.items[: pairs.offsets[-1]])

    def write(self, writer: ContainerWriter, name: str, counted: Iterable[Groups]) -> None:
        lists = Lists.planned(self._seen[:, 1], self._documents)

        def parts() -> Iterator[Array]:
            for first, end in batches_of(lists.offsets, PASS_BYTES):
                part, pens = lists.blank_part(first, end)
                document = 0
                for pairs in counted:
                    _append_pairs(pairs, document, part.data, pens, first)
                    document += len(pairs.offsets) - 1
                yield part.finished()

        lists.write(writer, name, parts())
        writer.pack(f"{name}.counts", lists.lengths)
        writer.pack(f"{name}.marks", self._marks)


@kernel
def _list_pairs(text: StoredText, marks: Array, earlier: int, seen: Array, pairs: Groups) -> None:
    """`seen` has a row for each pair: the last document that had it, and how many have."""
    rest = count = 0
    for document in range(1, len(text.starts)):
        previous, end = 0, count
        for at in range(text.starts[document - 1], text.starts[document]):
            mark = wide(marks[np.uintp(token_at(text, at, rest))])
            pairs.items[np.uintp(end)] = mark
            end += mark != 0
            pairs.items[np.uintp(end)] = previous * (_SPELLINGS + 1) + mark
            end += (previous != 0) & (mark != 0)
            is_word = wide(takes_position(text, at))
            previous, rest = previous + is_word * (mark - previous), rest + rest_size(text, at)
        for pair in pairs.items[count:end]:
            is_new = seen[np.uintp(pair), 0] != earlier + document
            seen[np.uintp(pair), 0], pairs.items[np.uintp(count)] = earlier + document, pair
            seen[np.uintp(pair), 1] += is_new
            count += is_new
        pairs.offsets[document] = count


@kernel
def _append_pairs(pairs: Groups, earlier: int, data: Array, pens: Array, first: int) -> None:
    for document in range(len(pairs.offsets) - 1):
        for pair in pairs.items[pairs.offsets[document] : pairs.offsets[document + 1]]:
            if 0 <= pair - first < len(pens):
                append(data, pens, pair - first, earlier + document)
