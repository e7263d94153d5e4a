"""The visitor's languages: one tag, or a list as in an Accept-Language header."""

import re
from functools import lru_cache

MOST_LANGUAGES = 16
_ITEM = re.compile(r"(?:^|,)\s*([a-z]{2,3}(?:-[a-z0-9]+)*)\s*(?:;\s*q\s*=\s*([01](?:\.\d*)?)\s*)?(?=,|$)")


@lru_cache(maxsize=256)
def preferred_languages(header: str) -> tuple[str, ...]:
    """Best first. It is only a preference, so what is not understood is skipped."""
    weighted = [(tag, float(weight or 1)) for tag, weight in _ITEM.findall(header.lower().replace("_", "-"))]
    return tuple(tag for tag, weight in sorted(weighted, key=lambda pair: -pair[1]) if weight)[
        :MOST_LANGUAGES
    ]
