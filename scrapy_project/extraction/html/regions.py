"""What a part of a page is for, as far as its tag, role, class and id tell."""

import re
from functools import lru_cache

from scrapy_project.extraction.html.kernels.boilerplate import (
    ARTICLE,
    ASIDE,
    BOILERPLATE,
    CAPTION,
    FORM,
    HEADER,
    MAIN,
    NOSCRIPT,
    NOTICE,
    SUSPECT,
    UNKNOWN,
)
from scrapy_project.extraction.html.kernels.tags import NAMES

_BOILERPLATE_TAGS = ("dialog", "footer", "menu", "nav", "search", "select")
_BOILERPLATE_ROLES = (
    "alertdialog",
    "banner",
    "contentinfo",
    "dialog",
    "menu",
    "menubar",
    "navigation",
    "search",
)
_BY_TAG = {
    "main": MAIN,
    "article": ARTICLE,
    "header": HEADER,
    "aside": ASIDE,
    "figcaption": CAPTION,
    "form": FORM,
    "noscript": NOSCRIPT,
    **dict.fromkeys(_BOILERPLATE_TAGS, BOILERPLATE),
}
_BY_ROLE = {
    "main": MAIN,
    "article": ARTICLE,
    "complementary": ASIDE,
    **dict.fromkeys(_BOILERPLATE_ROLES, BOILERPLATE),
}
_SUSPECT_NAME = re.compile(
    r"""nav(?:i|bar|igation|header)?(?![a-z])|footer|breadcrumb|cookie|consent|newsletter
    |(?<![a-z])(?:
        ads?|advert[a-z]*|auth?or|banner|bio|byline|categories|comments?|commentlist|copyright|credits?
        |cta|disclaimer|legend|login|masthead|[a-z]*menu|meta|modal|noprint|pager|pagination|popular|popup|print
        |promo|recommended|related[a-z]*|respond|share[a-z]*|sharing|skip|social[a-z]*|sources|sponsored
        |subscribe|tags|teasers?|toc|toolbar|topbar|widget
    )(?![a-z])""",
    re.VERBOSE,
)
_NOTICE_NAME = re.compile(
    r"""cookie(?!s?[-_]?(?:polic|table|list|declaration|statement))|consent(?![-_]?form)|onetrust
    |(?<![a-z])(?:gdpr|cc-(?:window|banner)|respond|(?:comments?|reply)[-_]?form|(?:add|new|post)[-_]comment)(?![a-z])""",
    re.VERBOSE,
)
# "has-sidebar" and "tag-cookies" describe the content, and page builders call every paragraph a widget.
_NOT_A_NAME = re.compile(r"(?<!\S)(?:has|with|no|not|is|tag|category|elementor|so)-\S*")
CREDIT = re.compile(
    r"""©|\(c\)|getty|reuters|shutterstock|unsplash|\b(?:afp|dpa|ap\ photo|courtesy)\b
    |\b(?:(?:ph|f)otos?|photograph|image|imagen|bild|cr[eé]dit[os]*|source|quelle|fuente|fonte|źródło)
    \ ?(?::|by\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=4096)
def purpose_of(tag_number: int, names: str) -> int:
    """`names` has a line each for the role, the class and the id."""
    tag, (role, classes, id_) = NAMES[tag_number], names.split("\n")
    # The id of a section or a table is made from its title, as in "cookie-objects".
    is_titled = tag == "section" or "sect" in classes or "table" in classes
    named = _purpose_by_name(classes if is_titled else f"{classes} {id_}")
    declared = _BY_ROLE.get(role) or _BY_TAG.get(tag)
    return named if not declared or (named == NOTICE and declared in (ASIDE, FORM)) else declared


@lru_cache(maxsize=4096)
def _purpose_by_name(names: str) -> int:
    names = _NOT_A_NAME.sub("", _WORD_START.sub("-", names).lower())
    if _NOTICE_NAME.search(names):
        return NOTICE
    if _SUSPECT_NAME.search(names):
        return SUSPECT
    if "caption" in names:
        return CAPTION
    return ASIDE if "sidebar" in names else UNKNOWN
