"""An HTML page: its body's content, and what its head says about it."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser
from w3lib.encoding import html_to_unicode

from index_builder.records import Page
from index_builder.urls import resolve
from scrapy_project.extraction.extracted import Extracted, Source
from scrapy_project.extraction.html.base_url import Base
from scrapy_project.extraction.html.nesting import refuse_deep_nesting
from scrapy_project.extraction.html.parsed_page import Elements, ParsedPage
from scrapy_project.extraction.html.targets import find_images, find_links

_ROBOT_NAMES = ("robots", "orbweb")
_PRODUCT_TOKEN = re.compile(r"(?:^|compatible; ?)(?!mozilla/)([\w-]+)")
_META_NAMES = {"canonical", "content-language", "description", "og:description", "og:title", "refresh"}
_DIRECTIVE = re.compile(r"[\w-]+(?: ?: ?[\w-]+)?")  # "max-image-preview: none" is one
_REFRESH = re.compile(r"""(\d{0,9})[\d.]* ?[;, ] ?(?:url ?= ?)?(?:"([^"]*)|'([^']*)|(.*))""", re.I)
_REDIRECT_SECONDS = 30  # a later refresh is a session's time-out, or a slide show
_EMPTY_PAGE_CHARACTERS = 50
_SIGN_IN_PAGE_CHARACTERS = 1000


def read(source: Source) -> Extracted:
    url, body, content_type, agent = source.url, source.body, source.content_type, source.agent
    encoding, html = html_to_unicode(content_type, body, url=url)
    refuse_deep_nesting(html)
    tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    assert tree.root is not None
    parsed = ParsedPage(tree.root, len(tree.raw_html))
    elements = parsed.elements
    base = Base(_base_url(url, elements["base"]), encoding)
    meta = _meta_contents(elements["meta"] + elements["link"], agent)
    page = Page(
        url=url,
        title=parsed.title or meta.get("og:title") or _top_heading(parsed),
        description=meta.get("description") or meta.get("og:description", ""),
        text=parsed.text,
        lang=_language(tree, parsed, meta),
        headings=parsed.headings,
        anchors=parsed.anchors,
        boilerplate=parsed.boilerplate,
        links=find_links(parsed, base, url),
        images=find_images(parsed, base),
        canonical=("canonical" in meta and base.resolve(meta["canonical"])) or "",
    )
    robots = _DIRECTIVE.findall(meta["robots"].lower())
    refresh_url = _refresh_url(meta["refresh"], base, url) if "refresh" in meta else None
    return Extracted(
        page,
        noindex="noindex" in robots or "none" in robots,
        nofollow="nofollow" in robots or "none" in robots,
        refresh_url=refresh_url,
        needs_javascript=bool(elements["script"] and not page.links and not refresh_url)
        and parsed.characters_outside(parsed.noscripts()) < _EMPTY_PAGE_CHARACTERS,
        sign_in_form=any((field.get("type") or "").lower() == "password" for field, _ in elements["input"])
        and parsed.characters_outside(page.boilerplate) < _SIGN_IN_PAGE_CHARACTERS,
    )


def _base_url(url: str, elements: Elements) -> str:
    href = next((attributes["href"] for attributes, _ in elements if "href" in attributes), None)
    return (href and resolve(url, href)) or url


def _refresh_url(content: str, base: Base, own_url: str) -> str | None:
    refresh = _REFRESH.match(content)
    if not refresh or int(refresh[1] or 0) > _REDIRECT_SECONDS:
        return None
    url = base.resolve(refresh[2] or refresh[3] or refresh[4] or "")
    return url if url != own_url else None


def _top_heading(parsed: ParsedPage) -> str:
    return min(parsed.headings, key=lambda heading: heading.level).text if parsed.headings else ""


def _meta_contents(elements: Elements, agent: str) -> dict[str, str]:
    robot_names = {*_ROBOT_NAMES, *_PRODUCT_TOKEN.findall(agent.strip().lower())}
    meta: dict[str, str] = {}
    robots = []
    for attributes, _ in elements:
        get = attributes.get
        name = (get("name") or get("rel") or get("property") or get("http-equiv") or "").strip().lower()
        if name in robot_names:
            robots.append(" ".join(get("content", "").split()))
        elif name in _META_NAMES and (content := " ".join((get("content") or get("href") or "").split())):
            meta.setdefault(name, content)
    return meta | {"robots": ",".join(robots)}


def _language(tree: LexborHTMLParser, parsed: ParsedPage, meta: dict[str, str]) -> str:
    """As declared for the whole page, or for a part that holds much of it."""
    wholes = [element.attributes for element in (tree.root, tree.body) if element is not None]
    declared = [
        *(whole.get("lang") or whole.get("xml:lang") for whole in wholes),
        *(language for lines, language in reversed(parsed.languages()) if lines * 3 > parsed.line_count),
        meta.get("content-language"),
    ]
    return next(filter(None, declared), "").partition(",")[0].strip().replace("_", "-")
