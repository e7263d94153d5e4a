"""The one analyzer: which words a chunk holds, for pages and queries alike.

A chunk's *atoms* are its pieces between punctuation, and each takes one position: `os.path.join` has three.
They don't depend on letter case, so a query finds them however it is typed. Its *extras* are the other words
that find it, and share an atom's position: the whole compound, `hash` and `map` in `HashMap`, `c` in `C++`.
"""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from index_builder.collection.records import Image
from index_builder.text.chunks import JOINERS, LETTER, UNSPACED, chunks_of, class_of
from index_builder.text.folding import APOSTROPHES, INVISIBLE

_PUNCTUATION = re.escape(JOINERS + "_+#")
ATOM = re.compile(rf"[^{_PUNCTUATION}]+(?:[{APOSTROPHES}][sS](?![^{_PUNCTUATION}]))?(?:\+\+|#)?")
_CAMEL_HUMP = re.compile(r"(?<=[a-zß-ÿ0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_AS_WRITTEN = str.maketrans(dict.fromkeys(APOSTROPHES, "'") | dict.fromkeys(INVISIBLE, ""))


def analyze(chunk: str) -> tuple[list[str], Sequence[tuple[int, str]]]:
    """A chunk's atoms, and its extras with the atom that each starts at. All are in lower case."""
    if class_of(chunk) not in (LETTER, UNSPACED):
        return [], ()
    if not chunk.isascii():
        chunk = chunk.translate(_AS_WRITTEN)
    lower = chunk.lower()
    if chunk.isalnum() and chunk[1:] == lower[1:]:
        return [lower], ()
    atoms = ATOM.findall(chunk)
    extras = []
    for place, atom in enumerate(atoms):
        parts = _CAMEL_HUMP.split(atom.rstrip("+#"))
        if parts[0] != atom:
            extras += [(place, part.lower()) for part in parts]
    if atoms and atoms[0] != chunk:
        extras.append((0, lower))
        place = 0
        for name in lower.split(".") if "_" in lower else ():  # `max_retries` in `client.max_retries`
            inner = ATOM.findall(name)
            if inner and inner[0] != name:
                extras.append((place, name))
            place += len(inner)
    return [atom.lower() for atom in atoms], list(dict.fromkeys(extras))


def words_of(text: str) -> list[str]:
    """Every different word that finds this text."""
    words: list[str] = []
    for chunk in dict.fromkeys(chunks_of(text)):
        atoms, extras = analyze(chunk)
        words += [*atoms, *(word for _, word in extras)]
    return list(dict.fromkeys(words))


def file_name(url: str) -> tuple[str, str]:
    """The last name in a URL's path, decoded, and its extension in lower case."""
    path = url.partition("#")[0].partition("?")[0].split("://", 1)[-1].partition("/")[2]
    name = unquote(path.rpartition("/")[2])
    stem, dot, extension = name.rpartition(".")
    return (stem, extension.lower()) if dot and extension.isalnum() and len(extension) <= 5 else (name, "")


def image_words(image: Image) -> list[str]:
    return words_of(f"{image.alt}\n{file_name(image.url)[0]}")
