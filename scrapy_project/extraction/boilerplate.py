"""Menus, footers and the like, found from the markup alone."""

import re

from scrapy_project.extraction.layout import Layout

_NAMES = re.compile(
    r"\b(nav|navbar|navigation|navheader|navfooter|docnav|menu|footer|sidebar|breadcrumbs?|banner|contentinfo)\b"
)


def find_boilerplate(layout: Layout) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for node, first, end in layout.containers:
        get = node.attributes.get
        if _NAMES.search(f"{node.tag} {get('class')} {get('role')}".lower()):
            while spans and spans[-1][1] >= first:
                first = min(first, spans.pop()[0])
            spans.append((first, end))
    return spans
