"""One walk over a parsed page, which lays its text out in lines and notes what stands on each."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from index_builder.collection.records import DEFINED_TERM, Anchor, Heading, Image, Link
from scrapy_project.extraction.urls import Targets

TEXT, INLINE, BLOCK, CONTAINER, LINK, HEADING, SKIPPED, SPECIAL = range(8)
_TAGS = {
    INLINE: "abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q ruby s samp small "
    "span strike strong sub sup time tt u var wbr html head body",
    CONTAINER: "article aside dialog div footer form header main menu nav noscript ol section select table ul",
    LINK: "a",
    HEADING: "h1 h2 h3 h4 h5 h6 dt",
    SKIPPED: "script style template rt rp desc noembed noframes datalist",
    SPECIAL: "area frame iframe img input link meta title",
}
_blank = LexborHTMLParser("x")
_KINDS = {_blank.create_node(tag).tag_id: kind for kind, tags in _TAGS.items() for tag in tags.split()}
_KINDS[_blank.body.first_child.tag_id] = TEXT
_PERMALINK = re.compile(r"\W*")


class Layout:
    def __init__(self, url: str, targets: Targets) -> None:
        self.url, self.targets = url, targets
        self.lines: list[str] = []
        self.headings: list[Heading] = []
        self.anchors: list[Anchor] = []
        self.links: dict[tuple[str, str, bool], Link] = {}
        self.images: dict[tuple[str, str], Image] = {}
        self.containers: list[tuple[LexborNode, int, int]] = []
        self.metadata: list[LexborNode] = []
        self.title = ""
        self.asks_password = False

    def read(self, root: LexborNode) -> None:
        lines = self.lines
        parts: list[str] = []
        stack = []
        heading = None
        node = root
        while True:
            if node is None:
                if not stack:
                    break
                node, kind, line, part = stack.pop()
                if kind == LINK:
                    text = (
                        "".join(parts[part:])
                        if line == len(lines)
                        else " ".join([*lines[line:], "".join(parts)])
                    )
                    if not self._link(node, " ".join(text.split()), line):
                        del parts[part:]
                elif kind != INLINE:
                    if heading is not None and heading is not node:
                        parts.append(" ")
                    else:
                        if text := " ".join("".join(parts).split()):
                            lines.append(text)
                            if heading is node:
                                self._heading(node, text, line)
                        heading = None
                        parts.clear()
                        if kind == CONTAINER and line < len(lines):
                            self.containers.append((node, line, len(lines)))
                node = node.next
                continue
            kind = _KINDS.get(node.tag_id, BLOCK)
            if kind == TEXT:
                parts.append(node.text_content)
            elif kind == SPECIAL:
                self._special(node)
            elif kind != SKIPPED and node.is_element_node:
                if kind != INLINE and kind != LINK:
                    if heading is not None:
                        parts.append(" ")
                    else:
                        if text := " ".join("".join(parts).split()):
                            lines.append(text)
                        parts.clear()
                        if kind == HEADING:
                            heading = node
                stack.append((node, kind, len(lines), len(parts)))
                node = node.first_child
                continue
            node = node.next
        if text := " ".join("".join(parts).split()):
            lines.append(text)
        for item in (*self.links.values(), *self.images.values()):
            item.line = max(0, min(item.line, len(lines) - 1))

    def _link(self, node, text, line) -> bool:
        attributes = node.attributes
        if "href" not in attributes:
            return True
        href = attributes["href"] or ""
        url = self.targets[href]
        if url == self.url:
            return not (len(text) < 3 and _PERMALINK.fullmatch(text))
        if url:
            if not text and (image := node.css_first("[alt]")):
                text = " ".join(image.attrs.sget("alt").split())
            nofollow = "nofollow" in (attributes.get("rel") or "").lower()
            self.links.setdefault((url, text, nofollow), Link(url, text, line, nofollow))
        return True

    def _heading(self, node, text, line) -> None:
        fragment = node.id
        if node.tag == "dt":
            if not fragment:
                return
            level = DEFINED_TERM
        else:
            level = int(node.tag[1])
        self.headings.append(Heading(text, level, line))
        if not fragment and (inner := node.css_first("[id], a[name]")):
            fragment = inner.id or inner.attrs.sget("name")
        for _ in range(12):
            if fragment:
                self.anchors.append(Anchor(fragment, line))
                return
            if node.prev is None:
                node = node.parent
            else:
                node = node.prev
                if len(node.text().strip()) > 1:
                    return
            if node is None:
                return
            fragment = node.id or node.attributes.get("name")

    def _special(self, node) -> None:
        tag, get = node.tag, node.attributes.get
        line = len(self.lines)
        if tag == "img":
            source = get("data-src") or get("src")
            if source and (url := self.targets[source]):
                alt = " ".join((get("alt") or "").split())
                self.images.setdefault((url, alt), Image(url, alt, line))
        elif tag in ("meta", "link"):
            self.metadata.append(node)
        elif tag == "title":
            self.title = self.title or " ".join(node.text().split())
        elif tag == "input":
            self.asks_password |= (get("type") or "").lower() == "password"
        elif tag == "area":
            self._link(node, get("alt") or "", line)
        elif (source := get("src")) and (url := self.targets[source]):
            self.links.setdefault((url, "", False), Link(url, "", line))
