"""Gives typed words the single word that they may be the pieces of: `headteacher` for `head teacher`."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from msgspec.structs import replace

from frontend.search.query.tree import Node, Words
from index_builder.text.chunks import UNSPACED, class_of

ENDING = 3  # letters in which two inflections of a word may differ
_SHORTEST_NUMBER = 7  # digits
_MOST_JOINED = 6  # words
_ARTICLES = ("a", "an", "the")

StartsWord = Callable[[str], bool]  # whether a word of the collection starts with this text


def may_join(pieces: Sequence[str]) -> bool:
    """Digits are only joined in a long number, such as an ISBN: `3.11` is not `311`."""
    if len(pieces) > 1 and any(left[-1].isdigit() and right[0].isdigit() for left, right in pairwise(pieces)):
        return sum(map(str.isdigit, "".join(pieces))) >= _SHORTEST_NUMBER
    return True


def with_joined(parts: list[Node], starts_word: StartsWord) -> list[Node]:
    """`parts` are in the typed order. Each piece gets the joined word as a variant, so a page needs only that.

    Words that the collection cannot have are left out, so that most trees do not depend on the order.
    """
    joined: dict[int, list[Words]] = {}
    for first, start in enumerate(parts[:-1]):
        if not isinstance(start, Words) or not _is_piece(start) or start.words[0] in _ARTICLES:
            continue
        pieces = start.words
        for last, part in enumerate(parts[first + 1 : first + _MOST_JOINED], first + 1):
            if not isinstance(part, Words) or not _is_piece(part) or part.field != start.field:
                break
            if not starts_word("".join(pieces) + part.words[0][:ENDING]):
                break
            pieces += part.words
            for place in range(first, last + 1) if may_join(pieces) else ():
                word = Words(("".join(pieces),), field=part.field, unfinished=part.unfinished)
                joined.setdefault(place, []).append(word)
    if not joined:
        return parts
    return [
        replace(part, variants=(*part.variants, *joined.get(place, ()))) if isinstance(part, Words) else part
        for place, part in enumerate(parts)
    ]


def _is_piece(part: Words) -> bool:
    return not part.exact and all(part.words) and class_of(part.words[0]) != UNSPACED
