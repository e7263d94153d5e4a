"""Two-pass inversion: the first pass stores the text and counts, and the second writes the posting lists.

The text stays on disk in between. The second pass is repeated for each range of terms that fits in memory.
"""

import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from index_builder import scoring
from index_builder.arrays import Array, joined
from index_builder.build.dictionary.chunk_table import EncodedBatch, chunk_rows
from index_builder.build.dictionary.lexicon import Lexicon
from index_builder.build.dictionary.tokens import Tokens
from index_builder.build.graph.link_texts import LONGEST_LINK_TEXT, EncodedLinkTexts
from index_builder.build.postings.inversion import (
    AS_CONTEXT,
    AS_OWN,
    AS_REPEATED,
    Scratch,
    count_documents,
    write_postings,
)
from index_builder.build.postings.text_writer import StoredTextWriter
from index_builder.build.spill import SpillList
from index_builder.format.codecs.groups import Groups
from index_builder.format.container import ContainerWriter
from index_builder.format.lines import DESCRIPTION_LINE, LINE_KINDS, TITLE_START
from index_builder.format.pairs import PairWriter
from index_builder.format.postings import Postings

_LINES_OF_TEXTS = {
    "urls": (0, TITLE_START),
    "titles": (TITLE_START, DESCRIPTION_LINE),
    "text": (TITLE_START, sys.maxsize),
}


class SegmentText(NamedTuple):
    chunks: Array  # what each of the segment's own numbers is in the corpus
    uses: Array  # of each of those
    numbers: Array
    offsets: Array
    line_offsets: Array


class Inverter:
    def __init__(
        self,
        segments: SpillList[SegmentText],
        kinds: list[Array],
        is_kept: Array,
        lexicon: Lexicon,
        tokens: Tokens,
    ) -> None:
        """`kinds` has those of each segment's lines, and `is_kept` a flag for each record."""
        self._segments, self._kinds, self._lexicon, self._tokens = segments, kinds, lexicon, tokens
        self._documents, self._size = np.where(is_kept, np.cumsum(is_kept) - 1, -1), int(is_kept.sum())
        self._rows, self._overflow = chunk_rows(lexicon, tokens)
        self._word_counts = np.diff(lexicon.chunk_words.offsets)
        # What the first pass counts:
        self._uses = np.zeros(len(self._rows), np.int64)
        self._seen = np.zeros((lexicon.terms.size, 4), np.int32)
        self._line_sizes = np.zeros(LINE_KINDS, np.int64)
        self._most_words = 2 * LONGEST_LINK_TEXT  # in one document

    def write_text(self, writer: ContainerWriter, name: str, lines: Array) -> Array:
        """The first pass. Returns where in their documents some lines start, given their numbers among all."""
        file, tokens = self._segments.file, self._tokens
        writers = {
            part: StoredTextWriter(file, tokens.code, self._overflow, *span)
            for part, span in _LINES_OF_TEXTS.items()
        }
        pairs = PairWriter(self._lexicon.words, tokens.token_words, tokens.uses, self._size)
        counted, places, line = SpillList[Groups](file), [], 0
        for segment, batch in self._batches():
            self._count(segment, batch)
            written = {part: it.add(batch, segment.uses) for part, it in writers.items()}
            text, line_places = written["text"]
            counted.append(pairs.count(text))
            first, end = lines.searchsorted([line, line + len(batch.kinds)])
            places.append(line_places[lines[first:end] - line])
            line += len(batch.kinds)
        for part, text_writer in writers.items():
            text_writer.write(writer, f"{name}.{part}")
        pairs.write(writer, f"{name}.pairs", counted)
        return joined(places)

    def word_uses(self) -> Array:
        uses = np.repeat(self._uses, self._word_counts)
        return np.bincount(self._lexicon.chunk_words.items, uses, self._lexicon.words.size)

    def write_postings(self, writer: ContainerWriter, name: str, links: EncodedLinkTexts) -> Array:
        """The second pass. Returns whether any document has each term."""
        averages, weights = self._line_sizes / max(self._size, 1), scoring.WEIGHTS
        writer.values[f"{name}.average_sizes"] = averages.tolist()
        counts, other_lists = [self._seen[:, AS_OWN].copy()], np.empty((len(self._seen), 2), np.int32)
        for way, part_name in ((AS_CONTEXT, "context_terms"), (AS_REPEATED, "repeated_terms")):
            terms = np.flatnonzero(self._seen[:, way]).astype(np.int32)
            writer.pack(f"{name}.{part_name}", terms, deltas=True)
            other_lists[terms, way - 1] = sum(map(len, counts)) + np.arange(len(terms))
            counts.append(self._seen[terms, way])
        is_used = self._seen[:, 0] > 0
        del self._seen
        scratch, slots = Scratch.for_words(self._most_words), np.full(sum(map(len, counts)), -1, np.int32)
        rows, overflow = self._rows, self._overflow

        def fill(part: Postings, cursors: Array, first: int) -> None:
            for _, batch in self._batches():
                write_postings(
                    rows,
                    overflow,
                    batch,
                    scratch,
                    links,
                    averages,
                    weights,
                    slots,
                    other_lists,
                    part,
                    cursors,
                    first,
                )

        Postings.planned(joined(counts, np.int32), self._size).write(writer, f"{name}.postings", fill)
        return is_used

    def _batches(self) -> Iterator[tuple[SegmentText, EncodedBatch]]:
        first = 0
        for segment, kinds in zip(self._segments, self._kinds, strict=True):
            documents = self._documents[first : first + len(segment.offsets) - 1]
            first += len(documents)
            rows, numbers = self._rows.take(segment.chunks, 0), segment.numbers.astype(np.int32)
            batch = EncodedBatch(rows, numbers, segment.offsets, kinds, segment.line_offsets, documents)
            yield segment, batch

    def _count(self, segment: SegmentText, batch: EncodedBatch) -> None:
        found = np.empty((segment.uses @ self._word_counts[segment.chunks] + 1, 3), np.int32)
        most = count_documents(self._overflow, batch, found, self._line_sizes, self._seen)
        self._most_words = max(self._most_words, most)
        self._uses[segment.chunks] += segment.uses
        if (is_dropped := batch.documents < 0).any():
            dropped = batch.numbers[np.repeat(is_dropped, np.diff(batch.offsets))]
            self._uses[segment.chunks] -= np.bincount(dropped, minlength=len(segment.chunks))
