"""What the kernels do, by plain recursion over strings and sets."""

import re
from collections import defaultdict

from index_builder.records import Anchor, Heading
from scrapy_project.extraction.html.kernels import boilerplate as purposes
from scrapy_project.extraction.html.kernels import tags
from scrapy_project.extraction.html.regions import purpose_of

SIGNS = "¶§#🔗⚓∞\u200b\ufe0e\ufe0f\uf0c1 "


def words(text):
    return " ".join((text or "").split())


def kind_of(node):
    return tags.KINDS[min(node.tag_id, len(tags.KINDS) - 1)]


def shown(node):
    """An element, and those within it that can be seen."""
    yield node
    for child in node.iter() if kind_of(node) < tags.FIELD else ():
        if child.is_element_node:
            yield from shown(child)


def id_of(node):
    return node.id or (node.tag == "a" and node.attributes.get("name"))


class ObviousPage:
    def __init__(self, root):
        self.lines, self.links, self.headings, self.anchors, self.containers = [], [], [], [], []
        self.titles, self.languages, self.elements, self.link_lines = [], [], defaultdict(list), set()
        self.line, self.linked, self.after_link, self.target = "", 0, None, (None, "", -2)
        self.link_starts = {}
        self.walk(root, ancestors=[], is_hidden=False)

    def write(self, text):
        self.line = re.sub(r"\s+", " ", self.line + text).lstrip()

    def end_line(self):
        if line := self.line.strip():
            if self.linked > 0.75 * len(line):
                self.link_lines.add(len(self.lines))
            self.lines.append(line)
        self.line, self.linked = "", 0

    def walk(self, node, ancestors, is_hidden):
        if not node.is_element_node:
            self.write(node.text_content if node.is_text_node and not is_hidden else "")
            return
        kind, attributes = kind_of(node), {name: value or "" for name, value in node.attributes.items()}
        in_heading = any(tags.HEADING <= kind_of(it) <= tags.TERM for it in ancestors)
        if len(ancestors) > 1 and not attributes.keys() & {"id", "class", "role", "x-show"}:
            is_hidden |= attributes.get("hidden", "until-found") != "until-found"
            is_hidden |= bool(re.search(r"(?i)display\s*:\s*none", attributes.get("style", "")))
        if kind == tags.RAISED:
            kind = tags.INLINE if self.ends_word(node) else tags.APART
        is_block = tags.BLOCK <= kind <= tags.TERM and not in_heading
        is_link = kind == tags.LINK and attributes.get("href")
        gap = " " if tags.BLOCK <= kind <= tags.FIELD else ""

        self.end_line() if is_block else self.write(gap)
        if is_link and self.after_link == (len(self.lines), self.line):
            self.write(" ")
        first, before = len(self.lines), self.line
        self.link_starts[node.mem_id] = (first, before) if is_link else None
        is_empty = kind == tags.INLINE and node.first_child is None
        if id_of(node) and (
            is_empty or (kind == tags.CONTAINER and is_block) or (kind == tags.LINK and not is_link)
        ):
            self.target = node.mem_id, id_of(node), first
        for child in node.iter(include_text=True) if kind < tags.FIELD else ():
            self.walk(child, [*ancestors, node], is_hidden)
        self.end_line() if is_block else self.write(gap)

        nofollow = int("nofollow" in attributes.get("rel", "").lower())
        if is_link:
            self.link(node, first, before, nofollow, in_heading)
        elif is_block and kind == tags.CONTAINER and first < len(self.lines):
            names = "\n".join(words(attributes.get(name)) for name in ("role", "class", "id"))
            self.containers.append((purpose_of(node.tag_id, names), first, len(self.lines)))
            if len(self.lines) > first + 1 and (
                language := attributes.get("lang") or attributes.get("xml:lang")
            ):
                self.languages.append((len(self.lines) - first, language))
        elif is_block and kind >= tags.HEADING and first < len(self.lines):
            self.heading(node, first, kind - tags.HEADING + 1)
        elif tags.FIELD <= kind <= tags.SCRIPT:
            self.elements[node.tag].append((attributes, first))
        elif kind == tags.AREA and attributes.get("href"):
            self.links.append((attributes["href"], words(attributes.get("alt")), first, nofollow))
        elif kind == tags.FRAME and attributes.get("src"):
            self.links.append((attributes["src"], words(attributes.get("title")), first, 0))
        elif kind == tags.TITLE and all(it.tag != "svg" for it in ancestors):
            self.titles.append(words(node.text()))

    def ends_word(self, node):
        children = list(node.iter(include_text=True))
        ending = children[0].text_content if len(children) == 1 and children[0].is_text_node else ""
        if not ending.isalpha() or self.link_starts[node.parent.mem_id] == (len(self.lines), self.line):
            return False
        stem = re.search(r"([0-9]*|[A-Za-zÀ-\U0010ffff]*)$", self.line)[0]
        if stem.isdigit():
            return len(stem) <= 2 or len(ending.encode()) > 1 or ending == "e"
        return bool(re.fullmatch(r"[IVXL]+|[A-Z]?[A-Za-z]|[À-\u07ff]", stem))

    def link(self, node, first, before, nofollow, in_heading):
        href, is_card = node.attributes["href"], first < len(self.lines)
        card = range(first + bool(before), len(self.lines))[:6]
        self.link_lines.update(card)
        text = words(
            " ".join([*(self.lines[n] for n in card), self.line if is_card else self.line[len(before) :]])
        )
        if text.strip(SIGNS):
            self.after_link = len(self.lines), self.line
        elif href[0] == "#" or (in_heading and "#" in href):
            self.line = before if text and not is_card else self.line
            return
        elif alt := next(filter(None, (it.attributes.get("alt") for it in shown(node))), None):
            text = words(alt)
        if href[0] != "#" and (self.line or not is_card):
            self.linked += len(text.strip(SIGNS))
        if href[0] != "#" or self.elements["base"]:
            self.links.append(("".join(href.partition("#")[:2]), text, first, nofollow))

    def heading(self, node, line, level):
        fragment = next(filter(None, map(id_of, shown(node))), None)
        if len(self.lines[line]) > 1000 or (node.tag == "dt" and not fragment):
            return
        self.lines[line] = self.lines[line].rstrip("¶ ") or "¶"
        self.headings.append(Heading(self.lines[line], level, line))
        (owner, target, target_line), self.target = self.target, (None, "", -2)
        is_near = target_line == line or (
            target_line == line - 1 and owner == node.parent.mem_id and node.parent.id
        )
        if fragment := fragment or (is_near and target):
            self.anchors.append(Anchor(fragment, line))


