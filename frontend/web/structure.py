"""Nests the lines of the reading pane in the page's code blocks, tables and numbered lists."""

from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from markupsafe import Markup

from index_builder.records import Image, ListItem, Page, Table

DEEPEST = 8  # what lies deeper is shown as plain lines
MOST_CELLS = 10_000  # in one part of a page; likewise


@dataclass(slots=True)
class Block:
    """One line. Each run is some of its HTML, and the URL that this links to, if any."""

    line: int
    runs: list[tuple[Markup, str]]
    images: list[Image]
    level: int  # the page's own heading level; 0 for a paragraph
    tag: str  # headings go from h2 to h6 with none skipped, as screen readers need
    boilerplate: bool
    is_target: bool  # the section that the URL's fragment names starts here


@dataclass(slots=True)
class Element:
    tag: str
    children: list["Block | Element"]
    attributes: dict[str, int | str] = field(default_factory=dict)

    @property
    def boilerplate(self) -> bool:
        return all(child.boilerplate for child in self.children)


class _Region(NamedTuple):
    first: int
    end: int
    content: ListItem | Table | None  # None for code


def nest(page: Page, blocks: list[Block]) -> list[Block | Element]:
    """Each block once and in order, whatever the record says of them."""
    tables = ([row for row in table if row] for table in page.tables)
    regions = [
        *(_Region(item.first, item.end, item) for item in page.list_items),
        *(_Region(rows[0][0].first, rows[-1][-1].end, rows) for rows in tables if rows),
        *(_Region(first, end, None) for first, end in page.code),
    ]
    regions.sort(key=lambda region: (region.first, -region.end))
    return _Nester(blocks, regions).nodes(blocks[-1].line + 1, 0) if blocks else []


class _Nester:
    def __init__(self, blocks: list[Block], regions: list[_Region]) -> None:
        self._blocks, self._regions, self._cells_left = deque(blocks), deque(regions), MOST_CELLS

    def nodes(self, end: int, depth: int) -> list[Block | Element]:
        """Takes the blocks before line `end`."""
        nodes: list[Block | Element] = []
        while self._has_before(end):
            if not self._regions or self._regions[0].first > self._blocks[0].line:
                nodes.append(self._blocks.popleft())
                continue
            _, stop, content = self._regions.popleft()
            if depth == DEEPEST or not self._has_before(stop := min(stop, end)):
                continue
            if content is None:
                nodes.append(self._code(stop))
            elif isinstance(content, ListItem):
                _add_item(nodes, content, self.nodes(stop, depth + 1))
            elif rows := self._rows(content, stop, depth + 1):
                nodes.append(Element("div", [Element("table", rows)], {"class": "table", "tabindex": 0}))
        return nodes

    def _has_before(self, end: int) -> bool:
        return bool(self._blocks) and self._blocks[0].line < end

    def _code(self, end: int) -> Element:
        code = Element("pre", [], {"tabindex": 0, "dir": "ltr"})  # keys must be able to scroll it
        while self._has_before(end):
            block = self._blocks.popleft()
            block.tag, block.level = "code", 0
            code.children.append(block)
        return code

    def _rows(self, table: Table, end: int, depth: int) -> list[Block | Element]:
        """Only those that are in this part of the page."""
        rows: list[Block | Element] = []
        for row in table:
            if not self._has_before(end) or len(row) > self._cells_left:
                break
            if rows or self._has_before(row[-1].end):
                self._cells_left -= len(row)
                rows.append(element := Element("tr", []))
                for cell in row:
                    inside = self.nodes(min(cell.end, end), depth)
                    spans = {"colspan": cell.columns, "rowspan": cell.rows}
                    attributes: dict[str, int | str] = {
                        name: span for name, span in spans.items() if span > 1
                    }
                    element.children.append(
                        Element("th" if cell.is_header and inside else "td", inside, attributes)
                    )
        return rows


def _add_item(nodes: list[Block | Element], item: ListItem, inside: list[Block | Element]) -> None:
    last = nodes[-1] if nodes else None
    if not (isinstance(last, Element) and last.attributes.get("type") == item.style):
        nodes.append(last := Element("ol", [], {"type": item.style}))
    last.children.append(Element("li", inside, {"value": item.number}))
