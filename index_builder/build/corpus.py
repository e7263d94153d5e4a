"""Merges runs of documents into one corpus, in a few passes over their text that each need bounded memory."""

from collections.abc import Iterable
from concurrent.futures import Executor
from functools import partial
from typing import BinaryIO, NamedTuple

import numpy as np

from index_builder import scoring
from index_builder.build.encoding import encode_documents
from index_builder.build.interning import Interner
from index_builder.build.inversion import (
    LinkTexts,
    Scratch,
    Stretch,
    count_documents,
    write_positions,
    write_postings,
)
from index_builder.build.layout import Layout
from index_builder.build.lexicon import WIDTH, ChunkTable, Lexicon, analyze_chunks, inverse, word_counts
from index_builder.build.links import Mentions
from index_builder.build.runs import Documents
from index_builder.build.spool import Spool
from index_builder.build.threads import map_ahead
from index_builder.format.container import ContainerWriter
from index_builder.format.elias_fano import Lists, passes
from index_builder.format.lines import BODY, LINE_KINDS
from index_builder.format.names import write_names
from index_builder.format.outline import write_outline
from index_builder.format.postings import Postings
from index_builder.format.stored_text import write_stored_text
from index_builder.format.strings import Strings
from index_builder.format.vocabulary import write_vocabulary
from index_builder.kernels import Array, joined, offsets_of

_MENTIONS_AT_ONCE = 1 << 16
_LONGEST_MENTION = 300  # bytes; a link around a whole paragraph is no name


class Anchors(NamedTuple):
    lines: Array  # counted through every line of every run
    fragments: Iterable[str]


class CorpusBuilder:
    def __init__(self, scratch: BinaryIO, pool: Executor) -> None:
        self._pool = pool
        self._chunks = Interner()
        self._counts = np.zeros(0, np.int64)
        self._runs = Spool[tuple[Array, Array, Array]](scratch)
        self._languages: list[Array] = []

    def add(self, documents: Documents) -> None:
        chunks = documents.chunks
        renumbering = chunks.renumbering(self._chunks)
        if self._chunks.size > len(self._counts):
            self._counts = np.pad(self._counts, (0, self._chunks.size))
        # The counts only decide which chunks get the short numbers, so a sample will do.
        self._counts[renumbering] += 1 + np.bincount(chunks.numbers[::3], minlength=len(renumbering))
        self._languages.append(chunks.languages[chunks.numbers[documents.chunk_offsets[:-1]]])
        self._runs.append((renumbering, chunks.numbers, documents.chunk_offsets))

    def write(
        self,
        writer: ContainerWriter,
        name: str,
        is_kept: Array,
        kinds: Iterable[Array],
        anchors: Anchors,
        mentions: Mentions,
    ) -> Strings:
        """Write the documents that are kept, given each run's kinds of line. Returns the terms that they have."""
        languages = joined(self._languages, np.uint8)[is_kept]
        links = self._encode_mentions(mentions, languages)
        numbering, lexicon, stored_chunks = self._number_chunks()
        table, links = (
            lexicon.table,
            links._replace(tokens=np.maximum(numbering[links.tokens], np.int32(BODY))),
        )

        layout = Layout(table, is_kept, anchors.lines)
        stretches = Spool[Stretch](self._runs.file)
        for (renumbering, tokens, offsets), run_kinds in zip(self._runs, kinds, strict=True):
            stretches.append(layout.place(numbering[renumbering], tokens, offsets, run_kinds))
        most_words = max(layout.most_words, 2 * _LONGEST_MENTION)
        positions = Lists.planned(word_counts(table, layout.chunk_counts), layout.end)
        fill = partial(_fill_positions, positions, table, stretches, Scratch.for_words(most_words))
        position_parts = map_ahead(self._pool, 1, fill, passes(positions.offsets))

        used_languages = np.flatnonzero(np.bincount(languages)).tolist()
        write_vocabulary(
            writer, f"{name}.vocabulary", lexicon.words, lexicon.terms, table.word_terms, used_languages
        )
        write_outline(writer, f"{name}.outline", *layout.outline(), anchors.fragments)
        _write_names(writer, f"{name}.names", links, lexicon.codes)
        counts = _write_postings(writer, name, lexicon, stretches, Scratch.for_words(most_words), links)
        positions.write(writer, f"{name}.positions", position_parts)
        write_stored_text(
            writer,
            f"{name}.text",
            stored_chunks,
            table.chunks[: stored_chunks.size, WIDTH].copy(),
            lambda: (stretch.tokens for stretch in stretches),
            int(layout.chunk_counts.sum()),
        )
        return lexicon.terms.take(np.flatnonzero(counts))

    def _encode_mentions(self, mentions: Mentions, languages: Array) -> LinkTexts:
        """Cut each text into chunks, in the language of the document that it names."""
        is_short = np.diff(mentions.texts.offsets)[mentions.numbers] <= _LONGEST_MENTION
        documents, numbers, sources = (column[is_short] for column in mentions[1:])
        pairs, texts = np.unique(numbers << 8 | languages[documents], return_inverse=True)
        tokens, sizes = [], []
        for batch in np.split(pairs, range(_MENTIONS_AT_ONCE, len(pairs), _MENTIONS_AT_ONCE)):
            lines = Strings.of(["\n" + text for text in mentions.texts.take(batch >> 8).as_text()])
            encoded, offsets = encode_documents(lines, batch.astype(np.uint8))
            tokens.append(encoded.renumbering(self._chunks)[encoded.numbers])
            sizes.append(np.diff(offsets))
        by_document = offsets_of(np.bincount(documents, minlength=len(languages)))
        strengths = scoring.link_strength(sources)
        return LinkTexts(
            by_document,
            texts.astype(np.int32),
            strengths,
            offsets_of(joined(sizes)),
            joined(tokens, np.int32),
        )

    def _number_chunks(self) -> tuple[Array, Lexicon, Strings]:
        """Put the commonest chunks first, after one line break for each kind of line; a plain break becomes -1."""
        strings, languages = self._chunks.strings, self._chunks.languages
        del self._chunks
        counts = np.pad(self._counts[: strings.size], (0, max(strings.size - len(self._counts), 0)))
        is_break = strings.data[strings.offsets[:-1]] == ord("\n")
        counts[is_break] = -1
        order = np.argsort(-counts, kind="stable")
        numbering = np.where(is_break, np.int32(-1), inverse(order) + np.int32(LINE_KINDS))
        order = order[: len(order) - is_break.sum()]
        chunks = Strings.joined([Strings.of("\n" * LINE_KINDS), strings.take(order)])
        lexicon = analyze_chunks(chunks, np.append(np.zeros(LINE_KINDS, np.uint8), languages[order]))
        return numbering, lexicon, chunks.take(np.arange(LINE_KINDS + (counts > 0).sum()))


