"""Sentences about how a query was read, in the visitor's language."""

from frontend.i18n import choose_language
from frontend.search.query.tree import NOTHING, Query, spelled
from index_builder.rules import Blacklists


def notices_of(blacklists: Blacklists, typed: str, query: Query, lang: str | None) -> list[str]:
    if query.root == NOTHING and typed.strip():
        return [choose_language(lang).gettext("The query has no words to search for.")]
    if not query.noise:
        return []
    words = blacklists.words.mask(", ".join(sorted(map(spelled, query.noise))))
    _ = choose_language(lang).gettext
    return [_("Common words are not required: %(words)s. Put a word in quotes to require it.", words=words)]
