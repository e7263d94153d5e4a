"""Finds a site's template: the lines that its pages repeat, and its name in their titles."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array, joined
from index_builder.build.segments.lines import IS_LINK, Lines
from index_builder.format.lines import (
    BODY,
    BOILERPLATE,
    CONTEXT,
    DESCRIPTION_LINE,
    FIRST_TEXT_LINE,
    GAP_LINE,
    MAIN_HEADING,
    NO_SNIPPET,
    REPEATED,
    REPEATED_NO_SNIPPET,
    TITLE_END,
    TITLE_MIDDLE,
    TITLE_START,
)
from index_builder.jit.kernels import inlined, kernel, wide


class Threshold(NamedTuple):
    """A share of some pages, but no fewer and no more than these."""

    share: float
    fewest: int
    most: int

    def of(self, pages: Array) -> Array:
        return np.clip(np.ceil(self.share * pages), self.fewest, self.most).astype(np.int32)


# On how many of its host's pages a line must be, to be template:
_MARKED = Threshold(0.1, 3, 20)  # if its markup says that it is boilerplate
_IN_RUN = Threshold(0.1, 4, 100)  # if it is one of _RUN such lines in a row
_COMMON = Threshold(0.3, 4, 100)  # if it is a link or a part of the title; any other becomes boilerplate
_MOST = Threshold(0.6, 3, 1 << 30)  # whatever it is. This is also asked of the pages in its top folder.
_NEARLY_ALL = Threshold(0.9, 2, 1 << 30)  # and then it is no quotation either
_RUN = 3
_MOST_BREADCRUMBS = 3  # marked lines that only a part of the site has. More of them are a menu.
_FEWEST = 3  # rarer lines are not counted
_SMALLEST_FOLDER = 4


class Sites(NamedTuple):
    """Each array has an item for each record."""

    hosts: Array
    folders: Array  # a hash of the host and the first folder of the path
    identities: Array  # a hash of the host, the file name and the title, which a page's versions share
    is_page: Array


class _Needed(NamedTuple):
    marked: Array
    in_run: Array
    common: Array
    most: Array
    most_of_folder: Array


class _Counts(NamedTuple):
    """A hash table of how many pages have each key."""

    keys: Array
    counts: Array

    @classmethod
    def of(cls, pieces: list[Array]) -> "_Counts":
        """Empties `pieces`, to save memory."""
        seen = joined(pieces, np.uint32)
        pieces.clear()
        seen.sort()
        later = seen[_FEWEST - 1 :]
        keys, extra = np.unique(later[later == seen[: len(later)]], return_counts=True)
        size = 1 << (3 * len(keys) + 1024).bit_length()
        table = cls(np.zeros(size, np.uint32), np.zeros(size, np.int32))
        _insert(table, keys, extra + _FEWEST - 1)
        return table


class Template:
    """`segments` is read several times. Each comes with the number of its first record."""

    def __init__(self, segments: Iterable[tuple[int, Lines]], sites: Sites) -> None:
        self._segments, self._sites = segments, sites
        pages, in_folder, versions = (_pages_alike(it, sites.is_page) for it in sites[:3])
        # Content is repeated once in each version, so each page needs that many times the fewest.
        marked, in_run, common = (
            np.maximum(it.of(pages), it.fewest * versions) for it in (_MARKED, _IN_RUN, _COMMON)
        )
        most = np.maximum(_MOST.of(pages), versions + 1)
        most_of_folder = np.where(in_folder < pages, _MOST.of(in_folder), _MOST.most)
        self._needed = _Needed(marked, in_run, common, most, np.maximum(most_of_folder, _SMALLEST_FOLDER))
        self._nearly_all = _NEARLY_ALL.of(pages)
        self._on_host = self._count(sites.hosts, _Counts.of([]), np.zeros_like(most))

    def _count(
        self, groups: Array, on_host: _Counts, most: Array, left_out: list[Array] | None = None
    ) -> _Counts:
        pieces = []
        for number, (first, lines) in enumerate(self._segments):
            keys = np.empty(len(lines.kinds), np.uint32)
            seen = np.full(4 << int(np.diff(lines.offsets).max(initial=0)).bit_length(), -1, np.int64)
            skipped = left_out[number] if left_out else np.zeros(0, np.int32)
            count = _list_keys(lines, first, self._sites, groups, on_host, most, skipped, seen, keys)
            pieces.append(keys[:count].copy())
        return _Counts.of(pieces)

    def on_nearly_all(self, first: int, lines: Lines) -> Array:
        """A flag for each line."""
        flags = np.empty(len(lines.kinds), bool)
        _flag_frequent(lines, first, self._sites.hosts, self._on_host, self._nearly_all, flags)
        return flags

    def discount(self, quoted: list[Array]) -> None:
        """Stop counting these lines of each segment: a post is no template, however many listings quote it."""
        for (first, lines), numbers in zip(self._segments, quoted, strict=True):
            _subtract(lines, first, self._sites.hosts, self._on_host, numbers)
        self._in_folder = self._count(self._sites.folders, self._on_host, self._needed.most, quoted)

    def kinds(self, first: int, lines: Lines) -> Array:
        """Each line's kind, with the template marked. `discount` comes first."""
        kinds = lines.kinds.copy()
        _mark(lines, first, self._sites, self._on_host, self._in_folder, self._needed, kinds)
        return kinds


