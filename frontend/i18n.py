"""The words that visitors read, in their language: on the pages, in the widget and in the engine's notices.

The source is English. Each other language is a gettext catalog under `locales/`, which is read as it stands.
"""

import gettext
import io
from datetime import date
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from frontend.languages import preferred_languages
from index_builder.errors import UsageError

if TYPE_CHECKING:
    from babel.messages import Catalog

SOURCE = "en"
CATALOGS = {
    path.parents[1].name: path
    for path in sorted(Path(__file__).with_name("locales").glob("*/LC_MESSAGES/messages.po"))
}
LANGUAGES = [SOURCE, *CATALOGS]
LONGEST_PREFERENCES = 256  # characters


def N_(message: str) -> str:
    """Marks a message for the catalog, where it is translated later."""
    return message


class Language:
    def __init__(self, tag: str) -> None:
        self.tag = tag
        self.translations = gettext.NullTranslations() if tag == SOURCE else _compile(read_catalog(tag))
        self._locale = "en_GB" if tag == SOURCE else tag  # the day before the month
        self.number, self.day = lru_cache(4096)(self._number), lru_cache(4096)(self._day)

    def gettext(self, message: str, **values: object) -> str:
        """The message, with its `%(name)s` placeholders filled."""
        filled = {name: self.number(it) if isinstance(it, int) else it for name, it in values.items()}
        return self.translations.gettext(message) % filled

    def _number(self, number: float, decimals: int = 0) -> str:
        from babel.numbers import format_decimal

        return format_decimal(number, f"#,##0.{'0' * decimals}".rstrip("."), self._locale)

    def _day(self, iso: str) -> str:
        from babel.dates import format_date

        return format_date(date.fromisoformat(iso), "long", self._locale)


get_language = cache(Language)


class QueryError(UsageError):
    """A fault that a visitor may make, so its message is kept apart from its values, to be translated."""

    def __init__(self, message: str, **values: object) -> None:
        super().__init__(message)
        self.message, self.values = message, values

    def __str__(self) -> str:
        return get_language(SOURCE).gettext(self.message, **self.values)


def choose_language(preferences: str | None) -> Language:
    """The first that has a catalog, of a list as in Accept-Language, or else English."""
    tags = (tag.partition("-")[0] for tag in preferred_languages((preferences or "")[:LONGEST_PREFERENCES]))
    return get_language(next((tag for tag in tags if tag in LANGUAGES), SOURCE))


@cache
def read_catalog(tag: str) -> "Catalog":
    from babel.messages.pofile import read_po

    with CATALOGS[tag].open("rb") as file:
        return read_po(file)


def _compile(catalog: "Catalog") -> gettext.GNUTranslations:
    from babel.messages.mofile import write_mo

    write_mo(compiled := io.BytesIO(), catalog)
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))
