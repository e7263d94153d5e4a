"""A page's links, images and translations, with their URLs resolved."""

import re

from index_builder.records import Alternate, Image, Link, LinkSpan
from scrapy_project.extraction.html.base_url import Base
from scrapy_project.extraction.html.parsed_page import Attributes, ParsedPage

# A lazily loaded image has a placeholder for its `src`, so that comes after the others.
_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "src", "data-srcset", "srcset")
_NOFOLLOW, _ACTING = 1, 2
# Attributes with which Rails, Turbo, Yii, Laravel, htmx, Unpoly and ASP.NET make a link send more than a GET.
_ACTS = re.compile(
    r"""^(?:data-)?(?:
        (?:(?:turbo|ujs|ajax|http|request|up)-)?method=(?!\ ?(?:get|head)?$)
        | (?:(?:turbo|ajax|request|hx|up)-|wire:)?confirm(?:[.-][\w.-]+)?=(?!false$)
        | (?:hx-(?:post|put|patch|delete)|request|csrf)=
        | (?:onclick|(?:@|x-on:|v-on:|hx-on:)click[\w.]*)=.*(?:confirm|submit|submitform|postback)\ ?\(
    )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


def find_links(parsed: ParsedPage, base: Base, own_url: str) -> tuple[list[Link], list[LinkSpan]]:
    """Those to other pages, in document order and with exact repeats as one, and those within the page."""
    hrefs, texts, lines, flags = parsed.links()
    for number, attributes in parsed.link_attributes():
        flags[number] |= _ACTING if _ACTS.search(attributes) else 0
    urls, last = base.resolve_all(hrefs), max(parsed.line_count - 1, 0)
    links: dict[tuple[str | None, str, int], Link] = {}
    within: list[LinkSpan] = []
    spans_of = [
        within
        if url == own_url
        else links.setdefault(
            (url, text, flag),
            Link(url or "", text, line if line < last else last, flag & _NOFOLLOW > 0, flag & _ACTING > 0),
        ).spans
        for url, text, line, flag in zip(urls, texts, lines, flags, strict=True)
    ]
    spans_of.append(within)  # for the number -1
    for number, span in zip(*parsed.link_spans(), strict=True):
        spans_of[number].append(span)
    for link in links.values():  # a menu's links would double in size, and say nothing new
        if len(spans := link.spans) == 1 and not (
            spans[0].start or spans[0].fragment or spans[0].line > link.line
        ):
            spans.clear()
    return [link for link in links.values() if link.url], [span for span in within if span.fragment]


def find_images(parsed: ParsedPage, base: Base) -> list[Image]:
    images: dict[tuple[str, str], Image] = {}
    captions = parsed.captions()
    for number, (attributes, line) in enumerate(parsed.elements["img"]):
        is_tracker = attributes.get("width") in ("0", "1") and attributes.get("height") in ("0", "1")
        if not is_tracker and (url := _source(attributes, base)):
            alt = " ".join((attributes.get("alt") or "").split())
            line = max(min(line, parsed.line_count - 1), 0)
            images.setdefault((url, alt), Image(url, alt, line, captions.get(number)))
    return list(images.values())


def find_alternates(parsed: ParsedPage, base: Base) -> list[Alternate]:
    """The page itself is among them if it says so."""
    named = (
        (base.resolve(link["href"].strip()), link["hreflang"].strip().replace("_", "-"))
        for link, _ in parsed.elements["link"]
        if "hreflang" in link and "href" in link and link.get("rel", "").lower().split() == ["alternate"]
        if "html" in link.get("type", "html").lower()  # not a feed
    )
    return [Alternate(url, lang) for url, lang in dict.fromkeys(named) if url and lang]


def _source(image: Attributes, base: Base) -> str | None:
    for name in _SOURCES:
        if source := (image.get(name) or "").strip():
            url = base.resolve(source.split()[0].rstrip(",") if name.endswith("srcset") else source)
            if url and url != base.url:
                return url
    return None
