"""Finds the lines that a page quotes from a page that it links to.

A teaser's link makes the lines beside it candidates. A candidate is a quotation if a line of the linked page
is the same or, for one that is cut short or stands under a heading, opens in the same way.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array, joined
from index_builder.build.graph.links import SegmentLinks
from index_builder.build.graph.template import Template
from index_builder.build.segments.lines import (
    ALONE,
    HEADING_NAME,
    IS_CUT,
    IS_LINK,
    OPENING_BYTES,
    TITLE_NAME,
    Lines,
    is_name,
)
from index_builder.format.codecs.binary_search import lower_bound
from index_builder.format.lines import BODY, BOILERPLATE, FIRST_TEXT_LINE, MAIN_HEADING, REPEATED, TERM
from index_builder.jit.kernels import inlined, kernel, wide
from index_builder.rules.quotations import EXCERPT_LINES

_SHORTEST = 12  # bytes of a quotation
_SHORTEST_IN_MENU = 80  # a page's table of contents is in the site's too, but does not quote it
_FEWEST_TITLES = 3  # that make a list
_LINE, _HEAD, _SOURCE, _KEY, _STRENGTH = range(5)  # a candidate's columns
_LOW = 0xFFFFFFFF
_HEADED = 1 << 16  # added to the strength of a link that is a heading; the rest is the size of its line


class Quotations(NamedTuple):
    lines: list[Array]  # for each segment, in order. They include the links that head them.
    is_listing: Array  # for each page: whether it quotes under headings, or cuts quotations short
    is_listed: Array  # whether it is quoted so


def find_quotations(
    segments: Iterable[tuple[int, Lines]],
    links: Iterable[SegmentLinks],
    template: Template,
    pages: Array,
    names: Array,
) -> Quotations:
    """`pages` has each record's page, or -1, and `names` has a row for each page."""
    found = []
    for (first, lines), linked in zip(segments, links, strict=True):
        rows = np.empty((3 * len(lines.kinds), 5), np.int64)
        is_template = template.on_nearly_all(first, lines)
        found.append(rows[: _list_candidates(lines, linked, is_template, pages[first:], names, rows)].copy())
    keys = np.unique(joined([rows[:, _KEY] for rows in found]))
    is_there, bounds = np.zeros(len(keys), bool), keys.searchsorted(np.arange(len(names) + 1) << 32)
    for first, lines in segments:
        _look_for(lines, pages[first:], keys, bounds, is_there)
    found = [rows[is_there[keys.searchsorted(rows[:, _KEY])]] for rows in found]
    found = _without_weaker_direction(found)

    is_listing, is_listed = np.zeros((2, len(names)), bool)
    for rows in found:
        teasers = rows[(rows[:, _STRENGTH] >= _HEADED) | (rows[:, _STRENGTH] & 1 > 0)]
        is_listing[teasers[:, _SOURCE]] = is_listed[teasers[:, _KEY] >> 32] = True
    quoted = [np.unique(rows[:, [_LINE, _HEAD]]).astype(np.int32) for rows in found]
    return Quotations(quoted, is_listing, is_listed)


def _without_weaker_direction(found: list[Array]) -> list[Array]:
    """A post links to the listing that quotes it. The one with the more prominent link is the one that quotes."""
    pairs = [rows[:, _SOURCE] << 32 | rows[:, _KEY] >> 32 for rows in found]
    known, numbers = np.unique(joined([*pairs, np.array([np.iinfo(np.int64).max])]), return_inverse=True)
    strengths = np.zeros(len(known), np.int64)
    np.maximum.at(strengths, numbers[:-1], joined([rows[:, _STRENGTH] for rows in found]))
    opposites = (known & _LOW) << 32 | known >> 32
    places = known.searchsorted(opposites)
    is_kept = (known[places] != opposites) | (strengths > strengths[places])
    return [rows[is_kept[known.searchsorted(own)]] for rows, own in zip(found, pairs, strict=True)]


