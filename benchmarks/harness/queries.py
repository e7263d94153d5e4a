"""Queries drawn from the pages' own text, so that a word is asked for as often as it is written."""

import random
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from index_builder.records import Page, decode_page
from index_builder.rules import Blacklists

_RUN = re.compile(r"(?<!\S)[a-z]{2,}(?: [a-z]{2,})+(?!\S)")
_SHORTEST_LINE = 80


class Queries:
    """The same queries on every run. Orbweb and Tantivy read them alike."""

    def __init__(self, records: Path) -> None:
        self._chance = random.Random(1)
        self._noise = Blacklists.load(None).noise
        self._pages = list(islice(self._random_pages(records), 400))
        self._lines = [
            line for page in self._pages for line in page.text.split("\n")[:200] if len(line) > _SHORTEST_LINE
        ]

    def words(self, count: int) -> list[str]:
        """Distinct words that stand close together. No noise words: Orbweb would not require those."""
        while True:
            start = self._chance.randrange(len(self._lines))
            text = " ".join(self._lines[start : start + 1 + count**2 // 100])
            found = dict.fromkeys(word for run in _RUN.findall(text) for word in run.split())
            if len(words := [word for word in found if word not in self._noise]) >= count:
                return self._chance.sample(words, count)

    def all_of(self) -> str:
        return " ".join(self.words(self._chance.choice((2, 2, 3))))

    def any_of(self) -> str:
        return " OR ".join(self.words(self._chance.choice((2, 2, 3))))

    def but_not(self) -> str:
        return " -".join(self.words(2))

    def phrase(self) -> str:
        """Two or three words in a row, noise words included."""
        while not (runs := _RUN.findall(self._chance.choice(self._lines))):
            pass
        words, length = self._chance.choice(runs).split(), self._chance.choice((2, 2, 3))
        start = self._chance.randrange(max(1, len(words) - length + 1))
        return '"' + " ".join(words[start : start + length]) + '"'

    def typical(self) -> str:
        """One to three words."""
        return " ".join(self.words(self._chance.choice((1, 2, 2, 3))))

    def url(self) -> str:
        return self._chance.choice(self._pages).url

    def _random_pages(self, records: Path) -> Iterator[Page]:
        size = records.stat().st_size
        with records.open("rb") as file:
            while True:
                file.seek(self._chance.randrange(size))
                file.readline()
                if line := file.readline():
                    yield decode_page(line)
