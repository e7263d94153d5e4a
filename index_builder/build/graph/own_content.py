"""Tells each page's own content from its template and its quotations, and finds the pages that yield to others."""

from typing import BinaryIO, NamedTuple

import numpy as np

from index_builder.arrays import Array, joined
from index_builder.build.graph.copies import PageSelection
from index_builder.build.graph.links import ResolvedLinks, SegmentLinks
from index_builder.build.graph.quotations import Quotations, find_quotations, mark_titles
from index_builder.build.graph.template import Sites, Template, repeated
from index_builder.build.segments.lines import (
    ALONE,
    IN_TEXT,
    IS_CUT,
    IS_LINK,
    SUBJECT,
    TITLE_NAME,
    Lines,
    is_name,
)
from index_builder.build.spill import SpillList
from index_builder.format.codecs.groups import Groups
from index_builder.format.lines import (
    BODY,
    BOILERPLATE,
    CONTEXT,
    FIRST_TEXT_LINE,
    MAIN_HEADING,
    NO_SNIPPET,
    REPEATED,
    TITLE,
)
from index_builder.format.relations import ATTACHMENT, LISTING, TALK, Relations
from index_builder.jit.kernels import inlined, kernel, wide

_MOST_REFERRERS = 3  # of an attachment or talk page: its parent, and a neighbour on each side
_CAPTION = 200  # the most bytes of own text on an attachment page


class _Tallies(NamedTuple):
    """By page."""

    own: Array  # bytes of running text
    quoted: Array
    shows_file: Array  # it links to a picture's file
    is_label: Array  # a listed page links to it by name, as a post does to its tags
    named: Array  # a page that it links to by name
    subject: Array  # a page that one of its tabs leads to, whose name is its own heading after a colon
    mentioner: Array  # a page that links to it from a picture or from running text


class OwnContent:
    def __init__(self, spill_file: BinaryIO) -> None:
        self._segments, self._records = SpillList[tuple[int, Lines]](spill_file), 0

    def add(self, lines: Lines) -> None:
        self._segments.append((self._records, lines))
        self._records += len(lines.offsets) - 1

    def find(
        self, sites: Sites, selection: PageSelection, links: ResolvedLinks, names: Array, is_home: Array
    ) -> tuple[list[Array], Relations]:
        """Returns each segment's kinds of line. `names` and `is_home` are by page."""
        pages = np.where(selection.is_page, selection.pages, -1)
        template = Template(self._segments, sites)
        quotations = find_quotations(self._segments, links, template, pages, names)
        template.discount(quotations.lines)

        tallies = _Tallies(*np.zeros((4, len(names)), np.int32), *np.full((3, len(names)), -1, np.int32))
        kinds, offsets, teased, teased_counts = [], [], [], np.zeros(len(names), np.int32)
        for (first, lines), linked, quoted in zip(self._segments, links, quotations.lines, strict=True):
            kinds.append(template.kinds(first, lines))
            offsets.append((first, lines.offsets))
            targets = np.empty(len(linked.targets), np.int32)
            count = _tally_links(
                lines,
                kinds[-1],
                linked,
                pages[first:],
                names,
                quotations.is_listed,
                tallies,
                targets,
                teased_counts,
            )
            teased.append(targets[:count].copy())
            mark_titles(lines, kinds[-1], linked, pages[first:], names)
            _tally_lines(lines, kinds[-1], quoted, pages[first:], tallies)

        roles, parents = _roles(tallies, quotations, links, is_home)
        _join_pagination(roles, parents, sites.hosts[sites.is_page], names)
        is_label = (roles == LISTING) & (tallies.is_label > 0)
        is_label |= (parents > 0) & is_label[parents - 1]
        yields = (pages >= 0) & (roles[selection.pages] > 0)
        for segment_kinds, (first, starts) in zip(kinds, offsets, strict=True):
            for record in np.flatnonzero(yields[first : first + len(starts) - 1]).tolist():
                page = pages[first + record]
                _demote(segment_kinds[starts[record] : starts[record + 1]], roles[page], is_label[page])
        return kinds, Relations(roles, parents, Groups.of(teased_counts, joined(teased, np.int32)))


