"""An HTML page: its body's content, and what its head says about it."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from index_builder.collection.records import Page
from scrapy_project.extraction.boilerplate import find_boilerplate
from scrapy_project.extraction.extracted import Extracted
from scrapy_project.extraction.layout import Layout
from scrapy_project.extraction.urls import Targets, resolve

_ROBOT_NAMES = ("robots", "orbweb")
_REFRESH = re.compile(r"""\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.S)
_EMPTY_PAGE_CHARACTERS = 40
_SIGN_IN_PAGE_CHARACTERS = 1000


def read_html(url: str, body: bytes, content_type: str) -> Extracted:
    tree = LexborHTMLParser(html_to_unicode(content_type, body, url=url)[1])
    assert tree.root is not None
    base = tree.css_first("base[href]")
    targets = Targets(base and resolve(url, base.attrs.sget("href")) or url)
    layout = Layout(url, targets)
    layout.read(tree.root)
    meta = _meta_contents(layout.metadata)
    boilerplate = find_boilerplate(layout)
    page = Page(
        url=url,
        title=layout.title or meta.get("og:title") or next((heading.text for heading in layout.headings), ""),
        description=meta.get("description") or meta.get("og:description", ""),
        text="\n".join(layout.lines),
        lang=_language(tree.root, meta),
        filetype="html",
        headings=layout.headings,
        anchors=layout.anchors,
        boilerplate=boilerplate,
        links=list(layout.links.values()),
        images=list(layout.images.values()),
        canonical=meta.get("canonical") and targets[meta["canonical"]] or "",
    )
    robots = set(re.split(r"[,;\s]+", meta.get("robots", "").lower()))
    refresh = _REFRESH.match(meta.get("refresh", ""))
    refresh_url = targets[refresh[refresh.lastindex or 0]] if refresh else None
    main_characters = len(page.text) - sum(sum(map(len, layout.lines[a:b])) + b - a for a, b in boilerplate)
    return Extracted(
        page,
        noindex=not robots.isdisjoint(("noindex", "none")),
        nofollow=not robots.isdisjoint(("nofollow", "none")),
        refresh_url=refresh_url if refresh_url != url else None,
        needs_javascript=main_characters < _EMPTY_PAGE_CHARACTERS
        and not page.links
        and bool(tree.tags("script")),
        sign_in_form=main_characters < _SIGN_IN_PAGE_CHARACTERS and layout.asks_password,
    )


def _meta_contents(elements: list[LexborNode]) -> dict[str, str]:
    meta: dict[str, str] = {}
    for element in elements:
        get = element.attributes.get
        name = (get("name") or get("property") or get("http-equiv") or get("rel") or "").strip().lower()
        content = " ".join((get("content") or get("href") or "").split())
        if name in _ROBOT_NAMES:
            meta["robots"] = f"{meta.get('robots', '')},{content}"
        elif content:
            meta.setdefault(name, content)
    return meta


def _language(root: LexborNode, meta: dict[str, str]) -> str:
    declared = root.attrs.sget("lang") or root.attrs.sget("xml:lang") or meta.get("content-language")
    if not declared and (element := root.css_first(r"[lang], [xml\:lang]")):
        declared = element.attrs.sget("lang") or element.attrs.sget("xml:lang")
    return (declared or "").partition(",")[0].strip().replace("_", "-")
