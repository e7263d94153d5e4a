"""The passes over a corpus's text. Each needs bounded memory, since the text stays on disk between them."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from index_builder import scoring
from index_builder.arrays import Array, joined
from index_builder.build.inversion import Scratch, count_documents, write_postings
from index_builder.build.lexicon import Lexicon
from index_builder.build.mentions import LONGEST_MENTION, LinkTexts
from index_builder.build.spool import Spool
from index_builder.build.storing import TextStore
from index_builder.build.stretches import Stretch, chunk_rows
from index_builder.build.tokens import Tokens
from index_builder.format.container import ContainerWriter
from index_builder.format.groups import Groups
from index_builder.format.lines import DESCRIPTION, LINE_KINDS, TITLE, URL
from index_builder.format.pairs import PairWriter
from index_builder.format.postings import Postings

_LINES_OF_TEXTS = {"urls": (URL, TITLE), "titles": (TITLE, DESCRIPTION), "text": (TITLE, sys.maxsize)}


class RunText(NamedTuple):
    chunks: Array  # what each of the run's own numbers is in the corpus
    uses: Array  # of each of those
    numbers: Array
    offsets: Array
    line_offsets: Array


class Passes:
    def __init__(
        self, runs: Spool[RunText], kinds: list[Array], is_kept: Array, lexicon: Lexicon, tokens: Tokens
    ) -> None:
        """`kinds` has those of each run's lines, and `is_kept` a flag for each record."""
        self._runs, self._kinds, self._lexicon, self._tokens = runs, kinds, lexicon, tokens
        self._documents, self._size = np.where(is_kept, np.cumsum(is_kept) - 1, -1), int(is_kept.sum())
        self._rows, self._more = chunk_rows(lexicon, tokens)
        self._word_counts = np.diff(lexicon.held.offsets)
        # What the first pass counts:
        self._uses = np.zeros(len(self._rows), np.int64)
        self._seen = np.zeros((lexicon.terms.size, 2), np.int32)
        self._line_sizes = np.zeros(LINE_KINDS, np.int64)
        self._most_words = 2 * LONGEST_MENTION  # in one document

    def write_text(self, writer: ContainerWriter, name: str, lines: Array) -> Array:
        """The first pass. Returns where in their documents some lines start, given their numbers among all."""
        file, tokens = self._runs.file, self._tokens
        stores = {
            part: TextStore(file, tokens.code, self._more, *span) for part, span in _LINES_OF_TEXTS.items()
        }
        pairs = PairWriter(self._lexicon.words, tokens.held, tokens.uses, self._size)
        counted, places, line = Spool[Groups](file), [], 0
        for run, stretch in self._stretches():
            self._count(run, stretch)
            text, line_places = {part: store.add(stretch, run.uses) for part, store in stores.items()}["text"]
            counted.append(pairs.count(text))
            first, end = lines.searchsorted([line, line + len(stretch.kinds)])
            places.append(line_places[lines[first:end] - line])
            line += len(stretch.kinds)
        for part, store in stores.items():
            store.write(writer, f"{name}.{part}")
        pairs.write(writer, f"{name}.pairs", counted)
        return joined(places)

    def word_uses(self) -> Array:
        return np.bincount(
            self._lexicon.held.items, np.repeat(self._uses, self._word_counts), self._lexicon.words.size
        )

    def write_postings(self, writer: ContainerWriter, name: str, links: LinkTexts) -> Array:
        """The further passes. Returns how many documents have each term."""
        averages, weights = self._line_sizes / max(self._size, 1), scoring.WEIGHTS
        writer.values[f"{name}.average_sizes"] = averages.tolist()
        scratch, slots = Scratch.for_words(self._most_words), np.full(len(self._seen), -1, np.int32)
        rows, more = self._rows, self._more

        def fill(part: Postings, pens: Array, first: int) -> None:
            for _, stretch in self._stretches():
                write_postings(
                    rows, more, stretch, scratch, links, averages, weights, slots, part, pens, first
                )

        Postings.planned(self._seen[:, 1], self._size).write(writer, f"{name}.postings", fill)
        return self._seen[:, 1]

    def _stretches(self) -> Iterator[tuple[RunText, Stretch]]:
        first = 0
        for run, kinds in zip(self._runs, self._kinds, strict=True):
            documents = self._documents[first : first + len(run.offsets) - 1]
            first += len(documents)
            rows, numbers = self._rows.take(run.chunks, 0), run.numbers.astype(np.int32)
            yield run, Stretch(rows, numbers, run.offsets, kinds, run.line_offsets, documents)

    def _count(self, run: RunText, stretch: Stretch) -> None:
        found = np.empty((run.uses @ self._word_counts[run.chunks] + 1, 3), np.int32)
        most = count_documents(self._more, stretch, found, self._line_sizes, self._seen)
        self._most_words = max(self._most_words, most)
        self._uses[run.chunks] += run.uses
        if (is_dropped := stretch.documents < 0).any():
            dropped = stretch.numbers[np.repeat(is_dropped, np.diff(stretch.offsets))]
            self._uses[run.chunks] -= np.bincount(dropped, minlength=len(run.chunks))
