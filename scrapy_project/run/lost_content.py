"""Finds the pages of a refresh whose own content has given way to an error message, or to nothing.

Such a page has lost most of the words that set it apart, and what it has gained, the site's other pages have
gained too. A page that was edited keeps its words, and one that was rewritten gains words of its own.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import msgspec

_SAMPLE = 200  # pages of a site, which are enough to tell what most of them share
_FEW_WORDS = 4  # an error page may have this many of its own, such as a request id
_WORD = re.compile(r"\w+")


class Rewrite(NamedTuple):
    site: str
    url: str
    old: bytes
    new: bytes


class _Text(msgspec.Struct):
    text: str
    title: str = ""


class _Comparison(NamedTuple):
    old_lines: set[str]
    new: _Text
    url: str

    @property
    def gained(self) -> set[str]:
        """Without numbers, which differ from one error page to the next."""
        words = _words([self.new.text]) - _words([*self.old_lines, self.new.title, self.url])
        return set(filter(str.isalpha, words))


def lost_content(rewrites: Callable[[], Iterable[Rewrite]]) -> tuple[set[str], set[str]]:
    """The URLs of the pages that have lost their content, and of those that now have other content."""
    samples: defaultdict[str, list[_Comparison]] = defaultdict(list)
    for rewrite in rewrites():
        if len(samples[rewrite.site]) < _SAMPLE:
            samples[rewrite.site].append(_compare(rewrite))
    templates = {site: _shared([page.old_lines for page in pages]) for site, pages in samples.items()}
    messages = {
        site: _shared([page.gained for page in pages if _lost_words(page, templates[site]) is not None])
        for site, pages in samples.items()
    }
    lost, rewritten = set(), set()
    for rewrite in rewrites() if samples else ():
        page = _compare(rewrite)
        words = _lost_words(page, templates[rewrite.site])
        gained = page.gained
        own = len(gained - messages[rewrite.site])
        if words is not None and 2 * own <= len(gained) and own < max(_FEW_WORDS, words / 4):
            lost.add(rewrite.url)
        elif words is not None or own >= _FEW_WORDS:
            rewritten.add(rewrite.url)
    return lost, rewritten


def _compare(rewrite: Rewrite) -> _Comparison:
    old, new = (msgspec.json.decode(lines.partition(b"\n")[0], type=_Text) for lines in rewrite[2:])
    return _Comparison(set(old.text.split("\n")), new, rewrite.url)


def _lost_words(page: _Comparison, template: set[str]) -> int | None:
    """How many words of its own the page had, or None if it still has most of them."""
    own_lines = page.old_lines - template or page.old_lines
    if not (missing := own_lines - set(page.new.text.split("\n"))):
        return None
    words = _words(own_lines) - _words([page.new.title, page.url])
    kept = words & _words([page.new.text])
    return len(words) if 2 * len(kept) < len(words) or (not words and missing == own_lines) else None


def _shared(sets: list[set[str]]) -> set[str]:
    """What several of the sets have, and at least a third of them."""
    counts = Counter(member for members in sets for member in members)
    return {member for member, count in counts.items() if count > 1 and 3 * count >= len(sets)}


def _words(lines: Iterable[str]) -> set[str]:
    return set(_WORD.findall(" ".join(lines).lower()))
