"""The CSS selectors that name parts of a page to leave out."""

from selectolax.lexbor import LexborHTMLParser, SelectolaxError


def check_selector(selector: str) -> None:
    """Raise ValueError unless pages can be searched with it."""
    try:
        LexborHTMLParser("").css(selector)
    except (SelectolaxError, UnicodeError) as error:
        raise ValueError(f"{selector!r} is not a CSS selector, such as '.sidebar' or '#comments'.") from error


def mark_excluded(tree: LexborHTMLParser, selectors: tuple[str, ...]) -> None:
    """Give each match the attribute with which the page's author could have left it out."""
    for selector in selectors:
        for element in tree.css(selector):
            element.attrs["data-pagefind-ignore"] = ""
