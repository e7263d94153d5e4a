"""What a part of a page is for, as far as its tag, role, class and id tell."""

import re
from functools import lru_cache
from typing import Literal

from scrapy_project.extraction.tags import NAMES, Attributes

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
_BY_ROLE: dict[str | None, Purpose] = {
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


def purpose_of(tag_number: int, attributes: Attributes) -> Purpose | None:
    if "role" in attributes and (purpose := _BY_ROLE.get(attributes["role"])):
        return purpose
    if (tag := NAMES[tag_number]) in _BY_TAG:
        return _BY_TAG[tag]
    names = attributes.get("class") or ""
    # The id of a section or a table is made from its title, as in "cookie-objects".
    if "id" in attributes and tag != "section" and "sect" not in names and "table" not in names:
        names += f" {attributes['id']}"
    return _purpose_by_name(names)


@lru_cache(maxsize=4096)
def _purpose_by_name(names: str) -> Purpose | None:
    names = _NOT_A_NAME.sub("", _WORD_START.sub("-", names).lower())
    if _SUSPECT_NAME.search(names):
        return "suspect"
    return "aside" if "sidebar" in names else None
