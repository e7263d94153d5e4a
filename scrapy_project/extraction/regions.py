"""What a part of a page is for, as far as its tag, role, class and id tell."""

import re
from functools import lru_cache
from typing import Literal

from scrapy_project.extraction.walking.tags import NAMES

Purpose = Literal[
    "main",  # the page says that this is its content
    "article",
    "header",  # the site's banner, unless it heads the content
    "furniture",  # the page says that this is not its content
    "suspect",  # its name suggests as much
    "aside",  # a side column of the site, or a box within the text
    "noscript",
]

_FURNITURE_TAGS = ("dialog", "footer", "menu", "nav", "search", "select")
_FURNITURE_ROLES = (
    "alertdialog",
    "banner",
    "contentinfo",
    "dialog",
    "menu",
    "menubar",
    "navigation",
    "search",
)
_BY_TAG: dict[str, Purpose] = {
    "main": "main",
    "article": "article",
    "header": "header",
    "aside": "aside",
    "figcaption": "suspect",
    "form": "suspect",
    "noscript": "noscript",
    **dict.fromkeys(_FURNITURE_TAGS, "furniture"),
}
_BY_ROLE: dict[str, Purpose] = {
    "main": "main",
    "article": "article",
    "complementary": "aside",
    **dict.fromkeys(_FURNITURE_ROLES, "furniture"),
}
_SUSPECT_NAME = re.compile(
    r"""nav(?:i|bar|igation|header)?(?![a-z])|footer|breadcrumb|cookie|consent|newsletter
    |(?<![a-z])(?:
        ads?|advert[a-z]*|auth?or|banner|bio|byline|caption|categories|comments?|commentlist|copyright|credits?
        |cta|disclaimer|legend|login|masthead|[a-z]*menu|meta|modal|noprint|pager|pagination|popular|popup|print
        |promo|recommended|related[a-z]*|respond|share[a-z]*|sharing|skip|social[a-z]*|sources|sponsored
        |subscribe|tags|teasers?|toc|toolbar|topbar|widget
    )(?![a-z])""",
    re.VERBOSE,
)
# "has-sidebar" and "tag-cookies" describe the content, and page builders call every paragraph a widget.
_NOT_A_NAME = re.compile(r"(?<!\S)(?:has|with|no|not|is|tag|category|elementor|so)-\S*")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=4096)
def purpose_of(tag_number: int, role: str, classes: str, id_: str) -> Purpose | None:
    tag = NAMES[tag_number]
    # The id of a section or a table is made from its title, as in "cookie-objects".
    is_titled = tag == "section" or "sect" in classes or "table" in classes
    return (
        _BY_ROLE.get(role)
        or _BY_TAG.get(tag)
        or _purpose_by_name(classes if is_titled else f"{classes} {id_}")
    )


@lru_cache(maxsize=4096)
def _purpose_by_name(names: str) -> Purpose | None:
    names = _NOT_A_NAME.sub("", _WORD_START.sub("-", names).lower())
    if _SUSPECT_NAME.search(names):
        return "suspect"
    return "aside" if "sidebar" in names else None