@kernel
def _list_candidates(
    lines: Lines, links: SegmentLinks, is_template: Array, pages: Array, names: Array, rows: Array
) -> int:
    count = 0
    for record in range(len(lines.offsets) - 1):
        page, link, links_end = pages[record], links.offsets[record], links.offsets[record + 1]
        owner, head, level, heading, end = -1, 0, 0, 0, lines.offsets[record + 1]
        for line in range(lines.offsets[record] + FIRST_TEXT_LINE, end if page >= 0 else 0):
            kind, target, role = wide(lines.levels[line]), -1, 0
            while link < links_end and links.lines[link] <= line:
                other = links.targets[link]
                if other >= 0 and links.roles[link] > role and not _has_same_name(names, page, other):
                    target, role = other, wide(links.roles[link])
                link += 1
            is_heading = MAIN_HEADING <= kind < TERM
            if (
                kind <= level
                if level and is_heading
                else not level and (is_heading or line > head + EXCERPT_LINES)
            ):
                owner, level = -1, 0
            if is_heading:
                heading = 0 if role or is_name(names, page, wide(lines.hashes[line])) else line
            elif heading and role and is_name(names, target, wide(lines.hashes[heading])):  # "Read more"
                for above in range(heading, line + 1):
                    count = _add(lines, above, heading, page, target, _strength(lines, heading), rows, count)
                heading = 0
            if is_template[line] and not (role and lines.flags[min(line + 1, end - 1)] & IS_CUT):
                continue
            if role == ALONE and (is_heading or not level) and target != owner:
                if lines.flags[line - 1] & IS_CUT and owner < 0:  # "Read more"
                    count = _add(lines, line - 1, line, page, target, 0, rows, count)
                owner, head, level = target, line, kind * is_heading
            elif owner >= 0 and (level or target == owner or not lines.flags[line] & IS_LINK):
                count = _add(lines, line, head, page, owner, _strength(lines, head), rows, count)
            elif 0 < role < ALONE:
                count = _add(lines, line, line, page, target, 0, rows, count)
    return count


@inlined
def _strength(lines: Lines, head: int) -> int:
    return (
        _HEADED * (MAIN_HEADING <= wide(lines.levels[head]) < TERM) + min(wide(lines.sizes[head]), 1000) * 2
    )


@inlined
def _has_same_name(names: Array, page: int, other: int) -> bool:
    """Then it is a link to another version, which quotes nothing."""
    return bool(
        names[page, HEADING_NAME] == names[other, HEADING_NAME]
        and names[page, TITLE_NAME] == names[other, TITLE_NAME]
    )


@inlined
def _add(
    lines: Lines, line: int, head: int, page: int, target: int, strength: int, rows: Array, count: int
) -> int:
    """The lowest bit of the strength says that the line is cut short."""
    is_long = lines.sizes[line] >= OPENING_BYTES + 4 and lines.kinds[line] != BOILERPLATE
    is_cut = lines.flags[line] & IS_CUT != 0
    key = wide(lines.openings[line] if is_cut or (is_long and strength >= _HEADED) else lines.hashes[line])
    rows[count, _LINE], rows[count, _HEAD], rows[count, _SOURCE] = line, head, page
    rows[count, _KEY], rows[count, _STRENGTH] = target << 32 | key, strength + is_cut
    is_in_menu = lines.kinds[line] == BOILERPLATE == lines.kinds[head] and not is_cut
    return count + (wide(lines.sizes[line]) >= (_SHORTEST_IN_MENU if is_in_menu else _SHORTEST))


@kernel
def _look_for(lines: Lines, pages: Array, keys: Array, bounds: Array, is_there: Array) -> None:
    for record in range(len(lines.offsets) - 1):
        page = pages[record]
        if page < 0 or bounds[page] == bounds[page + 1]:
            continue
        for line in range(lines.offsets[record] + 1, lines.offsets[record + 1]):
            for key in (page << 32 | wide(lines.openings[line]), page << 32 | wide(lines.hashes[line])):
                place = lower_bound(keys, bounds[page], bounds[page + 1] - 1, key)
                is_there[place] |= keys[place] == key


@kernel
def mark_titles(lines: Lines, kinds: Array, links: SegmentLinks, pages: Array, names: Array) -> None:
    """A link that is its target's title quotes it, if it is a heading, in boilerplate, or one of a list.

    Any other that fills its line counts for as little as boilerplate.
    """
    for record in range(len(lines.offsets) - 1):
        page, titles, first = pages[record], 0, links.offsets[record]
        for is_counted in (False, True):
            for link in range(first, links.offsets[record + 1] if page >= 0 else 0):
                target, line = links.targets[link], wide(links.lines[link])
                if target < 0 or links.roles[link] != ALONE:
                    continue
                kind, name = kinds[line], wide(lines.hashes[line])
                if is_name(names, target, name) and not is_name(names, page, name):
                    titles += kind == BODY and not is_counted
                    is_listed = kind == BODY and is_counted and titles >= _FEWEST_TITLES
                    if is_listed or (kind == BOILERPLATE and not is_counted) or kind >= MAIN_HEADING:
                        kinds[line] = REPEATED
                    elif kind == BODY and is_counted:
                        kinds[line] = BOILERPLATE
