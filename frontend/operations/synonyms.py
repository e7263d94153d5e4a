"""Lists, adds and removes synonyms."""

from collections.abc import Sequence

import msgspec

from frontend.operations import lists
from index_builder.collection import Collection
from index_builder.rules.editing import check_entry
from index_builder.rules.phrases import PhraseRules, read_synonyms, synonyms_line


class ListedSynonyms(msgspec.Struct):
    entry: str  # as it stands in the file
    phrases: list[str]
    targets: list[str]  # empty, unless the entry works one way


def list_synonyms(collection: Collection) -> list[ListedSynonyms]:
    rules = PhraseRules(lists.load(collection, "synonyms"), "synonyms", read_synonyms)
    return [ListedSynonyms(rule.text, phrases, targets) for rule, phrases, targets in rules.entries]


def add_synonyms(collection: Collection, phrases: Sequence[str], targets: Sequence[str] = ()) -> str:
    """Each phrase will also find the targets or, if there are none, the other phrases. Returns the entry."""
    entry = synonyms_line(phrases, targets)
    check_entry(entry, read_synonyms)
    lists.add(collection, "synonyms", [entry])
    return entry


def remove_synonyms(collection: Collection, entry: str) -> bool:
    return bool(lists.remove(collection, "synonyms", [entry]))