def _roles(
    tallies: _Tallies, quotations: Quotations, links: ResolvedLinks, is_home: Array
) -> tuple[Array, Array]:
    roles, parents = np.zeros(len(is_home), np.uint8), np.zeros(len(is_home), np.int32)
    is_aside = (links.referrers <= _MOST_REFERRERS) & ~quotations.is_listed & ~is_home
    is_picture = (tallies.own <= _CAPTION) & (tallies.shows_file > 0)
    holders = np.where((tallies.named < 0) & (links.referrers == 1), tallies.mentioner, tallies.named)
    for role, fits, others in ((ATTACHMENT, is_picture, holders), (TALK, is_aside, tallies.subject)):
        for page in np.flatnonzero(is_aside & fits & (others >= 0)).tolist():
            if page in links.graph.at(others[page]):
                roles[page], parents[page] = role, 1 + others[page]
    is_listing = quotations.is_listing & (tallies.quoted > tallies.own) & ~is_home
    roles[is_listing], parents[is_listing] = LISTING, 0
    return roles, parents


def _join_pagination(roles: Array, parents: Array, hosts: Array, names: Array) -> None:
    """Listings with one heading and title are the pages of one. The first that was found is their parent."""
    firsts: dict[tuple[int, ...], int] = {}
    for page in np.flatnonzero((roles == LISTING) & (names[:, TITLE_NAME] > 0)).tolist():
        first = firsts.setdefault((hosts[page], *names[page].tolist()), page)
        parents[page] = 0 if first == page else 1 + first


def _demote(kinds: Array, role: int, is_label: bool) -> None:
    """A page that yields has its title and headings counted as running text.

    A tag's page counts for less still: the posts that bear the tag are found by it themselves.
    """
    if role == LISTING:
        kinds[kinds == BOILERPLATE] = REPEATED  # the dates and tags of what it lists
    kinds[kinds == TITLE] = CONTEXT if is_label else NO_SNIPPET
    kinds[kinds >= MAIN_HEADING] = BOILERPLATE if is_label else BODY


@inlined
def _is_own(kind: int) -> bool:
    return kind <= BOILERPLATE or kind >= MAIN_HEADING


@kernel
def _tally_lines(lines: Lines, kinds: Array, quoted: Array, pages: Array, tallies: _Tallies) -> None:
    """Also marks the quotations."""
    done = 0
    for record in range(len(lines.offsets) - 1):
        page = pages[record]
        for line in range(
            lines.offsets[record] + FIRST_TEXT_LINE, lines.offsets[record + 1] if page >= 0 else 0
        ):
            if done < len(quoted) and quoted[done] == line:
                tallies.quoted[page] += lines.sizes[line] * (
                    _is_own(kinds[line]) or lines.flags[line] & IS_LINK != 0
                )
                kinds[line], done = repeated(lines.kinds[line]), done + 1
            elif kinds[line] == BODY and not lines.flags[line] & IS_LINK:
                tallies.own[page] += lines.sizes[line]


@kernel
def _tally_links(
    lines: Lines,
    kinds: Array,
    links: SegmentLinks,
    pages: Array,
    names: Array,
    is_listed: Array,
    tallies: _Tallies,
    teased: Array,
    teased_counts: Array,
) -> int:
    count = 0
    for record in range(len(lines.offsets) - 1):
        page = pages[record]
        for link in range(links.offsets[record], links.offsets[record + 1] if page >= 0 else 0):
            target, line, role = links.targets[link], wide(links.lines[link]), links.roles[link]
            tallies.shows_file[page] |= links.is_picture[link]
            if target < 0:
                continue
            by_name = is_name(names, target, links.hashes[link])
            if not by_name and kinds[line] != BODY and is_name(names, target, names[page, SUBJECT]):
                tallies.subject[page] = target
            if role == IN_TEXT and target != page:
                tallies.mentioner[target] = page
            if by_name and _is_own(kinds[line]) and (tallies.named[page] < 0 or kinds[line] == BODY):
                tallies.named[page] = target
            if by_name and is_listed[page] and kinds[line] <= CONTEXT:
                tallies.is_label[target] = 1
            # A menu is left out, or every link would be listed.
            following = min(line + 1, lines.offsets[record + 1] - 1)
            is_teaser = (
                role != ALONE or lines.levels[line] >= MAIN_HEADING or not lines.flags[following] & IS_LINK
            )
            is_excerpt = (lines.flags[following] | lines.flags[line - 1]) & IS_CUT != 0
            is_shown = _is_own(kinds[line]) or lines.levels[line] >= MAIN_HEADING or is_excerpt
            ends_text = lines.kinds[line] == BODY == kinds[line - 1] and not lines.flags[line - 1] & IS_LINK
            if role != IN_TEXT and (ends_text or (is_shown and (is_teaser or by_name))):
                teased[count], count = target, count + 1
                teased_counts[page] += 1
    return count
