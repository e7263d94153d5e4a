"""One walk over a parsed page, which lays its text out in lines and notes what stands on each.

This is the crawl's hot loop. It keeps no nodes and few attributes, since holding on to them is slow.
"""

from collections import defaultdict

from selectolax.lexbor import LexborNode

from index_builder.collection.records import DEFINED_TERM, Anchor, Heading
from scrapy_project.extraction.nesting import WALK_DEPTH, flatten
from scrapy_project.extraction.regions import Purpose, purpose_of
from scrapy_project.extraction.tags import (
    APART,
    BLOCK,
    CONTAINER,
    HEADING,
    INLINE,
    KINDS,
    LINK,
    NAMES,
    TEXTLESS,
    Attributes,
)

Span = tuple[int, int]  # a first line, and the one after the last
Elements = list[tuple[Attributes, int]]

_LEVELS = {"h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 6, "dt": DEFINED_TERM}
_PERMALINK_SIGNS = "¶§#🔗⚓∞\u200b\ufe0e\ufe0f\uf0c1 \t\n"
_HEADING_CHARACTERS, _LINK_PARTS, _CARD_LINES = 1000, 100, 6  # what is longer has lost its end tag
_kind_of = KINDS.get


class Layout:
    """The lines of a page, with white space collapsed, and notes that refer to them by number."""

    def __init__(self, root: LexborNode) -> None:
        self.lines: list[str] = []
        self.title = ""
        self.headings: list[Heading] = []
        self.anchors: list[Anchor] = []
        self.links: dict[tuple[str, str, bool], int] = {}  # href, text and nofollow, as written: the line
        self.link_lines: list[int] = []  # those that are little else than links to other pages
        self.textless: dict[str, Elements] = defaultdict(list)  # by tag
        self.regions: dict[Purpose, list[Span]] = defaultdict(list)
        self.groups: list[Span] = []  # containers of several lines, inner ones first
        self.languages: list[tuple[int, str]] = []  # how many lines a container declares to be in which
        self._parts: list[str] = []  # the line so far,
        self._linked = 0  # and how many of its characters link to other pages
        self._last_link: str | None = None
        self._in_heading = False
        self._target = ""  # the latest id that a link could lead to,
        self._target_line = -2  # and its line
        self._walk(root, 0)

    def _walk(self, node: LexborNode | None, depth: int) -> None:
        """Lay out `node` and the siblings after it."""
        parts = self._parts
        if depth == WALK_DEPTH and node is not None:
            node = flatten(node)
        depth += 1
        while node is not None:
            if (text := node.text_content) is not None:
                if parts or not text.isspace():
                    parts.append(text)
            elif (kind := _kind_of(node.tag_id, APART)) == INLINE:
                if (child := node.first_child) is None:
                    self._note_target(node.id)
                elif child.next is None and (text := child.text_content):
                    parts.append(text)
                else:
                    self._walk(child, depth)
            elif kind == LINK:
                self._link(node, depth)
            elif kind == BLOCK:
                if parts:
                    self._end_line()
                self._walk(node.first_child, depth)
                if parts:
                    self._end_line()
            elif kind == CONTAINER:
                self._container(node, depth)
            elif kind == HEADING and not self._in_heading:
                self._heading(node, depth)
            elif kind == TEXTLESS:
                self._textless(node)
            elif kind == APART and node.tag == "sup" and node.text(deep=False).isalpha():  # as in "1st"
                self._walk(node.first_child, depth)
            elif kind <= APART:
                parts.append(" ")
                self._walk(node.first_child, depth)
                parts.append(" ")
            node = node.next

    def _end_line(self) -> None:
        parts = self._parts
        if self._in_heading:  # a heading is one line, whatever it holds
            parts.append(" ")
            return
        if line := " ".join("".join(parts).split()):
            if self._linked * 4 > len(line) * 3:
                self.link_lines.append(len(self.lines))
            self.lines.append(line)
        self._linked = 0
        parts.clear()

    def _container(self, node: LexborNode, depth: int) -> None:
        if self._parts:
            self._end_line()
        first = len(self.lines)
        attributes = node.attributes
        if "id" in attributes:
            self._note_target(attributes["id"])
        self._walk(node.first_child, depth)
        if self._parts:
            self._end_line()
        end = len(self.lines)
        if end > first and (purpose := purpose_of(node.tag_id, attributes)):
            self.regions[purpose].append((first, end))
        if end > first + 1:
            self.groups.append((first, end))
            if language := attributes.get("lang") or attributes.get("xml:lang"):
                self.languages.append((end - first, language))

    def _link(self, node: LexborNode, depth: int) -> None:
        parts, line, child = self._parts, len(self.lines), node.first_child
        attributes = node.attributes
        if not (href := attributes.get("href")):
            self._note_target(attributes.get("id") or attributes.get("name"))
            self._walk(child, depth)
            return
        if parts and parts[-1] is self._last_link:  # style sheets set neighbouring links apart
            parts.append(" ")
        start = len(parts)
        if child is not None and child.next is None and (text := child.text_content):
            parts.append(text)
        else:
            self._walk(child, depth)
            if line == len(self.lines):
                text = "".join(parts[start : start + _LINK_PARTS])
            else:  # it holds blocks, like a card
                card = range(line + bool(start), len(self.lines))[:_CARD_LINES]
                self.link_lines += card
                text, start = (
                    " ".join([*(self.lines[n] for n in card), "".join(parts[:_LINK_PARTS])]),
                    len(parts),
                )
        leaves_page = href[0] != "#"
        if words := text.strip(_PERMALINK_SIGNS):
            self._last_link = parts[-1] if parts else None
        elif not leaves_page or (self._in_heading and "#" in href):
            parts[start:] = " " if text.isspace() else ""
            return
        elif child is not None:
            text = words = _alt_inside(node) or text
        if leaves_page and parts:
            self._linked += len(words)
        if leaves_page or "base" in self.textless:
            nofollow = "rel" in attributes and "nofollow" in (attributes["rel"] or "").lower()
            self.links.setdefault((href, text, nofollow), line)

    def _heading(self, node: LexborNode, depth: int) -> None:
        if self._parts:
            self._end_line()
        line = len(self.lines)
        self._in_heading = True
        self._walk(node.first_child, depth)
        self._in_heading = False
        self._end_line()
        if line == len(self.lines) or len(self.lines[line]) > _HEADING_CHARACTERS:
            return
        level = _LEVELS[NAMES[node.tag_id]]
        fragment = node.id or _id_inside(node)
        if level == DEFINED_TERM and not fragment:
            return
        text = self.lines[line] = self.lines[line].rstrip("¶ ") or "¶"
        self.headings.append(Heading(text, level, line))
        if fragment := fragment or self._target_before(node, line):
            self.anchors.append(Anchor(fragment, line))
        self._target_line = -2

    def _note_target(self, fragment: str | None) -> None:
        if fragment:
            self._target, self._target_line = fragment, len(self.lines)

    def _target_before(self, heading: LexborNode, line: int) -> str:
        """The id just before a heading. That of its own section may be a line further up."""
        if self._target_line == line - 1 and (section := heading.parent) and section.id == self._target:
            return self._target
        return self._target if self._target_line == line else ""

    def _textless(self, node: LexborNode) -> None:
        tag, attributes, line = NAMES[node.tag_id], node.attributes, len(self.lines)
        self.textless[tag].append((attributes, line))
        if tag in ("img", "input"):
            self._parts.append(" ")
        elif tag == "area" and (href := attributes.get("href")):
            nofollow = "nofollow" in (attributes.get("rel") or "").lower()
            self.links.setdefault((href, attributes.get("alt") or "", nofollow), line)
        elif tag in ("frame", "iframe") and (source := attributes.get("src")):
            self.links.setdefault((source, attributes.get("title") or "", False), line)
        elif tag == "title" and not self.title and not _is_in_drawing(node):
            self.title = " ".join(node.text().split())


def _id_inside(heading: LexborNode) -> str | None:
    for node in heading.traverse():
        if fragment := node.id or (_kind_of(node.tag_id) == LINK and node.attributes.get("name")):
            return fragment
    return None


def _alt_inside(link: LexborNode) -> str | None:
    return next(filter(None, (node.attributes.get("alt") for node in link.traverse())), None)


def _is_in_drawing(element: LexborNode) -> bool:
    ancestor = element.parent
    while ancestor is not None and ancestor.tag != "svg":
        ancestor = ancestor.parent
    return ancestor is not None
