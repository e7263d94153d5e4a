"""Texts that name a document from outside its own lines: those of links to it, and its sections' fragments."""

from typing import NamedTuple

import numpy as np

from index_builder import scoring
from index_builder.arrays import Array, joined, offsets_of
from index_builder.build.interning import Interner
from index_builder.build.segments.encoding import encode_documents
from index_builder.format.codecs.strings import Strings
from index_builder.format.container import ContainerWriter
from index_builder.format.names import write_names

LONGEST_LINK_TEXT = 300  # bytes; a link around a whole paragraph is no name
_BATCH = 1 << 16


class LinkTexts(NamedTuple):
    """Sorted by document."""

    texts: Strings
    documents: Array
    numbers: Array  # in `texts`
    sources: Array  # how many pages link with this text; 0 for a fragment of the document's own


class EncodedLinkTexts(NamedTuple):
    """LinkTexts, cut into chunks."""

    document_offsets: Array  # into `texts` and `strengths`
    texts: Array
    strengths: Array
    text_offsets: Array  # into `chunks`
    chunks: Array


def encode_link_texts(link_texts: LinkTexts, languages: Array, dictionary: Interner) -> EncodedLinkTexts:
    """Each text is read in the language of the document that it names."""
    is_short = np.diff(link_texts.texts.offsets)[link_texts.numbers] <= LONGEST_LINK_TEXT
    documents, numbers, sources = (column[is_short] for column in link_texts[1:])
    pairs, texts = np.unique(numbers << 8 | languages[documents], return_inverse=True)
    chunks, sizes = [], []
    for batch in np.split(pairs, range(_BATCH, len(pairs), _BATCH)):
        lines = Strings.of(["\n" + text for text in link_texts.texts.take(batch >> 8).as_text()])
        encoded, offsets, _ = encode_documents(lines, batch.astype(np.uint8))
        chunks.append(encoded.numbers_in(dictionary))
        sizes.append(np.diff(offsets))
    by_document = offsets_of(np.bincount(documents, minlength=len(languages)))
    strengths = scoring.link_strength(sources)
    return EncodedLinkTexts(
        by_document, texts.astype(np.int32), strengths, offsets_of(joined(sizes)), joined(chunks, np.int32)
    )


def store_names(writer: ContainerWriter, name: str, links: EncodedLinkTexts, chunk_codes: Array) -> None:
    codes = np.diff(offsets_of(chunk_codes[links.chunks])[links.text_offsets])[links.texts]
    counts = np.diff(links.document_offsets)
    owners, is_name = np.repeat(np.arange(len(counts)), counts), codes != 0
    write_names(writer, name, len(counts), owners[is_name], codes[is_name], links.strengths[is_name])