def _pages_alike(values: Array, is_page: Array) -> Array:
    numbers = np.unique(values, return_inverse=True)[1]
    return np.maximum(np.bincount(numbers, is_page), 1).astype(np.int32)[numbers]


@inlined
def _key(lines: Lines, line: int, place: int, group: int) -> int:
    """The same words count apart as a heading, a link, in a menu and in each part of the title.

    So the heading "Docker" stays its page's own, though every page's menu has that line.
    """
    return _key_as(wide(lines.kinds[np.uintp(line)]), lines, line, place, group)


@inlined
def _key_as(kind: int, lines: Lines, line: int, place: int, group: int) -> int:
    style = kind << 4 | wide(lines.flags[np.uintp(line)] & IS_LINK) << 3 | min(place, FIRST_TEXT_LINE)
    return (wide(lines.hashes[np.uintp(line)]) + (wide(group) * 509 + style) * 0x3779B1) & 0xFFFFFFFF


@inlined
def _cell(table: _Counts, key: int) -> int:
    cell = key & len(table.keys) - 1
    while (table.keys[np.uintp(cell)] != key) & (table.keys[np.uintp(cell)] != 0):
        cell = cell + 1 & len(table.keys) - 1
    return cell


@inlined
def _count_of(table: _Counts, lines: Lines, line: int, place: int, group: int) -> int:
    return wide(table.counts[np.uintp(_cell(table, _key(lines, line, place, group)))])


@kernel
def _insert(table: _Counts, keys: Array, counts: Array) -> None:
    for number in range(len(keys)):
        cell = _cell(table, wide(keys[number]))
        table.keys[cell], table.counts[cell] = keys[number], counts[number] * (keys[number] != 0)


@kernel
def _list_keys(
    lines: Lines,
    first: int,
    sites: Sites,
    groups: Array,
    on_host: _Counts,
    most: Array,
    skipped: Array,
    seen: Array,
    keys: Array,
) -> int:
    """Each page's different keys. If `most` is not 0, only those of repeated lines that are on fewer pages."""
    count = skip = 0
    for record in range(first, first + len(lines.offsets) - 1):
        start, end = lines.offsets[record - first], lines.offsets[record - first + 1]
        for line in range(start + TITLE_START, end if sites.is_page[record] else 0):
            while skip < len(skipped) and skipped[skip] < line:
                skip += 1
            if not lines.sizes[line] or (skip < len(skipped) and skipped[skip] == line):
                continue
            if most[record]:
                pages = _count_of(on_host, lines, line, line - start, sites.hosts[record])
                if not _SMALLEST_FOLDER <= pages < most[record]:
                    continue
            key = _key(lines, line, line - start, groups[record])
            cell = key & len(seen) - 1
            while seen[cell] >> 32 == record and seen[cell] & 0xFFFFFFFF != key:
                cell = cell + 1 & len(seen) - 1
            keys[count] = key
            count += seen[cell] >> 32 != record
            seen[cell] = record << 32 | key
    return count


