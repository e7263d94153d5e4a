"""A stored page as plain text for programs, whole or in parts of a bounded size."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate, groupby
from urllib.parse import unquote

from frontend.search.engine import SearchEngine
from frontend.search.snippets.page_hits import section_url
from index_builder.errors import UsageError
from index_builder.records import DEFINED_TERM, Page
from index_builder.rules import WordRules
from index_builder.typed_urls import spellings

PART_SIZE = 12_000  # characters
SECTIONS_IN_PART = 60
LONGEST_LABEL = 300  # characters of a title, a heading or a fragment


class NoSuchPageError(UsageError):
    """A blocked page gets the same answer as one that was never crawled."""

    def __str__(self) -> str:
        return "No page is stored under that address. Use an address that a search gave."


# These are dataclasses, which both msgspec and the MCP SDK can describe and encode.
@dataclass
class PageSection:
    title: str
    url: str
    start: int  # its place in `text`, in code points


@dataclass
class PageText:
    url: str
    title: str
    date: str | None
    lang: str
    text: str
    sections: list[PageSection]
    part: int
    parts: int


def page_text(engine: SearchEngine, url: str, part: int | None = None) -> PageText:
    """The whole text, or one part of it. Part 0 is the one that the URL's fragment leads to."""
    address, _, fragment = url.strip().partition("#")
    if not (page := next(filter(None, map(engine.page, [url, *spellings(url), address])), None)):
        raise NoSuchPageError
    lines = _main_lines(page)
    text = "".join(lines).rstrip("\n")
    starts = [min(start, len(text)) for start in accumulate(map(len, lines), initial=0)]
    cuts, most_sections = ([0, len(text)], None) if part is None else (_cuts(text), SECTIONS_IN_PART)
    if not part:
        line = next((it.line for it in page.anchors if it.fragment in (fragment, unquote(fragment))), 0)
        part = bisect_right(cuts[:-1], starts[min(line, len(lines))])
    elif part >= len(cuts):
        raise UsageError(f"There is no part {part}. The page's last part is {len(cuts) - 1}.")
    first, end = cuts[part - 1 : part + 1]
    sections = [
        PageSection(title, link, starts[line] - first)
        for line, title, link in _sections(page, engine.blacklists.words)
        if line < len(lines) and lines[line] and first <= starts[line] < end
    ]
    return PageText(
        page.url,
        page.title[:LONGEST_LABEL],
        page.date[:10] or None,
        page.lang[:LONGEST_LABEL],
        text[first:end],
        sections[:most_sections],
        part,
        len(cuts) - 1,
    )


def _main_lines(page: Page) -> list[str]:
    """Each line with its line break. Those of menus and footers, and those that may not be quoted, are empty."""
    lines = _emptied(_with_code(page), page.no_snippet)
    main = _emptied(lines, page.boilerplate)
    lines = main if any(main) else lines
    for row in (row for table in page.tables for row in table if row):
        cells = [" ".join(lines[cell.first : cell.end]).strip() for cell in row]
        if used := [line for cell in row for line in range(len(lines))[cell.first : cell.end] if lines[line]]:
            for line in used:
                lines[line] = ""
            lines[used[0]] = " | ".join(cells)
    return [line and f"{line}\n" for line in lines]


def _with_code(page: Page) -> list[str]:
    """The lines, with the line breaks and the indentation of any code."""
    lines = page.text.split("\n")
    for number, gaps in groupby(page.gaps, lambda gap: gap.line):
        if number < len(lines) and (line := lines[number]):
            pieces, done = [], 0
            for gap in gaps:
                pieces += [line[done : gap.column].removesuffix(" "), gap.text]
                done = max(done, gap.column)
            lines[number] = "".join(pieces) + line[done:]
    return lines


def _emptied(lines: list[str], ranges: list[tuple[int, int]]) -> list[str]:
    lines = lines.copy()
    for first, end in ranges:
        lines[first:end] = [""] * len(lines[first:end])
    return lines


def _cuts(text: str) -> list[int]:
    """Where each part starts, and the end. A part ends with a line if it can, or else with a word."""
    cuts = [0]
    while (limit := cuts[-1] + PART_SIZE) < len(text):
        ends = (text.rfind(gap, limit - PART_SIZE // 2, limit) + 1 for gap in "\n ")
        cuts.append(next(filter(None, ends), limit))
    return [*cuts, len(text)]


def _sections(page: Page, blocked: WordRules) -> list[tuple[int, str, str]]:
    """The line, the title and the address of each heading, and of each page of a PDF."""
    fragments = {anchor.line: anchor.fragment for anchor in reversed(page.anchors)}
    titles = {line: f"Page {name[5:]}" for line, name in fragments.items() if name.startswith("page=")}
    titles |= {heading.line: heading.text for heading in page.headings if heading.level < DEFINED_TERM}
    sections = []
    for line, title in sorted(titles.items()):
        fragment = fragments.get(line, "")
        is_shown = 0 < len(fragment) <= LONGEST_LABEL and not blocked.spans(fragment)
        sections.append(
            (line, title[:LONGEST_LABEL], section_url(page.url, fragment) if is_shown else page.url)
        )
    return sections
