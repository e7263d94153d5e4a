"""Merges runs of documents into one corpus, in a few passes over their text that each need bounded memory."""

import sys
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple

import numpy as np

from index_builder import scoring
from index_builder.build.documents import Documents
from index_builder.build.interning import Interner
from index_builder.build.inversion import Scratch, count_documents, write_postings
from index_builder.build.lexicon import Lexicon, analyze_chunks
from index_builder.build.mentions import LONGEST_MENTION, LinkTexts, Mentions, encode_mentions, store_names
from index_builder.build.spool import Spool
from index_builder.build.storing import TextStore
from index_builder.build.stretches import Stretch, chunk_rows
from index_builder.build.tokens import Tokens, choose_tokens
from index_builder.format.anchors import Anchors
from index_builder.format.container import ContainerWriter
from index_builder.format.groups import Groups
from index_builder.format.lines import DESCRIPTION, LINE_KINDS, TITLE, URL
from index_builder.format.pairs import PairWriter
from index_builder.format.postings import Postings
from index_builder.format.strings import Strings
from index_builder.format.vocabulary import write_vocabulary
from index_builder.kernels import Array, joined

_TEXTS = {
    "urls": (URL, TITLE),
    "titles": (TITLE, DESCRIPTION),
    "text": (TITLE, sys.maxsize),
}  # ranges of lines


class AnchorLines(NamedTuple):
    lines: Array  # counted through every line of every run
    documents: Array
    names: Array  # in `fragments`
    fragments: Strings


class _Census(NamedTuple):
    """What the first pass finds."""

    uses: Array  # of each chunk
    seen: Array  # a row for each term: the last document that had it, and how many have
    sizes: Array  # of each kind of line


class CorpusBuilder:
    def __init__(self, scratch: BinaryIO) -> None:
        self._chunks = Interner()
        self._counts = np.zeros(0, np.int64)
        self._runs = Spool[tuple[Array, Array, Array, Array, Array]](scratch)
        self._languages: list[Array] = []
        self._most_words = 2 * LONGEST_MENTION  # in one document

    def add(self, documents: Documents) -> None:
        chunks, offsets, uses = documents.text
        renumbering = chunks.renumbering(self._chunks)
        if self._chunks.size > len(self._counts):
            self._counts = np.pad(self._counts, (0, self._chunks.size))
        self._counts[renumbering] += uses
        self._languages.append(chunks.languages[chunks.numbers[offsets[:-1]]])
        self._runs.append((renumbering, uses, chunks.numbers, offsets, documents.line_offsets))

    def write(
        self,
        writer: ContainerWriter,
        name: str,
        is_kept: Array,
        kinds: Iterable[Array],
        anchors: AnchorLines,
        mentions: Mentions,
    ) -> Strings:
        """Write the documents that are kept, given each run's kinds of line. Returns the terms that they have."""
        languages = joined(self._languages, np.uint8)[is_kept]
        links = encode_mentions(mentions, languages, self._chunks)
        chunks, chunk_languages = self._chunks.strings, self._chunks.languages
        del self._chunks
        lexicon = analyze_chunks(chunks, chunk_languages)
        counts = np.pad(self._counts, (0, chunks.size))[: chunks.size]
        tokens = choose_tokens(writer, f"{name}.tokens", chunks, counts, lexicon)
        self._rows, self._more = chunk_rows(lexicon, tokens)
        self._kinds, self._documents = list(kinds), np.where(is_kept, np.cumsum(is_kept) - 1, -1)

        census = _Census(counts, np.zeros((lexicon.terms.size, 2), np.int32), np.zeros(LINE_KINDS, np.int64))
        places = self._write_text(writer, name, tokens, lexicon, census, anchors.lines)
        by_document = Groups.of(np.bincount(anchors.documents, minlength=len(languages)), places)
        Anchors(by_document, anchors.names, anchors.fragments).write(writer, f"{name}.anchors")
        store_names(writer, f"{name}.names", links, lexicon.codes)
        uses = np.repeat(census.uses, np.diff(lexicon.held.offsets))
        write_vocabulary(
            writer,
            f"{name}.vocabulary",
            lexicon.words,
            lexicon.terms,
            lexicon.word_terms,
            np.bincount(lexicon.held.items, uses, lexicon.words.size),
            np.flatnonzero(np.bincount(languages)).tolist(),
        )
        self._write_postings(writer, name, census, links)
        return lexicon.terms.take(np.flatnonzero(census.seen[:, 1]))

    def _stretches(self) -> Iterator[tuple[Stretch, Array, Array]]:
        """Each with the chunks that its rows stand for, and their uses."""
        first = 0
        for (chunks, uses, numbers, offsets, line_offsets), kinds in zip(
            self._runs, self._kinds, strict=True
        ):
            documents = self._documents[first : first + len(offsets) - 1]
            first += len(documents)
            yield (
                Stretch(
                    self._rows.take(chunks, 0),
                    numbers.astype(np.int32),
                    offsets,
                    kinds,
                    line_offsets,
                    documents,
                ),
                chunks,
                uses,
            )

    def _write_text(
        self,
        writer: ContainerWriter,
        name: str,
        tokens: Tokens,
        lexicon: Lexicon,
        census: _Census,
        lines: Array,
    ) -> Array:
        """The first pass, which also takes the census. Returns where in their documents some lines start."""
        file, word_counts = self._runs.file, np.diff(lexicon.held.offsets)
        texts = {part: TextStore(file, tokens.code, self._more, *span) for part, span in _TEXTS.items()}
        pairs, counted = (
            PairWriter(lexicon.words, tokens.held, tokens.uses, int(self._documents.max(initial=-1)) + 1),
            Spool[Groups](file),
        )
        places, line = [], 0
        for stretch, chunks, uses in self._stretches():
            found = np.empty((uses @ word_counts[chunks] + 1, 3), np.int32)
            most = count_documents(self._more, stretch, found, census.sizes, census.seen)
            self._most_words = max(self._most_words, most)
            if (is_dropped := stretch.documents < 0).any():
                dropped = stretch.numbers[np.repeat(is_dropped, np.diff(stretch.offsets))]
                census.uses[chunks] -= np.bincount(dropped, minlength=len(chunks))
            text, line_places = {part: store.add(stretch, uses) for part, store in texts.items()}["text"]
            counted.append(pairs.count(text))
            first, end = lines.searchsorted([line, line + len(stretch.kinds)])
            places.append(line_places[lines[first:end] - line])
            line += len(stretch.kinds)
        for part, store in texts.items():
            store.write(writer, f"{name}.{part}")
        pairs.write(writer, f"{name}.pairs", counted)
        return joined(places)

    def _write_postings(self, writer: ContainerWriter, name: str, census: _Census, links: LinkTexts) -> None:
        documents = len(links.document_offsets) - 1
        averages = census.sizes / max(documents, 1)
        writer.values[f"{name}.average_sizes"] = averages.tolist()
        scratch, slots = Scratch.for_words(self._most_words), np.full(len(census.seen), -1, np.int32)

        def fill(part: Postings, pens: Array, first: int) -> None:
            for stretch, *_ in self._stretches():
                write_postings(
                    self._rows,
                    self._more,
                    stretch,
                    scratch,
                    links,
                    averages,
                    scoring.WEIGHTS,
                    slots,
                    part,
                    pens,
                    first,
                )

        Postings.planned(census.seen[:, 1], documents).write(writer, f"{name}.postings", fill)
