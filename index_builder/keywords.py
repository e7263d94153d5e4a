"""A page's keywords: its stems that are neither noise nor blocked."""

from index_builder.records import Page
from index_builder.rules import Blacklists
from index_builder.text.analysis import words_of
from index_builder.text.folding import fold
from index_builder.text.languages import language_number, page_language, stems_of


def count_keywords(page: Page, blacklists: Blacklists) -> int:
    text = blacklists.words.mask(f"{page.title}\n{page.description}\n{page.text}")
    words = {fold(word) for word in words_of(text)} - blacklists.noise
    return len(set(stems_of(list(words), language_number(page_language(page.lang, page.text)))))