@kernel
def _flag_frequent(
    lines: Lines, first: int, hosts: Array, table: _Counts, needed: Array, flags: Array
) -> None:
    for record in range(first, first + len(lines.offsets) - 1):
        start = lines.offsets[record - first]
        for line in range(start, lines.offsets[record - first + 1]):
            flags[line] = _count_of(table, lines, line, line - start, hosts[record]) >= needed[record]


@kernel
def _subtract(lines: Lines, first: int, hosts: Array, table: _Counts, numbers: Array) -> None:
    record = 0
    for line in numbers:
        while lines.offsets[record + 1] <= line:
            record += 1
        cell = _cell(table, _key(lines, wide(line), FIRST_TEXT_LINE, hosts[first + record]))
        table.counts[cell] -= table.counts[cell] > 0


@kernel
def _mark(
    lines: Lines,
    first: int,
    sites: Sites,
    on_host: _Counts,
    in_folder: _Counts,
    needed: _Needed,
    kinds: Array,
) -> None:
    for record in range(first, first + len(lines.offsets) - 1):
        start, end, run, breadcrumbs = lines.offsets[record - first], lines.offsets[record - first + 1], 0, 0
        for line in range(start + TITLE_START, end):
            place, kind = line - start, lines.kinds[line]
            if not lines.sizes[line] or place == GAP_LINE:
                continue
            pages = _count_of(on_host, lines, line, place, sites.hosts[record])
            if place == FIRST_TEXT_LINE and kind == BODY:  # a skip link, which most pages' markup gives away
                key = _key_as(BOILERPLATE, lines, line, place, sites.hosts[record])
                pages += wide(on_host.counts[_cell(on_host, key)])
            is_marked, is_common = NO_SNIPPET <= kind <= BOILERPLATE, pages >= needed.common[record]
            is_template = (
                pages >= needed.most[record]
                or (is_marked and pages >= needed.marked[record])
                or (is_common and (place < GAP_LINE or lines.flags[line] & IS_LINK != 0))
                or (
                    pages >= needed.most_of_folder[record]
                    and _count_of(in_folder, lines, line, place, sites.folders[record])
                    >= needed.most_of_folder[record]
                )
            )
            if is_template:
                is_breadcrumb = kind == BOILERPLATE and not is_common and pages < needed.most[record]
                kinds[line] = CONTEXT if place < DESCRIPTION_LINE or is_breadcrumb else repeated(kind)
                breadcrumbs += is_breadcrumb
            elif is_common and not is_marked:
                kinds[line] = BOILERPLATE
            is_in_run = place > GAP_LINE and not is_marked and pages >= needed.in_run[record]
            run = run + 1 if is_in_run and (kind != MAIN_HEADING or is_template) else 0
            if run >= _RUN:
                for earlier in range(line + 1 - _RUN, line + 1):
                    kinds[earlier] = repeated(lines.kinds[earlier])
        for line in range(start + FIRST_TEXT_LINE, end if breadcrumbs > _MOST_BREADCRUMBS else 0):
            kinds[line] = REPEATED if kinds[line] == CONTEXT else kinds[line]
        _keep_one_name(lines, start, kinds)


@inlined
def repeated(kind: int) -> int:
    return REPEATED_NO_SNIPPET if kind == NO_SNIPPET else REPEATED


@inlined
def _keep_one_name(lines: Lines, start: int, kinds: Array) -> None:
    """The name is at one end of the title. In "Newsletter: May | Hillside", the first part is the page's own."""
    if kinds[start + TITLE_END] == CONTEXT:
        kinds[start + TITLE_START] = lines.kinds[start + TITLE_START]
    elif kinds[start + TITLE_START] != CONTEXT and lines.sizes[start + TITLE_END]:
        kinds[start + TITLE_MIDDLE] = lines.kinds[start + TITLE_MIDDLE]
