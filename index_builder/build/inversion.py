"""The passes over the encoded text that count each term's documents, then write postings and positions."""

from typing import NamedTuple

import numpy as np

from index_builder.build.lexicon import KIND, PLACE, WORD, ChunkTable, list_words
from index_builder.format.elias_fano import append
from index_builder.format.lines import LINE_KINDS, URL
from index_builder.format.postings import Postings, add_posting
from index_builder.kernels import Array, kernel
from index_builder.scoring import LINKS, TALLY_COLUMNS, length_factors, signal_points


class Stretch(NamedTuple):
    """Some consecutive documents, in the collection's own chunk numbers."""

    tokens: Array
    offsets: Array
    positions: Array  # where each document starts
    first_document: int


class LinkTexts(NamedTuple):
    document_offsets: Array  # into `texts` and `strengths`
    texts: Array
    strengths: Array
    text_offsets: Array  # into `tokens`
    tokens: Array


class Scratch(NamedTuple):
    """Room for one document."""

    found: Array
    sizes: Array
    terms: Array
    tallies: Array  # by column first, so that all of a document's terms are scored with vector instructions
    scores: Array

    @classmethod
    def for_words(cls, most: int) -> "Scratch":
        found, sizes = np.empty((most + 1, 3), np.int32), np.zeros(LINE_KINDS, np.int64)
        terms, scores = np.empty((2, most), np.int32)
        return cls(found, sizes, terms, np.zeros((TALLY_COLUMNS, most), np.float32), scores)


@kernel
def count_documents(table: ChunkTable, stretch: Stretch, scratch: Scratch, seen: Array) -> None:
    """`seen` has a row for each term: the last document that had it, and how many have. A URL makes no hit."""
    found = scratch.found
    for place in range(len(stretch.positions)):
        tokens = stretch.tokens[stretch.offsets[place] : stretch.offsets[place + 1]]
        document = stretch.first_document + place + 1
        for row in range(list_words(table, tokens, found, scratch.sizes)):
            if found[row, KIND] != URL:
                term = np.uintp(table.word_terms[np.uintp(found[row, WORD])])
                seen[term, 1] += seen[term, 0] != document
                seen[term, 0] = document


@kernel
def write_positions(
    table: ChunkTable, stretch: Stretch, scratch: Scratch, data: Array, pens: Array, first: int
) -> None:
    found = scratch.found
    for place in range(len(stretch.positions)):
        tokens = stretch.tokens[stretch.offsets[place] : stretch.offsets[place + 1]]
        start = stretch.positions[place]
        for row in range(list_words(table, tokens, found, scratch.sizes)):
            word = found[row, WORD] - first
            if 0 <= word < len(pens):
                append(data, pens, word, start + found[row, PLACE])


@kernel
def write_postings(
    table: ChunkTable,
    stretch: Stretch,
    scratch: Scratch,
    links: LinkTexts,
    averages: Array,
    weights: Array,
    slots: Array,
    part: Postings,
    pens: Array,
    first: int,
) -> None:
    """`slots` gives each term's row in the tallies while a document is counted, and is -1 otherwise."""
    found, sizes, terms, tallies, scores = scratch
    for place in range(len(stretch.positions)):
        tokens = stretch.tokens[stretch.offsets[place] : stretch.offsets[place + 1]]
        document = stretch.first_document + place
        for kind in range(LINE_KINDS):
            sizes[kind] = 0
        count = 0
        for row in range(list_words(table, tokens, found, sizes)):
            term = table.word_terms[np.uintp(found[row, WORD])]
            slot = slots[np.uintp(term)]
            is_new = slot >> 63  # all ones or none: a branch here would be a coin toss
            slot += count + 1 & is_new
            slots[np.uintp(term)], terms[np.uintp(slot)] = slot, term
            count -= is_new
            tallies[np.uintp(found[row, KIND]), np.uintp(slot)] += table.word_shares[
                np.uintp(found[row, WORD])
            ]
        factors = length_factors(sizes, averages, weights)

        for link in range(links.document_offsets[document], links.document_offsets[document + 1]):
            text = links.texts[link]
            tokens = links.tokens[links.text_offsets[text] : links.text_offsets[text + 1]]
            for row in range(list_words(table, tokens, found, sizes)):
                slot = slots[table.word_terms[found[row, WORD]]]
                if slot >= 0:
                    tallies[LINKS, slot] += links.strengths[link] / 16

        for slot in range(count):
            body, title, headings, url, linked = signal_points(tallies, slot, factors, weights)
            visible = np.float32(0)
            for column in range(URL + 1, LINKS):
                visible += tallies[column, slot]
            scores[slot] = body + title + headings + url + linked if visible > 0 else -1
        for column in range(TALLY_COLUMNS):
            for slot in range(count):
                tallies[column, slot] = 0
        for slot in range(count):
            slots[np.uintp(terms[slot])] = -1
            if scores[slot] >= 0 and 0 <= terms[slot] - first < len(pens):
                add_posting(part, pens, terms[slot] - first, document, scores[slot])
