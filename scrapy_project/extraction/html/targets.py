"""A page's links, images and translations, with their URLs resolved."""

import re

from index_builder.records import Alternate, Image, Link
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


def find_links(parsed: ParsedPage, base: Base, own_url: str) -> list[Link]:
    """In document order, without links to the page itself and without exact repeats."""
    hrefs, texts, lines, flags = parsed.links()
    for number, attributes in parsed.link_attributes():
        flags[number] |= _ACTING if _ACTS.search(attributes) else 0
    first_lines: dict[tuple[str | None, str, int], int] = {}
    list(map(first_lines.setdefault, zip(base.resolve_all(hrefs), texts, flags, strict=True), lines))
    last = max(parsed.line_count - 1, 0)
    return [
        Link(url, text, line if line < last else last, flag & _NOFOLLOW > 0, flag & _ACTING > 0)
        for (url, text, flag), line in first_lines.items()
        if url and url != own_url
    ]


def find_images(parsed: ParsedPage, base: Base) -> list[Image]:
    images: dict[tuple[str, str], Image] = {}
    for attributes, line in parsed.elements["img"]:
        is_tracker = attributes.get("width") in ("0", "1") and attributes.get("height") in ("0", "1")
        if not is_tracker and (url := _source(attributes, base)):
            alt = " ".join((attributes.get("alt") or "").split())
            images.setdefault((url, alt), Image(url, alt, max(min(line, parsed.line_count - 1), 0)))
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
