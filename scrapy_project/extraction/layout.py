"""One walk over a parsed page, which lays its text out in lines and notes what stands on each.

This is the crawl's hot loop. It only takes notes: links, images and boilerplate come from those later.
"""

from collections import defaultdict

from selectolax.lexbor import LexborNode

from index_builder.collection.records import DEFINED_TERM, Anchor, Heading
from scrapy_project.extraction.nesting import WALK_DEPTH, flatten
from scrapy_project.extraction.tags import APART, BLOCK, CONTAINER, HEADING, INLINE, KINDS, LINK, TEXTLESS

Attributes = dict[str, str | None]
Elements = list[tuple[Attributes, int]]

_LEVELS = {"h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 6, "dt": DEFINED_TERM}
_PERMALINK_SIGNS = "¶§#🔗⚓∞\u200b\ufe0e\ufe0f\uf0c1 "
_HEADING_CHARACTERS = 1000  # a longer one has lost its end tag
_kind_of = KINDS.get


class Layout:
    """The lines of a page, with white space collapsed. Every number below is an index into `lines`."""

    def __init__(self, root: LexborNode) -> None:
        self.lines: list[str] = []
        self.headings: list[Heading] = []
        self.anchors: list[Anchor] = []
        self.links: list[tuple[Attributes, str, int]] = []  # with the link's text
        self.containers: list[tuple[LexborNode, Attributes, tuple[int, int]]] = []  # inner ones first
        self.textless: dict[str | None, Elements] = defaultdict(list)  # by tag
        self.title = ""
        self._parts: list[str] = []  # the line so far
        self._in_heading = False
        self._last_link: str | None = None
        self._target = ""  # the latest id that a link could lead to,
        self._target_line = -1  # and its line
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
                if parts:
                    self._end_line()
                first = len(self.lines)
                attributes = node.attributes
                if "id" in attributes:
                    self._note_target(attributes["id"])
                self._walk(node.first_child, depth)
                if parts:
                    self._end_line()
                if first < len(self.lines):
                    self.containers.append((node, attributes, (first, len(self.lines))))
            elif kind == HEADING and not self._in_heading:
                self._heading(node, depth)
            elif kind == TEXTLESS:
                self._textless(node)
            elif kind == APART and node.tag == "sup" and node.text().isalpha():  # as in "1st"
                self._walk(node.first_child, depth)
            elif kind <= APART:
                parts.append(" ")
                self._walk(node.first_child, depth)
                parts.append(" ")
            node = node.next

    def _end_line(self) -> None:
        if self._in_heading:  # a heading is one line, whatever it holds
            self._parts.append(" ")
            return
        if words := "".join(self._parts).split():
            self.lines.append(" ".join(words))
        self._parts.clear()

    def _note_target(self, fragment: str | None) -> None:
        if fragment:
            self._target, self._target_line = fragment, len(self.lines)

    def _link(self, node: LexborNode, depth: int) -> None:
        parts, line, child = self._parts, len(self.lines), node.first_child
        attributes = node.attributes
        if "href" not in attributes:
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
            text = "".join(parts[start:]) if line == len(self.lines) else node.text(separator=" ")
        if text.strip(_PERMALINK_SIGNS):
            self._last_link = parts[-1] if parts else None
        elif text.strip() and self._is_permalink(attributes["href"] or ""):
            del parts[start:]
            return
        elif image := child and node.css_first("img[alt]"):
            text = image.attrs.sget("alt")
        self.links.append((attributes, text, line))

    def _is_permalink(self, href: str) -> bool:
        return href.startswith("#") or (self._in_heading and "#" in href)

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
        level = _LEVELS[node.tag or ""]
        fragment = node.id or _id_inside(node)
        if level == DEFINED_TERM and not fragment:
            return
        if len(text := self.lines[line]) > 1:
            text = self.lines[line] = text.removesuffix("¶").rstrip()
        self.headings.append(Heading(text, level, line))
        if fragment := fragment or self._target_before(node, line):
            self.anchors.append(Anchor(fragment, line))
        self._target_line = -2

    def _target_before(self, heading: LexborNode, line: int) -> str:
        """The id just before a heading. That of its own section may be a line further up."""
        if self._target_line == line:
            return self._target
        section = heading.parent
        return (
            self._target if self._target_line == line - 1 and section and section.id == self._target else ""
        )

    def _textless(self, node: LexborNode) -> None:
        tag, attributes, line = node.tag, node.attributes, len(self.lines)
        self.textless[tag].append((attributes, line))
        if tag == "img" or tag == "input":
            self._parts.append(" ")
        elif tag == "area" and "href" in attributes:
            self.links.append((attributes, attributes.get("alt") or "", line))
        elif tag == "frame" or tag == "iframe":
            self.links.append(({"href": attributes.get("src")}, attributes.get("title") or "", line))
        elif tag == "title" and not self.title and not _is_in_drawing(node):
            self.title = " ".join(node.text().split())


def _is_in_drawing(element: LexborNode) -> bool:
    ancestor = element.parent
    while ancestor is not None and ancestor.tag != "svg":
        ancestor = ancestor.parent
    return ancestor is not None


def _id_inside(heading: LexborNode) -> str | None:
    for node in heading.traverse():
        if fragment := node.id or (node.attributes.get("name") if node.tag == "a" else None):
            return fragment
    return None
