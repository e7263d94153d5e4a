"""Links to the place in a page where a hit or a picture is.

A text fragment (`#section:~:text=...`) makes the browser scroll to those words. Where it does not find them, it
goes to the section.
"""

from urllib.parse import quote

from frontend.search.results import PageHit
from frontend.search.snippets.page_hits import section_url
from frontend.web.markup import is_web_url
from index_builder.records import Page
from index_builder.typed_urls import is_route

CONTEXT_WORDS = 4
OPENING_WORDS = 8  # of the line beside a picture
_SEPARATORS = ("…", "·")  # a snippet adds these to the page's words


def passage_url(hit: PageHit) -> str:
    """The snippet's first match, unless the heading above it, or else the title, has all that matched."""
    url = hit.section_url or hit.url
    if not _scrolls_to_text(hit.url, hit.filetype):
        return url
    if not hit.highlights:  # if it was found by its meaning, the snippet is the passage that answers
        opening = hit.snippet.removeprefix("…").split()[:CONTEXT_WORDS]
        is_whole = hit.missing and opening and "·" not in hit.snippet and "…" not in opening
        return _with_text(url, " ".join(opening)) if is_whole else url
    snippet, heading = hit.snippet, (hit.section if hit.section_url else hit.title) or ""
    folded_heading = heading.casefold()
    # A heading's words often stand first in a table of contents, where a text fragment would stop.
    if all(snippet[start:end].casefold() in folded_heading for start, end in hit.highlights):
        return url
    start = snippet.rfind(" ", 0, hit.highlights[0][0]) + 1
    if start < len(heading) and snippet.startswith(f"{heading} "):
        return url
    before, (word, *after) = snippet[:start].split()[-CONTEXT_WORDS:], snippet[start:].split(None, 2)
    if cuts := [place for place, each in enumerate(before) if each in _SEPARATORS]:
        del before[: cuts[-1] + 1]
    # Each term must lie within one block, and the snippet may pass to another after any word.
    suffix = after[0] if after and after[0] not in _SEPARATORS else ""
    return _with_text(url, word, " ".join(before), suffix)


def picture_url(page: Page, image_url: str) -> str:
    """The words beside the picture, in its section."""
    line = next((image.line for image in page.images if image.url == image_url), 0)
    anchors = [anchor.fragment for anchor in page.anchors if anchor.line <= line]
    url = section_url(page.url, anchors[-1]) if anchors else page.url
    if not line or not _scrolls_to_text(page.url, page.filetype):
        return url
    lines = page.text.split("\n")
    for near in filter(range(len(lines)).__contains__, (line, line - 1, line + 1)):
        opening = " ".join(lines[near].split()[:OPENING_WORDS])
        if opening and opening.casefold() not in "\n".join(lines[:near]).casefold():
            return _with_text(url, opening)
    return url


def _scrolls_to_text(url: str, filetype: str) -> bool:
    """A single-page application has no text yet when the browser looks for it."""
    return is_web_url(url) and filetype in ("html", "txt", "") and not is_route(url.partition("#")[2])


def _with_text(url: str, text: str, prefix: str = "", suffix: str = "") -> str:
    terms = [prefix and f"{_escaped(prefix)}-", _escaped(text), suffix and f"-{_escaped(suffix)}"]
    return f"{url}{'' if '#' in url else '#'}:~:text={','.join(filter(None, terms))}"


def _escaped(term: str) -> str:
    return quote(term, safe="").replace("-", "%2D")
