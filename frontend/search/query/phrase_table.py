"""Finds the listed phrases that a query holds, in any letter case, inflection and order."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Generic, TypeVar

from frontend.search.query.parser import parse
from frontend.search.query.tree import Words
from index_builder.rules import WordRules
from index_builder.text.languages import stems_of

_Value = TypeVar("_Value")


class PhraseTable(Generic[_Value]):
    """Words are compared by their stems in each of the index's languages. A blocked word matches nothing."""

    def __init__(self, languages: list[int], blocked: WordRules) -> None:
        self._languages, self._blocked = languages, blocked
        self._by_longest_stem: dict[tuple[int, str], list[tuple[list[str], _Value]]] = {}

    def __bool__(self) -> bool:
        return bool(self._by_longest_stem)

    def parsed(self, phrases: Iterable[str]) -> list[Words]:
        """Each phrase as words that stand side by side, in any inflection."""
        return [words for phrase in phrases if not self._blocked.spans(phrase) and (words := _parsed(phrase))]

    def add(self, phrase: Words, value: _Value) -> None:
        for language in self._languages:
            stems = stems_of([*phrase.words], language)
            self._by_longest_stem.setdefault((language, max(stems, key=len)), []).append((stems, value))

    def find(self, parts: list[Words]) -> Iterator[tuple[set[Words], _Value]]:
        """For each phrase that some of the parts make up together: those parts, and its value."""
        for language in self._languages:
            typed = {part: stems_of([*part.words], language) for part in parts}
            for stem in {stem for stems in typed.values() for stem in stems}:
                for phrase, value in self._by_longest_stem.get((language, stem), ()):
                    inside = {part for part in parts if _is_run_of(typed[part], phrase)}
                    is_whole = {stem for part in inside for stem in typed[part]}.issuperset(phrase)
                    if is_whole and not any(self._blocked.spans(" ".join(part.words)) for part in inside):
                        yield inside, value


@lru_cache(1 << 16)  # every edit of any list builds the tables again
def _parsed(phrase: str) -> Words | None:
    node = parse(f'"{phrase}"', 1)
    return Words(node.words) if isinstance(node, Words) else None


def _is_run_of(stems: list[str], phrase: list[str]) -> bool:
    return any(phrase[start : start + len(stems)] == stems for start in range(len(phrase)))
