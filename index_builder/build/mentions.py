"""Texts that name a document from outside its own lines: those of links to it, and its sections' fragments."""

from typing import NamedTuple

import numpy as np

from index_builder import scoring
from index_builder.arrays import Array, joined, offsets_of
from index_builder.build.encoding import encode_documents
from index_builder.build.interning import Interner
from index_builder.format.container import ContainerWriter
from index_builder.format.names import write_names
from index_builder.format.strings import Strings

LONGEST_MENTION = 300  # bytes; a link around a whole paragraph is no name
_AT_ONCE = 1 << 16


class Mentions(NamedTuple):
    """Sorted by document."""

    texts: Strings
    documents: Array
    numbers: Array  # in `texts`
    sources: Array  # how many pages link with this text; 0 for a fragment of the document's own


class LinkTexts(NamedTuple):
    """The same, cut into chunks."""

    document_offsets: Array  # into `texts` and `strengths`
    texts: Array
    strengths: Array
    text_offsets: Array  # into `chunks`
    chunks: Array


def encode_mentions(mentions: Mentions, languages: Array, dictionary: Interner) -> LinkTexts:
    """Each text is read in the language of the document that it names."""
    is_short = np.diff(mentions.texts.offsets)[mentions.numbers] <= LONGEST_MENTION
    documents, numbers, sources = (column[is_short] for column in mentions[1:])
    pairs, texts = np.unique(numbers << 8 | languages[documents], return_inverse=True)
    chunks, sizes = [], []
    for batch in np.split(pairs, range(_AT_ONCE, len(pairs), _AT_ONCE)):
        lines = Strings.of(["\n" + text for text in mentions.texts.take(batch >> 8).as_text()])
        encoded, offsets, _ = encode_documents(lines, batch.astype(np.uint8))
        chunks.append(encoded.renumbering(dictionary)[encoded.numbers])
        sizes.append(np.diff(offsets))
    by_document = offsets_of(np.bincount(documents, minlength=len(languages)))
    strengths = scoring.link_strength(sources)
    return LinkTexts(
        by_document, texts.astype(np.int32), strengths, offsets_of(joined(sizes)), joined(chunks, np.int32)
    )


def store_names(writer: ContainerWriter, name: str, links: LinkTexts, chunk_codes: Array) -> None:
    codes = np.diff(offsets_of(chunk_codes[links.chunks])[links.text_offsets])[links.texts]
    counts = np.diff(links.document_offsets)
    owners, is_name = np.repeat(np.arange(len(counts)), counts), codes != 0
    write_names(writer, name, len(counts), owners[is_name], codes[is_name], links.strengths[is_name])
