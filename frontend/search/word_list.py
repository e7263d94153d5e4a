"""Every word of the pages, with the pages that have it."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from frontend.search.reader import IndexReader
from frontend.search.results import WordEntry, WordUse
from frontend.search.snippets.page_hits import titles_of
from index_builder.arrays import Array, batches_of, joined, offsets_of
from index_builder.format.codecs.groups import Groups
from index_builder.format.corpus import Corpus
from index_builder.format.lines import HIDDEN, LINE_KINDS
from index_builder.format.stored_text import StoredText, rest_of, rest_size, token_at
from index_builder.format.vocabulary import word_of_key
from index_builder.jit.kernels import kernel

_USES_AT_ONCE = 1 << 24


def word_entries(reader: IndexReader, with_noise: bool) -> Iterator[WordEntry]:
    corpus, blacklists = reader.pages.corpus, reader.blacklists
    urls, titles = reader.urls_of(np.arange(corpus.size)), titles_of(reader.pages, list(range(corpus.size)))
    uses = zip(
        map(word_of_key, corpus.vocabulary.words.each()),
        _pages_of_uses(corpus, reader.pages.is_live),
        strict=True,
    )
    for folded, group in groupby(uses, lambda pair: pair[0].folded):
        if (folded in blacklists.noise and not with_noise) or folded in reader.pages.blocked_words:
            continue
        spellings: dict[str, list[Array]] = {}
        for word, pages in group:
            if not word.is_part:
                spellings.setdefault(word.written, []).append(pages)
        for written in sorted(spellings):
            if counts := Counter(np.sort(joined(spellings[written])).tolist()):
                yield WordEntry(
                    written, [WordUse(urls[page], titles[page], count) for page, count in counts.items()]
                )


def _pages_of_uses(corpus: Corpus, allowed: Array) -> Iterator[Array]:
    """For each word in turn, the page of each use. One scan of the text serves many words."""
    offsets, held = offsets_of(corpus.vocabulary.uses), corpus.read_token_words()
    for first, end in batches_of(offsets, _USES_AT_ONCE):
        starts = offsets[first:end] - offsets[first]
        ends, pages = starts.copy(), np.empty(offsets[end] - offsets[first], np.int32)
        _list_uses(corpus.text, held, allowed, first, ends, pages)
        yield from map(pages.__getitem__, map(slice, starts.tolist(), ends.tolist()))


@kernel
def _list_uses(text: StoredText, held: Groups, allowed: Array, first: int, ends: Array, pages: Array) -> None:
    for page in range(len(allowed)):
        rest, kind = rest_of(text, text.starts[page]), 0
        for at in range(text.starts[page], text.starts[page + 1] if allowed[page] else 0):
            token = token_at(text, at, rest)
            rest += rest_size(text, at)
            kind = token if token < LINE_KINDS else kind
            for word in held.items[held.offsets[token] : held.offsets[token + 1]]:
                if kind != HIDDEN and 0 <= word - first < len(ends):
                    pages[ends[word - first]] = page
                    ends[word - first] += 1
