"""A page's language: the one that it declares, unless its text is plainly in another."""

from selectolax.lexbor import LexborHTMLParser

from index_builder.text.detection import KNOWN, OTHER, clear_language, hinted_language
from scrapy_project.extraction.html.parsed_page import ParsedPage

_GLANCE, _SAMPLE, _PIECES = 200, 400, 9  # characters, characters, and how many such samples


def language_of(tree: LexborHTMLParser, parsed: ParsedPage, content_language: str) -> str:
    declared = _declared(tree, parsed, content_language)
    presumed = declared.partition("-")[0].lower() or "en"
    if presumed not in KNOWN:  # Slovak would be taken for Czech
        return declared
    # One piece is enough to agree with the page. To overrule it takes more, as that piece may be a quotation.
    if (found := hinted_language(parsed.sample(_GLANCE, 1), presumed)) == OTHER:
        found = clear_language(parsed.sample(_SAMPLE, _PIECES), presumed)
    return declared if found in ("", presumed) and declared else found


def _declared(tree: LexborHTMLParser, parsed: ParsedPage, content_language: str) -> str:
    """For the whole page, or for a part that holds much of it."""
    wholes = [element.attributes for element in (tree.root, tree.body) if element is not None]
    declared = [
        *(whole.get("lang") or whole.get("xml:lang") for whole in wholes),
        *(language for lines, language in reversed(parsed.languages()) if lines * 3 > parsed.line_count),
        content_language,
    ]
    return next(filter(None, declared), "").partition(",")[0].strip().replace("_", "-")