def obvious_boilerplate(layout):
    """The numbers of the lines that are dropped."""
    lines, everything = layout.lines, set(range(len(layout.lines)))
    parts = [(purpose, set(range(first, end))) for purpose, first, end in layout.containers]
    groups = [part for _, part in parts if len(part) > 1]
    headings, titles = (
        {it.line for it in layout.headings},
        {it.line for it in layout.headings if it.level == 1},
    )

    def of(*wanted):
        return [part for purpose, part in parts if purpose in wanted]

    def plain(numbers, least=0):
        return sum(len(lines[n]) for n in numbers - layout.link_lines if len(lines[n]) >= least)

    def linked(numbers):
        return sum(len(lines[n]) for n in numbers & layout.link_lines)

    mains, contents = of(purposes.MAIN), of(purposes.MAIN, purposes.ARTICLE)
    kept = set().union(*mains) if sum(map(plain, mains)) * 5 > plain(everything) else everything
    kept = (
        kept.difference(*(it for it in of(purposes.HEADER) if not any(it <= outer for outer in contents)))
        | titles
    )
    kept = kept.difference(*(it for it in of(purposes.BOILERPLATE) if not any(main <= it for main in mains)))

    notices = [(it, 2000) for it in of(purposes.NOTICE)] + [(it, 400) for it in of(purposes.FORM)]
    kept = kept.difference(
        *(
            it
            for it, limit in notices
            if plain(it & kept) < min(limit, plain(kept)) and not (it | {min(it) - 1}) & titles & kept
        )
    )

    suspects = of(purposes.SUSPECT, purposes.NOSCRIPT, purposes.NOTICE, purposes.FORM)
    suspects += filter(linked, of(purposes.ASIDE))
    suspects += [
        whole for it in suspects if min(it) - 1 in headings and (whole := it | {min(it) - 1}) in groups
    ]
    suspects += [
        {n}
        for image, n in layout.elements["img"]
        if lines[n : n + 1] == [image.get("alt")] and n not in headings
    ]
    suspects += [{n} for n in everything if "©" in lines[n] and len(lines[n]) < 160]
    cleared = kept.difference(*(it for it in suspects if plain(it & kept) < 0.4 * plain(kept))) | (
        titles & kept
    )
    kept = cleared if len(cleared) > len(titles) else kept

    if 0 < linked(kept) < 2 * plain(kept) and not (mains and plain(kept) < 1000):
        prose = plain(kept, 80)
        core = next((it for it in groups if plain(it & kept, 80) > 0.6 * prose), everything)
        lists = [{n for n in layout.link_lines if len(lines[n]) > 25}]
        for group in groups:
            text, is_beside = plain(group & kept), not group & core and plain(group & kept, 80) < 0.15 * prose
            if text < 0.4 * plain(kept) and linked(group & kept) > (
                0.15 * text if is_beside else max(text, 25)
            ):
                lists.append(group)
        kept = kept.difference(*lists)

    preamble = set(range(min(titles & kept, default=0)))
    if 0 < plain(preamble & kept) < min(160, plain(kept) / 10):
        kept -= preamble
    return everything - kept
