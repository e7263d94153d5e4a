"""Pages that nest their elements very deeply, whether by forgetting to close them or on purpose."""

import re
from collections import Counter

from scrapy_project.extraction.extracted import UnreadableError

MAX_DEPTH = 10_000  # parsing takes time in proportion to the square of the depth

_SHORT_PAGE = 100_000  # characters, too few to do harm
_SAMPLE, _STRIDE = 1 << 11, 1 << 14
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)")
_NEVER_NESTED = {
    *("area", "br", "col", "hr", "img", "input", "link", "meta", "param", "source", "wbr"),  # have no content
    *("a", "dd", "dt", "li", "option", "p", "tbody", "td", "th", "tr"),  # are ended by the next
    *("circle", "line", "path", "polygon", "rect", "use"),  # end themselves, in drawings
}


def refuse_deep_nesting(html: str) -> None:
    """Raise if the page opens more than about MAX_DEPTH elements at once."""
    if len(html) < _SHORT_PAGE or not _leaves_many_open(html):
        return
    depth = 0
    opened: Counter[str] = Counter()
    for tag in _TAG.finditer(html):
        name = tag[2].lower()
        if name not in _NEVER_NESTED and (not tag[1] or opened[name]):
            step = -1 if tag[1] else 1
            opened[name] += step
            depth += step
            if depth > MAX_DEPTH:
                raise UnreadableError(f"The page nests its elements more than {MAX_DEPTH:,} deep.")


def _leaves_many_open(html: str) -> bool:
    """An estimate from samples, which spares nearly every page the exact count."""
    unclosed = 0
    for start in range(0, len(html), _STRIDE):
        sample = html[start : start + _SAMPLE]
        unclosed += sample.count("<") - 2 * sample.count("</")
        if unclosed * _STRIDE > MAX_DEPTH * _SAMPLE:
            return True
    return False
