"""As many pages as are wanted, with natural word frequencies and word sequences.

A page's text is spliced from short runs of the manuals' prose, mostly from one stretch of it, so that the
page has a topic. Made-up words with a Zipf distribution keep the vocabulary growing, as a real collection's
does. The pages form a tree from page 0, and also link to others, popular ones most often.
"""

import random
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path

from benchmarks.harness.manuals import RECORDS_URL, manual_records
from benchmarks.harness.work import cached
from index_builder.records import Anchor, Heading, Image, Link, Page, encode_page, read_pages

_CHILDREN = 6
_MENU = 5  # the pages that every page links to
_TOPIC_CHARACTERS = 200_000
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_FOOTER = "Published by the Generated Library. All rights reserved."


class Corpus:
    """Page `n` is the same on every run, given the same prose and number of pages."""

    def __init__(self, prose: str, size: int) -> None:
        self._prose, self._size = prose, size
        words = re.findall(r"\b[a-z]{4,12}\b", prose)
        self._titles, self._paths = [], ["index.html"]
        for number in range(size):
            start = number * 7919 % (len(words) - 6)
            title = words[start : start + 2 + number % 4]
            self._titles.append(" ".join(title).capitalize())
            if number:
                self._paths.append(f"{_made_up_word(number % 200)}/{title[0]}-{_made_up_word(number)}.html")

    def __iter__(self) -> Iterator[Page]:
        return map(self._page, range(self._size))

    def _page(self, number: int) -> Page:
        chance = random.Random(number)
        topic = chance.randrange(max(1, len(self._prose) - _TOPIC_CHARACTERS))
        page = Page(url=RECORDS_URL + self._paths[number], title=self._titles[number], text="")
        page.lang, page.filetype = "en", "html"
        lines: list[str] = []
        self._add_links(page, lines, [n for n in range(min(_MENU, self._size)) if n != number])
        page.boilerplate.append((0, len(lines)))
        page.headings.append(Heading(page.title, 1, len(lines)))
        lines.append(page.title)
        for paragraph in range(1 + min(int(chance.lognormvariate(1.0, 0.9)), 200)):
            if paragraph % 3 == 2:
                page.headings.append(Heading(self._words(chance, topic, 1).capitalize(), 2, len(lines)))
                page.anchors.append(Anchor(f"part-{paragraph}", len(lines)))
                lines.append(page.headings[-1].text)
            lines.append(self._words(chance, topic, chance.randrange(4, 18)))
        if number % 4 == 0:
            source = f"{RECORDS_URL}images/{_made_up_word(number)}.jpg"
            page.images.append(Image(source, self._words(chance, topic, 1), len(lines) - 1))
        first_link = len(lines)
        children = range(number * _CHILDREN + 1, min((number + 1) * _CHILDREN + 1, self._size))
        others = [int(self._size ** chance.random()) - 1 for _ in range(6)]
        self._add_links(page, lines, [n for n in dict.fromkeys([*children, *others]) if _MENU <= n != number])
        lines.append(_FOOTER)
        page.boilerplate.append((first_link, len(lines)))
        page.text = "\n".join(lines)
        return page

    def _add_links(self, page: Page, lines: list[str], targets: list[int]) -> None:
        for target in targets:
            page.links.append(Link(RECORDS_URL + self._paths[target], self._titles[target], len(lines)))
            lines.append(self._titles[target])

    def _words(self, chance: random.Random, topic: int, runs: int) -> str:
        prose, draw, pieces = self._prose, chance.random, []
        for _ in range(runs):
            start = topic + draw() * _TOPIC_CHARACTERS if draw() < 0.7 else draw() * len(prose)
            first = prose.find(" ", int(start) % (len(prose) - 200)) + 1
            pieces.append(prose[first : prose.find(" ", first + 8 + int(draw() * 40))])
            if draw() < 0.08:
                pieces.append(_made_up_word(int(1000 * 5000 ** draw())))
        return " ".join(pieces)


def _made_up_word(number: int) -> str:
    word = ""
    while number or not word:
        number, digit = divmod(number, len(_SYLLABLES))
        word += _SYLLABLES[digit]
    return word


def render(page: Page) -> bytes:
    """A generated page as HTML, from which extraction gets the same record back."""
    lines = [f"<p>{escape(line)}</p>" for line in page.text.split("\n")]
    anchors = {anchor.line: f' id="{anchor.fragment}"' for anchor in page.anchors}
    for heading in page.headings:
        tag = f"h{heading.level}"
        lines[heading.line] = f"<{tag}{anchors.get(heading.line, '')}>{escape(heading.text)}</{tag}>"
    for link in page.links:
        lines[link.line] = f'<li><a href="/{link.url.removeprefix(RECORDS_URL)}">{link.text}</a></li>'
    for image in page.images:
        source = image.url.removeprefix(RECORDS_URL)
        lines[image.line] = f'<img src="/{source}" alt="{escape(image.alt)}">{lines[image.line]}'
    (_, start), (end, _) = page.boilerplate
    return "\n".join(
        [
            f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{page.title}</title>',
            *("<nav><ul>", *lines[:start], "</ul></nav>"),
            *("<main>", *lines[start:end], "</main>"),
            *("<nav><ul>", *lines[end:-1], "</ul></nav>"),
            f"<footer>{lines[-1]}</footer></html>",
        ]
    ).encode()


def prose() -> str:
    return cached("prose.txt", _write_prose).read_text(encoding="utf-8")


def corpus(size: int) -> Corpus:
    return Corpus(prose(), size)


def generated_records(size: int) -> Path:
    """That many generated pages as JSON lines."""

    def write(target: Path) -> None:
        with target.open("wb") as records:
            records.writelines(encode_page(page) + b"\n" for page in corpus(size))

    return cached(f"records/generated-{size}.jsonl", write)


def _write_prose(target: Path) -> None:
    """Each distinct paragraph of three manuals."""
    pages = (page for name in ("postgresql", "python", "jdk") for page in read_pages(manual_records(name)))
    lines = (line for page in pages for line in page.text.split("\n"))
    paragraphs = dict.fromkeys(line for line in lines if line.count(" ") >= 10 and line.endswith("."))
    target.write_text(" ".join(paragraphs), encoding="utf-8")
