"""Sort-based inversion. One pass over the segments stores the text, and measures it for scoring. A second makes
each segment a sorted run of postings, and the runs are then copied into the posting lists.
"""

import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from index_builder import scoring
from index_builder.arrays import Array, count_unique, joined, offsets_of
from index_builder.build.dictionary.chunk_table import EncodedBatch, chunk_rows
from index_builder.build.dictionary.lexicon import Lexicon
from index_builder.build.dictionary.tokens import Tokens
from index_builder.build.graph.link_texts import LONGEST_LINK_TEXT, EncodedLinkTexts
from index_builder.build.postings.term_counts import (
    AS_CONTEXT,
    AS_OWN,
    AS_REPEATED,
    WAYS,
    TermCounts,
    list_postings,
)
from index_builder.build.postings.text_writer import StoredTextWriter
from index_builder.build.spill import SpillList
from index_builder.format.codecs.groups import Groups
from index_builder.format.container import ContainerWriter
from index_builder.format.lines import DESCRIPTION_LINE, LINE_KINDS, TITLE_START
from index_builder.format.pairs import PairWriter
from index_builder.format.postings import Postings, SortedRun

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
        self._line_sizes = np.zeros(LINE_KINDS, np.int64)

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
            self._count_uses(segment, batch)
            written = {part: it.add(batch, segment.uses) for part, it in writers.items()}
            text, line_places = written["text"]
            counted.append(pairs.count(text))
            first, end = lines.searchsorted([line, line + len(batch.kinds)])
            places.append(line_places[lines[first:end] - line])
            line += len(batch.kinds)
        for part, text_writer in writers.items():
            text_writer.write(writer, f"{name}.{part}")
        pairs.write(writer, f"{name}.pairs", counted)
        self._line_sizes = writers["urls"].positions + writers["text"].positions
        return joined(places)

    def word_uses(self) -> Array:
        uses = np.repeat(self._uses, self._word_counts)
        return np.bincount(self._lexicon.chunk_words.items, uses, self._lexicon.words.size)

    def write_postings(self, writer: ContainerWriter, name: str, links: EncodedLinkTexts) -> Array:
        """The second pass. Returns whether any document has each term."""
        averages = self._line_sizes / max(self._size, 1)
        writer.values[f"{name}.average_sizes"] = averages.tolist()
        runs = SpillList[SortedRun](self._segments.file)
        counts = np.zeros((len(WAYS), self._lexicon.terms.size), np.int32)
        for run in self._runs(links, averages):
            counts.ravel()[run.terms] += np.diff(run.offsets)
            runs.append(run)
        for way, part in ((AS_CONTEXT, "context_terms"), (AS_REPEATED, "repeated_terms")):
            writer.pack(f"{name}.{part}", np.flatnonzero(counts[way]).astype(np.int32), deltas=True)
        has_list = counts > 0
        has_list[AS_OWN] = True  # so that this list has its term's number
        lists = np.cumsum(has_list, dtype=np.int32) - 1
        Postings.planned(counts[has_list], self._size).write(
            writer, f"{name}.postings", lambda: (run._replace(terms=lists[run.terms]) for run in runs)
        )
        is_used: Array = counts.max(0) > 0
        return is_used

    def _runs(self, links: EncodedLinkTexts, averages: Array) -> Iterator[SortedRun]:
        """Each segment's postings. A run's terms stand for a term and a way, as in `list_postings`."""
        scratch, document = TermCounts.for_terms(self._lexicon.terms.size), 0
        for segment, batch in self._batches():
            most = segment.uses @ self._word_counts[segment.chunks] + 2 * LONGEST_LINK_TEXT + 1
            found, postings = np.empty((most, 3), np.int32), np.empty(most, np.int64)
            size = list_postings(
                self._rows, self._overflow, batch, links, averages, scoring.WEIGHTS, scratch, found, postings
            )
            postings[:size].sort()
            terms, counts = count_unique((postings[:size] >> 32).astype(np.int32))
            yield SortedRun(terms, offsets_of(counts), postings[:size].astype(np.uint32), document)
            document += int(np.count_nonzero(batch.documents >= 0))

    def _batches(self) -> Iterator[tuple[SegmentText, EncodedBatch]]:
        first = 0
        for segment, kinds in zip(self._segments, self._kinds, strict=True):
            documents = self._documents[first : first + len(segment.offsets) - 1]
            first += len(documents)
            rows, numbers = self._rows.take(segment.chunks, 0), segment.numbers.astype(np.int32)
            batch = EncodedBatch(rows, numbers, segment.offsets, kinds, segment.line_offsets, documents)
            yield segment, batch

    def _count_uses(self, segment: SegmentText, batch: EncodedBatch) -> None:
        self._uses[segment.chunks] += segment.uses
        if (is_dropped := batch.documents < 0).any():
            dropped = batch.numbers[np.repeat(is_dropped, np.diff(batch.offsets))]
            self._uses[segment.chunks] -= np.bincount(dropped, minlength=len(segment.chunks))
