"""The other ways in which a collection writes a typed word: joined, in pieces, or with a letter for a digraph."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from frontend.search.matching.bitmaps import cardinality, documents_with, first_few
from frontend.search.matching.parts import PhraseDocuments, Variant
from frontend.search.matching.phrases import documents_with_phrase
from frontend.search.matching.term_lookup import TermLookup
from frontend.search.matching.thread_buffer import ThreadBuffer
from frontend.search.query.joining import ENDING, may_join
from frontend.search.query.tree import Words
from index_builder.arrays import Array
from index_builder.format.corpus import EVERYWHERE, OWN
from index_builder.format.vocabulary import DictionaryEntry
from index_builder.jit.kernels import inlined, kernel, wide
from index_builder.text.chunks import UNSPACED, class_of
from index_builder.text.folding import with_digraphs

_SAMPLE = 2000  # documents
_LONGEST = 60  # bytes; a cut is a bit of an int64
_JOINERS = tuple(b"-._")
_PARTICLES = ("in", "on", "up")  # they end compounds such as `login`
_RARE_PAIR = 10  # a letter is no initial if its word is in so many times more documents without it
_SHORTEST_INFLECTED, _LONGEST_SUFFIX = 3, 2  # bytes
_RUNS = re.compile(r"\d+|\D+")
_DIGRAPH = re.compile("[aou]e|aa|dj")
_MOST_WAYS = 8  # in which one word is cut at joiners, and in which a number is grouped
_GROUP_SIZES, _MOST_STEPS = range(2, 9), 64
_STATES, _CUTS = ThreadBuffer((64, 5)), ThreadBuffer(_MOST_WAYS)


def variants_of(node: Words, lookup: TermLookup) -> tuple[Variant, ...]:
    """With its synonyms. A quoted or a blocked word has none."""
    if node.exact or len(node.words) > _LONGEST:
        return ()
    candidates = dict.fromkeys([*node.synonyms, *_candidates(node, lookup)])
    is_known = len(node.words) == 1 and bool(lookup.entry(node.words[0]).terms) and not node.synonyms
    return tuple(filter(None, (_found(words, lookup, is_sampled=is_known) for words in candidates)))


def _candidates(node: Words, lookup: TermLookup) -> Iterator[Words]:
    joined, blocked = "".join(node.words), lookup.blocked
    if not all(node.words) or class_of(joined) == UNSPACED or len(joined.encode()) > _LONGEST:
        return
    if blocked.has_phrase(node) or any(word in blocked for word in (joined, *node.words)):
        return
    yield from node.variants
    if not may_join(node.words) or (len(node.words[-1]) < ENDING and "'" in "".join(node.wholes)):
        return
    for words in _ways_to_write(joined, node, lookup):
        if words != node.words and may_join(words):
            yield Words(words, field=node.field, unfinished=node.unfinished)


def _ways_to_write(joined: str, node: Words, lookup: TermLookup) -> Iterator[tuple[str, ...]]:
    if joined in lookup.reader.blacklists.noise:  # `I.T.` is not `it`
        return
    yield (joined,)
    if len(joined) > ENDING and _DIGRAPH.search(joined):
        yield from _without_digraphs(joined, lookup)
    if not joined.isalpha():
        yield tuple(_RUNS.findall(joined))
    if node.unfinished and len(joined) < ENDING:
        return
    key = joined.encode()
    heads, count = _walk(*lookup.corpus.vocabulary.words, key, node.unfinished, _STATES.array, _CUTS.array)
    yield from [_cut(key, cuts) for cuts in _CUTS.array[:count].tolist()]
    if joined.isdigit():
        yield from islice(_groupings(joined, lookup), _MOST_WAYS) if may_join(joined) else ()
    elif len(node.words) == 1 and not node.unfinished:
        yield from _halves(key, heads, lookup)


def _without_digraphs(typed: str, lookup: TermLookup) -> Iterator[tuple[str, ...]]:
    """`muller` for `mueller`, if some page writes it `müller`."""
    plain = _DIGRAPH.sub(lambda digraph: digraph[0][0], typed)
    spellings = map(lookup.corpus.vocabulary.word, lookup.entry(plain).as_typed)
    if any(with_digraphs(word.written) == typed for word in spellings):
        yield (plain,)


def _halves(key: bytes, heads: int, lookup: TermLookup) -> Iterator[tuple[str, ...]]:
    """Two words with a space between them. Short and common ones would stand so by chance: `of ten`, `she'll`."""
    noise, is_known = lookup.reader.blacklists.noise, bool(lookup.entry(key.decode()).terms)
    for at in [at for at in range(heads.bit_length()) if heads >> at & 1]:
        head, tail = key[:at].decode(), key[at:].decode()
        if head in noise or tail == "ll" or (tail in noise and tail not in _PARTICLES):
            continue
        if is_known:
            is_likely = len(head) > 1 and (len(tail) > 2 or tail in _PARTICLES or len(head) == len(tail))
        else:
            is_likely = len(tail) > 1 and (len(head) > 1 or _is_initial(head, tail, lookup))
        if is_likely:
            yield head, tail


def _is_initial(letter: str, word: str, lookup: TermLookup) -> bool:
    """Whether it often stands before the word, as in `x ray`. If not, it is more likely a slip."""
    pair, alone = (
        _found(Words((letter, word)), lookup),
        lookup.corpus.postings.counts(lookup.entry(word).terms),
    )
    return pair is not None and _RARE_PAIR * pair.document_count >= sum(alone)


def _groupings(digits: str, lookup: TermLookup) -> Iterator[tuple[str, ...]]:
    """A long number in groups with spaces between them, as telephone numbers are. Longer groups are tried first."""
    stack: list[tuple[tuple[str, ...], str]] = [((), digits)]
    for _ in range(_MOST_STEPS):
        if stack:
            groups, rest = stack.pop()
            if not rest:
                yield groups
            sizes = [size for size in _GROUP_SIZES if size <= len(rest) and lookup.entry(rest[:size]).terms]
            stack += [((*groups, rest[:size]), rest[size:]) for size in sizes]


def _cut(key: bytes, cuts: int) -> tuple[str, ...]:
    places = [0, *(at for at in range(cuts.bit_length()) if cuts >> at & 1), len(key)]
    return tuple(key[start:end].decode() for start, end in pairwise(places))


def _found(node: Words, lookup: TermLookup, is_sampled: bool = False) -> Variant | None:
    """With `is_sampled`, a phrase of common words is given up unless the first documents that may have it do."""
    if not (node.unfinished or lookup.entry(node.words[-1]).terms):  # as with most cuts of a word
        return None
    reader, entries = lookup.reader, lookup.entries(node)
    if not all(entry.terms for entry in entries) or lookup.blocked.has_phrase(node):
        return None
    anywhere = _having(entries, EVERYWHERE, reader.everything, lookup)
    if not (candidates := cardinality(anywhere)):
        return None
    sample = first_few(anywhere, _SAMPLE) if is_sampled and candidates > _SAMPLE else anywhere
    if not cardinality(in_sample := _in_a_row(entries, EVERYWHERE, sample, lookup)):
        return None
    anywhere = in_sample | _in_a_row(entries, EVERYWHERE, anywhere ^ sample, lookup)
    if not (count := cardinality(anywhere & reader.live)):
        return None
    own = _in_a_row(entries, OWN, _having(entries, OWN, anywhere, lookup), lookup)
    places = np.flatnonzero(anywhere)
    documents = PhraseDocuments(places, own[places], (anywhere ^ own)[places]) if len(entries) > 1 else None
    return Variant(node, cardinality(own) or count, documents)


def _having(entries: list[DictionaryEntry], reach: int, within: Array, lookup: TermLookup) -> Array:
    for entry in entries:
        lists = lookup.corpus.lists_of(entry.terms)[reach]
        within = documents_with(lookup.corpus.postings, lists, within, lookup.deadline)
    return within


def _in_a_row(entries: list[DictionaryEntry], reach: int, within: Array, lookup: TermLookup) -> Array:
    if len(entries) == 1 or not cardinality(within):
        return within
    slots = [np.array(lookup.spellings(entry, exact=False), np.int64) for entry in entries]
    return documents_with_phrase(lookup.reader, slots, "", reach, within, lookup.deadline)


@kernel
def _walk(
    words: Array, offsets: Array, key: bytes, is_prefix: bool, states: Array, found: Array
) -> tuple[int, int]:
    """Follow `key` through the sorted words as through a trie, stepping over the joiners of compounds.

    Returns a bit for each length at which the key's start is a word, and the count of the compounds that it led to.
    For each of those, `found` gets a bit for each place in the key where a joiner stands.
    """
    heads = count = 0
    pending = _push(states, 0, 0, len(offsets) - 1, 0, 0, 0)
    while pending and count < len(found):
        pending -= 1
        first, end, depth = states[pending, 0], states[pending, 1], states[pending, 2]
        at, cuts = states[pending, 3], states[pending, 4]
        piece_start, is_found = at, False
        while at < len(key):
            first, end = _narrow(words, offsets, first, end, depth, wide(key[at]))
            if first == end:
                break
            depth, at = depth + 1, at + 1
            is_word = ends_piece = words[offsets[first] + depth] == 0
            heads |= wide(is_word and cuts == 0 and at < len(key)) << at
            for joiner in _JOINERS:
                low, high = _narrow(words, offsets, first, end, depth, joiner)
                ends_piece |= low < high
                if low < high and at < len(key) and pending < len(states):
                    pending = _push(states, pending, low, high, depth + 1, at, cuts | 1 << at)
            may_inflect = (
                at - piece_start >= _SHORTEST_INFLECTED
            )  # so `emails` leads to `e-mail`, and the reverse
            if at == len(key):
                is_found |= ends_piece or may_inflect or is_prefix
            else:
                is_found |= is_word and may_inflect and at + _LONGEST_SUFFIX >= len(key)
        if is_found and cuts:
            found[count], count = cuts, count + 1
    return heads, count


@inlined
def _push(states: Array, row: int, first: int, end: int, depth: int, at: int, cuts: int) -> int:
    states[row, 0], states[row, 1], states[row, 2] = first, end, depth
    states[row, 3], states[row, 4] = at, cuts
    return row + 1


@inlined
def _narrow(words: Array, offsets: Array, first: int, end: int, depth: int, byte: int) -> tuple[int, int]:
    """Of some words that share their first `depth` bytes, those that go on with `byte`."""
    first = _first_from(words, offsets, first, end, depth, byte)
    return first, _first_from(words, offsets, first, end, depth, byte + 1)


@inlined
def _first_from(words: Array, offsets: Array, low: int, high: int, depth: int, byte: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        if words[offsets[middle] + depth] < byte:
            low = middle + 1
        else:
            high = middle
    return low
