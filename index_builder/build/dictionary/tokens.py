"""Decides the tokens of the stored text: which stand for each chunk, and what their codes are."""

from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array, offsets_of
from index_builder.build.dictionary.lexicon import BREAK, Lexicon
from index_builder.build.interning import Interner
from index_builder.format.codecs.groups import Groups
from index_builder.format.codecs.strings import Strings
from index_builder.format.codecs.token_code import TokenCode, plan_code
from index_builder.format.container import ContainerWriter
from index_builder.format.lines import LINE_KINDS
from index_builder.format.vocabulary import are_parts
from index_builder.jit.instructions import PADDING


class Tokens(NamedTuple):
    code: TokenCode
    of_chunk: Groups  # the codes of each chunk's tokens
    token_words: Groups
    uses: Array


def choose_tokens(
    writer: ContainerWriter, name: str, chunks: Strings, counts: Array, lexicon: Lexicon
) -> Tokens:
    """`counts` says roughly how often each chunk is in the text. One that is not there gets no token."""
    sizes = np.maximum(lexicon.widths, 1)
    firsts = offsets_of(sizes)  # a *place* is one token of one chunk
    word_places = np.repeat(firsts[:-1], np.diff(lexicon.chunk_words.offsets)) + lexicon.places
    place_words = Groups.of(
        np.bincount(word_places, minlength=firsts[-1]),
        lexicon.chunk_words.items[np.argsort(word_places, kind="stable")],
    )
    owners = np.repeat(np.arange(chunks.size), sizes)
    representatives = _representatives(place_words, firsts[owners] < np.arange(len(owners)))

    uses = np.bincount(representatives, (counts * (lexicon.widths != BREAK))[owners], len(owners)).astype(
        np.int64
    )
    used = np.flatnonzero(uses)
    first_words = np.append(place_words.items, 0)[place_words.offsets[used]]
    # Tokens with word parts are sorted last, so that a scan for a part has few false positives.
    has_parts = (
        np.diff(offsets_of(are_parts(lexicon.words, place_words.items))[place_words.offsets])[used] > 0
    )
    first_words += has_parts * np.int32(lexicon.words.size)
    code, order = plan_code(uses[used], np.where(lexicon.widths[owners[used]] > 0, first_words, -1))
    tokens = used[order]

    starts, ends = chunks.offsets[owners[tokens]], chunks.offsets[owners[tokens] + 1]
    spellings = Strings.cut_from(chunks.data, starts, np.where(firsts[owners[tokens]] < tokens, starts, ends))
    words = place_words.take(tokens)
    token_words = Groups(np.pad(words.offsets, (LINE_KINDS, 0)), words.items)
    token_words.write(writer, f"{name}.words")
    Strings(spellings.data, np.pad(spellings.offsets, (LINE_KINDS, 0))).write(writer, f"{name}.spellings")
    codes = np.zeros(len(owners), np.uint32)
    codes[tokens] = code.codes()[LINE_KINDS:]
    of_chunk = Groups.of(sizes, codes[representatives].view(np.int32))
    return Tokens(code, of_chunk, token_words, np.pad(uses[tokens], (LINE_KINDS, 0)))


def _representatives(place_words: Groups, is_silent: Array) -> Array:
    """For each place, the one whose token it uses. Silent places with the same words share a token."""
    representatives, silent = np.arange(len(is_silent)), np.flatnonzero(is_silent)
    words = place_words.take(silent)
    keys = Strings(
        np.append(words.items.view(np.uint8), np.frombuffer(PADDING, np.uint8)),
        4 * words.offsets.astype(np.int64),
    )
    numbers = Interner().add(keys)
    alike = np.empty(len(silent), np.int64)
    alike[numbers] = silent
    representatives[silent] = alike[numbers]
    return representatives
