"""What a query matches, worked out the obvious way: word by word, in each document's own text."""

import re
from functools import cache
from typing import NamedTuple
from urllib.parse import urlsplit

from index_builder.text.analysis import analyze, file_name
from index_builder.text.chunks import chunks_of
from index_builder.text.folding import fold
from index_builder.text.languages import language_number, stems_of


class Use(NamedTuple):
    word: str
    is_part: bool


@cache
def stem(word, language):
    return stems_of([word], language)[0]


@cache
def places_of(text):
    """For each position, the words that stand there. The atom is first."""
    places = []
    for atoms, extras in map(analyze, chunks_of(text)):
        found = [[Use(fold(atom), False)] for atom in atoms]
        for place, word in extras:
            found[place].append(Use(fold(word), word.replace("'s", "").isalnum()))
        places += found
    return places


class Document:
    def __init__(self, page, image=None):
        self.page, self.image, self.language = page, image, language_number(page.lang.lower())
        if image:
            name, self.filetype = file_name(image.url)
            self.address, self.title, self.visible = image.url.split("/", 3)[3], image.alt, [image.alt, name]
        else:
            self.address, self.title = page.url.partition("://")[2], page.title
            self.visible, self.filetype = [page.title, page.description, page.text], file_name(page.url)[1]
        self.address = re.sub("[._-]", " ", self.address)

    def accepts(self, use, word, exact):
        return (
            use == Use(word, False) if exact else stem(use.word, self.language) == stem(word, self.language)
        )

    def fields(self, field):
        return map(places_of, {"": self.visible, "intitle:": [self.title], "inurl:": [self.address]}[field])

    def matches(self, meaning):
        match meaning:
            case ("and", *parts):
                return all(map(self.matches, parts))
            case ("or", *parts):
                return any(map(self.matches, parts))
            case ("not", part):
                return not self.matches(part)
            case ("prefix", prefix, field):
                return any(
                    use.word.startswith(prefix)
                    for places in self.fields(field)
                    for uses in places
                    for use in uses
                )
            case ("filter", "site", site):
                parts, (host, _, folder) = urlsplit(self.page.url), site.partition("/")
                if folder:
                    return parts.netloc == host and parts.path.startswith(f"/{folder}/")
                return f".{parts.netloc}".endswith(f".{host}")
            case ("filter", name, value):
                return value == (self.page.lang[:2] if name == "lang" else self.filetype)
            case ("words", "HashMap", False, field):  # it is also found as two words
                return any(self.matches(("words", it, False, field)) for it in ("hashmap", "hash map"))
            case ("words", text, exact, field):
                words = [uses[0].word for uses in places_of(text)]
                return any(
                    all(
                        any(self.accepts(use, word, exact) for use in places[start + at])
                        for at, word in enumerate(words)
                    )
                    for places in self.fields(field)
                    for start in range(len(places) - len(words) + 1)
                )
        raise ValueError(meaning)
