"""Encodes a segment's links: where each leads, its text, and the lines that it stands in."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array
from index_builder.build.segments.encoding import EncodedLists, ListEncoder
from index_builder.records import Page


class EncodedLinks(NamedTuple):
    targets: EncodedLists
    texts: EncodedLists
    lines: Array
    repeats: Array  # rows of a link and a further line that it opens. A teaser may repeat a link of the menu.


class LinkEncoder:
    def __init__(self) -> None:
        self._targets, self._texts = ListEncoder(), ListEncoder()
        self._lines: list[int] = []
        self._repeats: list[int] = []

    def add(self, pages: list[Page]) -> None:
        followed = [[link for link in page.links if not link.nofollow] for page in pages]
        links, counts = [*chain.from_iterable(followed)], [*map(len, followed)]
        self._targets.add([link.url for link in links], counts)
        self._texts.add([link.text for link in links], counts)
        for number, link in enumerate(links, len(self._lines)):
            if link.spans:
                for span in link.spans:
                    if not span.start and span.line != link.line:
                        self._repeats += number, span.line
        self._lines += [link.line for link in links]

    def encoded(self) -> EncodedLinks:
        lines, repeats = np.array(self._lines, np.int64), np.array(self._repeats, np.int64).reshape(-1, 2)
        return EncodedLinks(self._targets.encoded(), self._texts.encoded(), lines, repeats)
