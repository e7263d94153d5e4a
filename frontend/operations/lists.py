"""Edits the lists in a collection's blacklists folder."""

from pathlib import Path

from index_builder.collection import Collection
from index_builder.collection.list_editing import add_entries, remove_entries
from index_builder.rules.list_files import Kind, find_lists
from index_builder.rules.rule_list import RuleList, load_list


def load(collection: Collection, kind: Kind) -> list[RuleList]:
    found = find_lists(*collection.blacklist_paths())
    return [load_list(kind, path) for found_kind, path in found if found_kind == kind]


def add(collection: Collection, kind: Kind, entry: str) -> None:
    folder = collection.blacklist_paths()[0] or Path("blacklists")
    add_entries(folder, kind, [entry])
    collection.adopt_blacklists(folder)


def remove(collection: Collection, kind: Kind, entry: str) -> bool:
    """Whether the entry was there."""
    folder = collection.blacklist_paths()[0]
    return bool(folder and remove_entries(folder, kind, [entry]))
