"""The manuals' index entries as they are really typed: with a slip, or unfinished.

`relevance.py` scores these beside the entries themselves. Tuning used the odd lines of each file.
"""

import random
from string import ascii_lowercase

SHORTEST_SLIPPED, CUT = 5, 3  # letters


def with_slip(query: str) -> str | None:
    """One letter of the last word is dropped, doubled, replaced or swapped with the next. None if it is too short."""
    chance, start = random.Random(query), query.rfind(" ") + 1
    places = [at for at in range(start, len(query) - 1) if query[at : at + 2].isalpha()]
    if len(query) - start < SHORTEST_SLIPPED or not places:
        return None
    while True:
        at = chance.choice(places)
        letter, following = query[at], query[at + 1]
        pair = chance.choice(
            [
                following,
                2 * letter + following,
                chance.choice(ascii_lowercase) + following,
                following + letter,
            ]
        )
        if pair != letter + following:
            return query[:at] + pair + query[at + 2 :]


def unfinished(query: str) -> str | None:
    """Less its last three letters. None if nothing of the last word would be left."""
    return query[:-CUT] if len(query.split()[-1]) > CUT else None
