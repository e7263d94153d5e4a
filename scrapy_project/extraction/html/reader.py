"""An HTML page: its body's content, and what its head says about it."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser
from w3lib.encoding import html_to_unicode

from index_builder.records import Page
from index_builder.urls import resolve
from scrapy_project.extraction.extracted import Extracted, Source
from scrapy_project.extraction.html.base_url import Base
from scrapy_project.extraction.html.dates.choice import date_of
from scrapy_project.extraction.html.dates.metadata import kind_of_meta
from scrapy_project.extraction.html.language import language_of
from scrapy_project.extraction.html.layout import add_layout
from scrapy_project.extraction.html.markup import flatten_shadow_roots, is_xhtml, xhtml_to_html
from scrapy_project.extraction.html.nesting import refuse_deep_nesting
from scrapy_project.extraction.html.not_found import MAX_CHARACTERS, says_not_found
from scrapy_project.extraction.html.parsed_page import Elements, ParsedPage
from scrapy_project.extraction.html.selectors import mark_excluded
from scrapy_project.extraction.html.targets import find_alternates, find_images, find_links

_ROBOT_NAMES = ("robots", "orbweb")
_PRODUCT_TOKEN = re.compile(r"(?:^|compatible; ?)(?!mozilla/)([\w-]+)")
_META_NAMES = {
    "canonical",
    "content-language",
    "description",
    "generator",
    "og:description",
    "og:title",
    "refresh",
}
_DIRECTIVE = re.compile(r"[\w-]+(?: ?: ?[\w-]+)?")  # "max-image-preview: none" is one
_REFRESH = re.compile(r"""(\d{0,9})[\d.]* ?[;, ] ?(?:url ?= ?)?(?:"([^"]*)|'([^']*)|(.*))""", re.I)
_REDIRECT_SECONDS = 30  # a later refresh is a session's time-out, or a slide show
_EMPTY_PAGE_CHARACTERS = 50
_SIGN_IN_PAGE_CHARACTERS = 1000


def read(source: Source) -> Extracted:
    url, headers = source.url, source.headers
    encoding, html = html_to_unicode(source.content_type, source.body, url=url)
    tree, parsed = _parse(xhtml_to_html(html) if is_xhtml(url, source.content_type) else html, source.exclude)
    elements = parsed.elements
    base = Base(_base_url(url, elements["base"]), encoding)
    meta = _meta_contents(elements["meta"] + elements["link"], source.agent)
    robots = _DIRECTIVE.findall(meta["robots"].lower())
    is_unquotable = "nosnippet" in robots or "max-snippet:0" in robots or "max-snippet: 0" in robots
    links, self_links = find_links(parsed, base, url)
    page = Page(
        url=url,
        title=parsed.title or meta.get("og:title") or _top_heading(parsed),
        description=meta.get("description") or meta.get("og:description", ""),
        text=parsed.text,
        lang=language_of(tree, parsed, meta.get("content-language") or headers.get("content-language", "")),
        headings=parsed.headings,
        anchors=parsed.anchors,
        boilerplate=parsed.boilerplate,
        no_snippet=[(0, parsed.line_count)] if is_unquotable else parsed.no_snippet(),
        links=links,
        self_links=self_links,
        images=find_images(parsed, base),
        canonical=("canonical" in meta and base.resolve(meta["canonical"])) or "",
        alternates=find_alternates(parsed, base),
    )
    add_layout(page, parsed)
    page.date = date_of(page, parsed, meta, _json_ld(tree, elements["script"]))
    refresh = " ".join(headers.get("refresh", "").split()) or meta.get("refresh")
    refresh_url = _refresh_url(refresh, base, url) if refresh else None
    return Extracted(
        page,
        noindex=parsed.is_excluded or "noindex" in robots or "none" in robots,
        nofollow="nofollow" in robots or "none" in robots,
        refresh_url=refresh_url,
        needs_javascript=bool(elements["script"] and not (page.links or refresh_url or parsed.is_excluded))
        and parsed.characters_outside(parsed.noscripts()) < _EMPTY_PAGE_CHARACTERS,
        sign_in_form=any((field.get("type") or "").lower() == "password" for field, _ in elements["input"])
        and parsed.characters_outside(page.boilerplate) < _SIGN_IN_PAGE_CHARACTERS,
        not_found=parsed.own_characters() < MAX_CHARACTERS
        and says_not_found(url, page.title, _top_heading(parsed)),
    )


def _parse(html: str, exclude: tuple[str, ...]) -> tuple[LexborHTMLParser, ParsedPage]:
    refuse_deep_nesting(html)
    tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    assert tree.root is not None
    mark_excluded(tree, exclude)
    parsed = ParsedPage(tree.root, len(tree.raw_html))
    if parsed.has_shadow_root:  # so rare that reading the page twice is cheaper than looking first
        flatten_shadow_roots(tree)
        mark_excluded(tree, exclude)
        parsed = ParsedPage(tree.root, len(tree.raw_html))
    return tree, parsed


def _json_ld(tree: LexborHTMLParser, scripts: Elements) -> list[str]:
    has_any = any("ld+json" in attributes.get("type", "") for attributes, _ in scripts)
    return [script.text() for script in tree.css('script[type*="ld+json"]')] if has_any else []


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
    for attributes, line in elements:
        get = attributes.get
        # Microdata in the body may describe any item there.
        name = get("name") or get("rel") or get("property") or (not line and get("itemprop"))
        is_date = bool(name and kind_of_meta(name))  # not `http-equiv`, where programs put the present time
        name = (name or get("http-equiv") or "").strip().lower()
        if name in robot_names:
            robots.append(" ".join(get("content", "").split()))
        elif (is_date or name in _META_NAMES) and (
            content := " ".join((get("content") or get("href") or "").split())
        ):
            meta.setdefault(name, content)
    return meta | {"robots": ",".join(robots)}
