"""What a page points to: its links and its images."""

from index_builder.records import Image, Link
from scrapy_project.extraction.layout import Attributes, Layout
from scrapy_project.extraction.urls import Base

# A lazily loaded image has a placeholder for its `src`, so that comes after the others.
_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "src", "data-srcset", "srcset")


def find_links(layout: Layout, base: Base, own_url: str) -> list[Link]:
    """In document order, without links to the page itself and without exact repeats."""
    hrefs, texts, lines, nofollows = layout.links()
    first_lines: dict[tuple[str | None, str, int], int] = {}
    list(map(first_lines.setdefault, zip(base.resolve_all(hrefs), texts, nofollows, strict=True), lines))
    last = max(layout.line_count - 1, 0)
    return [
        Link(url, text, line if line < last else last, nofollow == 1)
        for (url, text, nofollow), line in first_lines.items()
        if url and url != own_url
    ]


def find_images(layout: Layout, base: Base) -> list[Image]:
    images: dict[tuple[str, str], Image] = {}
    for attributes, line in layout.textless["img"]:
        is_tracker = attributes.get("width") in ("0", "1") and attributes.get("height") in ("0", "1")
        if not is_tracker and (url := _source(attributes, base)):
            alt = " ".join((attributes.get("alt") or "").split())
            images.setdefault((url, alt), Image(url, alt, max(min(line, layout.line_count - 1), 0)))
    return list(images.values())


def _source(image: Attributes, base: Base) -> str | None:
    for name in _SOURCES:
        if source := (image.get(name) or "").strip():
            url = base.resolve(source.split()[0].rstrip(",") if name.endswith("srcset") else source)
            if url and url != base.url:
                return url
    return None
