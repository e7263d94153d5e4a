"""Groups the pages that make one result: near copies, versions, translations, and pages with their parents.

Addresses and hashes propose pairs, and only those pages' texts are read again and compared. Each rule looks at
a page a fixed number of times.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from index_builder.arrays import Array
from index_builder.build.graph.copies import PageSelection
from index_builder.build.segments.identity import FOOTER_LINES, Claim
from index_builder.editions import Edition, newness, split_version, without_language
from index_builder.format.columns import PageGroups
from index_builder.records import Page

_SAMPLES = 7  # pairs of pages by which two folders are judged to be versions
_COMPARED = 20_000  # characters of a text
_MOST_TITLES = 3  # a canonical that pages with more titles name is the template's mistake
_OWN_TEXT = 200  # characters; with fewer, menus may be all that sets a page apart
_FOOTER_LINE_SIZE = 200
_TIMING = re.compile(
    r"\d[.,]\d+ ?(?:s|se[ck]\w*)\b|\d ?(?:[mµ]s|millis\w*)\b|\d:\d\d:\d\d"
    r"|\b(?:generated|rendered|served|loaded|queries|views|visitors|hits|accessed)\b",
    re.IGNORECASE,
)
_DIGITS, _WORD = re.compile(r"\d+"), re.compile(r"\w+")
_PLAINLY_A_VERSION = re.compile(r"v.*|latest|stable")
_HOLDS_VERSIONS = re.compile(r"[^/]*|.*/(?:docs?|documentation|manual|api|ref|reference|versions?)")
_INDEX_PAGE = re.compile(r"(?<=/)index\.\w+$")
_SOURCE = re.compile(r"(.*?)(?:\.html)?\.(?:md|rst)(?:\.txt)?")
_REDIRECT_NOTICE = re.compile(r"[?&]redirect=no\b")

Pair = tuple[int, int]


class Identities(NamedTuple):
    """What is kept of every address, to find the few whose texts are worth comparing."""

    urls: list[str]
    languages: list[str]
    titles: Array  # hashes
    sketches: Array  # hashes of the title, the date and most of the text, which near copies share
    claims: dict[int, Claim]


def group_pages(
    identities: Identities,
    selection: PageSelection,
    aliases: Mapping[str, str],
    read: Callable[[int], Page],
    parents: Array,
) -> PageGroups:
    """`read` gives the record of an address, and `parents` is that of `Relations`."""
    site, pages = _Site(identities, aliases, read), selection.pages[selection.addresses]
    pairs = chain(site.pairs(), site.with_parents(parents))
    numbers = _components(len(parents), ((pages.item(one), pages.item(other)) for one, other in pairs))
    has_rivals = (numbers > 0) | (np.bincount(pages, minlength=len(numbers)) > 1)
    return PageGroups(numbers, site.preferences(np.flatnonzero(has_rivals[pages]).tolist()))


class _Site:
    """Every address in the collection, by its number."""

    def __init__(
        self, identities: Identities, aliases: Mapping[str, str], read: Callable[[int], Page]
    ) -> None:
        self._urls, self._languages, self._titles, self._sketches, self._claims = identities
        self._aliases, self._read = aliases, read
        self._addresses = [*map(_comparable, self._urls)]
        self._numbers = {address: number for number, address in enumerate(self._addresses)}
        self._secondary: set[int] = set()  # those that stand for another address

    def pairs(self) -> Iterator[Pair]:
        yield from self._same_canonical()
        yield from self._redirect_notices()
        yield from self._sources()
        yield from self._near_copies()
        yield from self._declared_translations()
        yield from self._parallel_paths()

    def with_parents(self, parents: Array) -> Iterator[Pair]:
        for number in np.flatnonzero(parents).tolist():
            self._secondary.add(number)
            yield number, parents.item(number) - 1

    def preferences(self, addresses: list[int]) -> Array:
        """Canonical first, then the newest version, then the language without a folder, or else the commonest."""
        languages = Counter(self._languages)

        def key(number: int) -> tuple[bool, tuple[int, ...], bool, int]:
            address, language = self._addresses[number], self._languages[number]
            is_default = without_language(address, language) == address
            version = newness(split_version(address).version)
            return number not in self._secondary, version, is_default, languages[language]

        keys = [*map(key, addresses)]
        ranks = {each: rank for rank, each in enumerate(sorted(set(keys)))}
        preferences = np.zeros(len(self._urls), np.int32)
        preferences[addresses] = [ranks[each] for each in keys]
        return preferences

    def _find(self, url: str) -> int | None:
        return self._numbers.get(_comparable(self._aliases.get(url, url)))

    def _overlap(self, one: int, other: int) -> float:
        """The share of the shorter page's words that the other has too."""
        first, second = _words(self._read(one)), _words(self._read(other))
        return len(first & second) / max(min(len(first), len(second)), 1)

    def _same_canonical(self) -> Iterator[Pair]:
        claims = defaultdict(list)
        for number, each in self._claims.items():
            if each.canonical and self._find(each.canonical) != number:
                claims[each.canonical].append(number)
        for canonical, claimants in claims.items():
            if self._is_mistaken(canonical, claimants):
                continue
            found = self._find(canonical)
            original = claimants[0] if found is None else found
            for number in claimants:
                is_titled_alike = self._titles[number] == self._titles[original]
                if self._overlap(number, original) >= (0.4 if is_titled_alike else 0.7):
                    self._secondary.add(number)
                    yield number, original

    def _is_mistaken(self, canonical: str, claimants: list[int]) -> bool:
        """Some templates name the home page, or a section's, as the canonical of every page."""
        folder = _comparable(canonical).rstrip("/") + "/"
        paths = {self._addresses[number].partition("?")[0] for number in claimants}
        below = sum(path.startswith(folder) and path != folder for path in paths)
        titles = len({*self._titles[claimants].tolist()})
        return folder.count("/") == 1 or titles > _MOST_TITLES or below > _MOST_TITLES

    def _redirect_notices(self) -> Iterator[Pair]:
        """A wiki shows a redirect itself under `redirect=no`. Its one link to an article is where it leads."""
        for number, own in enumerate(self._urls):
            if "redirect=no" in own and _REDIRECT_NOTICE.search(own):
                page = self._read(number)
                menus = _menu_lines(page)
                urls = [link.url for link in page.links if link.line not in menus]
                for url in [_REDIRECT_NOTICE.sub("", own), page.canonical, *urls]:
                    if (target := self._find(url)) not in (None, number) and self._links_to(target, number):
                        self._secondary.add(number)
                        yield number, target
                        break

    def _sources(self) -> Iterator[Pair]:
        """Generators of docs publish each page's Markdown or reStructuredText beside it."""
        for number, url in enumerate(self._urls):
            if url.endswith((".txt", ".md")) and (source := _SOURCE.fullmatch(url)):
                stem = source[1].replace("/_sources/", "/", 1)
                for page in {self._find(stem + ending) for ending in (".html", "/", "")}:
                    if page is not None and self._overlap(number, page) >= 0.6:
                        self._secondary.add(number)
                        yield number, page

    def _links_to(self, source: int, target: int) -> bool:
        return any(self._find(link.url) == target for link in self._read(source).links)

    def _near_copies(self) -> Iterator[Pair]:
        for alike in _buckets(enumerate(self._sketches.tolist())):
            for copies in _buckets((number, _fingerprint(self._read(number))) for number in alike):
                yield from pairwise(copies)

    def _declared_translations(self) -> Iterator[Pair]:
        """Many themes name each language's home page on every page, so a claim must be mutual or unrivalled."""
        named = {
            number: {found for found in map(self._find, each.alternates) if found is not None} - {number}
            for number, each in self._claims.items()
            if each.alternates
        }
        claims = Counter((target, self._languages[number]) for number in named for target in named[number])
        for number, targets in named.items():
            language = self._languages[number]
            for target in targets:
                is_foreign = self._languages[target] != language
                is_unrivalled = is_foreign and target not in named and claims[target, language] == 1
                if is_unrivalled or number in named.get(target, ()):
                    yield number, target

    def _parallel_paths(self) -> Iterator[Pair]:
        editions = [*map(split_version, map(without_language, self._addresses, self._languages))]
        folders = defaultdict(list)  # the pages that two folders have in common
        for parallel in _buckets(enumerate(edition.path for edition in editions)):
            versions = defaultdict(list)
            translations: defaultdict[Edition, dict[str, int]] = defaultdict(dict)
            for number in sorted(parallel, key=lambda number: newness(editions[number].version)):
                language = self._languages[number]
                versions[language].append(number)
                translations[editions[number]].setdefault(language, number)
            for by_language in translations.values():
                yield from pairwise(by_language.values())
            for older, newer in chain.from_iterable(map(pairwise, versions.values())):
                named = editions[older] if editions[older].version else editions[newer]
                if named.version:
                    folders[named.parent, editions[older].version, editions[newer].version].append(
                        (older, newer)
                    )
        for (parent, *names), pairs in folders.items():
            inner = [pair for pair in pairs if any(editions[number].rest not in ("", "/") for number in pair)]
            if inner and self._are_versions(parent, names, inner):
                yield from pairs

    def _are_versions(self, parent: str, names: list[str], pairs: list[Pair]) -> bool:
        """The less the folders' names say, the more alike their pages must be: `/year/7/` is no version."""
        samples = pairs[:: -(-len(pairs) // _SAMPLES)]
        shares_titles = any(self._titles[a] == self._titles[b] for a, b in samples)
        is_plain = any(map(_PLAINLY_A_VERSION.fullmatch, names))
        if is_plain and shares_titles:
            return True
        overlap = float(np.median([self._overlap(*pair) for pair in samples]))
        if is_plain or any("." in name for name in names):
            return overlap >= 0.4
        if _HOLDS_VERSIONS.fullmatch(parent):
            return overlap >= (0.5 if shares_titles else 0.9) and (len(pairs) > 1 or shares_titles)
        return overlap >= 0.9 and shares_titles and len(pairs) >= _SAMPLES


def _comparable(url: str) -> str:
    address = (url.partition("://")[2] or url).removeprefix("www.")
    return _INDEX_PAGE.sub("", address) if "/index." in address else address


def _buckets(keyed: Iterable[tuple[int, Hashable]]) -> Iterable[list[int]]:
    """The numbers that share each key, if there are several."""
    firsts: dict[Hashable, int] = {}
    shared: dict[int, list[int]] = {}
    for number, key in keyed:
        if (first := firsts.setdefault(key, number)) != number:
            shared.setdefault(first, [first]).append(number)
    return shared.values()


def _menu_lines(page: Page) -> set[int]:
    count = page.text.count("\n") + 1
    return {line for first, end in page.boilerplate for line in range(first, min(end, count))}


def _own_lines(page: Page) -> list[str]:
    menus = _menu_lines(page)
    return [line for number, line in enumerate(page.text.split("\n")) if number not in menus]


def _words(page: Page) -> set[str]:
    return set(_WORD.findall(("\n".join(_own_lines(page)) or page.text)[:_COMPARED].lower()))


def _fingerprint(page: Page) -> int:
    """Equal for pages that differ only in their menus, or in a timing or a counter near their end."""
    lines = _own_lines(page)
    if sum(map(len, lines)) < _OWN_TEXT:
        lines = page.text.split("\n")
    for place in range(max(len(lines) - FOOTER_LINES, 1), len(lines)):
        if len(lines[place]) < _FOOTER_LINE_SIZE and _TIMING.search(lines[place]):
            lines[place] = _DIGITS.sub("", lines[place])
    return xxh3_64_intdigest("\n".join([*lines, page.description, *(it.url for it in page.images)]).encode())


def _components(count: int, pairs: Iterable[Pair]) -> Array:
    """Union-find. Gives each page the number of its group, from 1, or 0 if it is alone."""
    parents: dict[int, int] = {}

    def root(page: int) -> int:
        while (parent := parents.setdefault(page, page)) != page:
            parents[page] = parents[parent]
            page = parents[page]
        return page

    for one, other in pairs:
        if one != other:
            parents[root(one)] = root(other)
    numbers, pages = np.zeros(count, np.int32), [*parents]
    numbers[pages] = 1 + np.unique([*map(root, pages)], return_inverse=True)[1]
    return numbers