def _write_names(writer: ContainerWriter, name: str, links: LinkTexts, chunk_codes: Array) -> None:
    codes = np.diff(offsets_of(chunk_codes[links.tokens])[links.text_offsets])[links.texts]
    counts = np.diff(links.document_offsets)
    owners, is_name = np.repeat(np.arange(len(counts)), counts), codes != 0
    write_names(writer, name, len(counts), owners[is_name], codes[is_name], links.strengths[is_name])


def _write_postings(
    writer: ContainerWriter,
    name: str,
    lexicon: Lexicon,
    stretches: Iterable[Stretch],
    scratch: Scratch,
    links: LinkTexts,
) -> Array:
    """Returns how many documents have each term."""
    table, documents = lexicon.table, len(links.document_offsets) - 1
    seen, slots = np.zeros((lexicon.terms.size, 2), np.int32), np.full(lexicon.terms.size, -1, np.int32)
    for stretch in stretches:
        count_documents(table, stretch, scratch, seen)
    averages = scratch.sizes / max(documents, 1)
    writer.values[f"{name}.average_sizes"] = averages.tolist()

    def fill(part: Postings, pens: Array, first: int) -> None:
        for stretch in stretches:
            write_postings(
                table, stretch, scratch, links, averages, scoring.WEIGHTS, slots, part, pens, first
            )

    Postings.planned(seen[:, 1], documents).write(writer, f"{name}.postings", fill)
    return seen[:, 1]


def _fill_positions(
    positions: Lists,
    table: ChunkTable,
    stretches: Iterable[Stretch],
    scratch: Scratch,
    words: tuple[int, int],
) -> Array:
    part, pens = positions.blank_part(*words)
    for stretch in stretches:
        write_positions(table, stretch, scratch, part.data, pens, words[0])
    return part.finished()
