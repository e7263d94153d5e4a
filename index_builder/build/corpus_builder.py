"""Builds one corpus from its segments: the dictionary, then the stored text and the postings."""

from collections.abc import Iterable
from typing import BinaryIO, NamedTuple

import numpy as np

from index_builder.arrays import Array, joined
from index_builder.build.dictionary.lexicon import analyze_chunks
from index_builder.build.dictionary.tokens import choose_tokens
from index_builder.build.graph.link_texts import LinkTexts, encode_link_texts, store_names
from index_builder.build.interning import Interner
from index_builder.build.postings.inverter import Inverter, SegmentText
from index_builder.build.segments.documents import Documents
from index_builder.build.spill import SpillList
from index_builder.format.anchors import Anchors
from index_builder.format.codecs.groups import Groups
from index_builder.format.codecs.strings import Strings
from index_builder.format.container import ContainerWriter
from index_builder.format.vocabulary import write_vocabulary


class AnchorLines(NamedTuple):
    lines: Array  # counted through every line of every segment
    documents: Array
    names: Array  # in `fragments`
    fragments: Strings


class CorpusBuilder:
    def __init__(self, spill_file: BinaryIO) -> None:
        self._chunks = Interner()
        self._counts = np.zeros(0, np.int64)
        self._segments = SpillList[SegmentText](spill_file)
        self._languages: list[Array] = []

    def add(self, documents: Documents) -> None:
        chunks, offsets, uses = documents.text
        renumbering = chunks.renumbering(self._chunks)
        if self._chunks.size > len(self._counts):
            self._counts = np.pad(self._counts, (0, self._chunks.size))
        self._counts[renumbering] += uses
        self._languages.append(chunks.languages[chunks.numbers[offsets[:-1]]])
        self._segments.append(SegmentText(renumbering, uses, chunks.numbers, offsets, documents.line_offsets))

    def write(
        self,
        writer: ContainerWriter,
        name: str,
        is_kept: Array,
        kinds: Iterable[Array],
        anchors: AnchorLines,
        link_texts: LinkTexts,
    ) -> Strings:
        """Write the documents that are kept, given each segment's kinds of line. Returns the terms that they have."""
        languages = joined(self._languages, np.uint8)[is_kept]
        links = encode_link_texts(link_texts, languages, self._chunks)
        chunks, chunk_languages = self._chunks.strings, self._chunks.languages
        del self._chunks
        lexicon = analyze_chunks(chunks, chunk_languages)
        counts = np.pad(self._counts, (0, chunks.size))[: chunks.size]
        tokens = choose_tokens(writer, f"{name}.tokens", chunks, counts, lexicon)

        inverter = Inverter(self._segments, list(kinds), is_kept, lexicon, tokens)
        places = inverter.write_text(writer, name, anchors.lines)
        by_document = Groups.of(np.bincount(anchors.documents, minlength=len(languages)), places)
        Anchors(by_document, anchors.names, anchors.fragments).write(writer, f"{name}.anchors")
        store_names(writer, f"{name}.names", links, lexicon.codes)
        words, terms, word_terms, *_ = lexicon
        used_languages = np.flatnonzero(np.bincount(languages)).tolist()
        write_vocabulary(
            writer, f"{name}.vocabulary", words, terms, word_terms, inverter.word_uses(), used_languages
        )
        return terms.take(np.flatnonzero(inverter.write_postings(writer, name, links)))
