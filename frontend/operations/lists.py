"""Edits the lists in a collection's blacklists folder."""

from pathlib import Path

from index_builder.collection import Collection
from index_builder.collection.list_editing import add_entries, remove_entries
from index_builder.rules.list_files import Kind, find_lists
from index_builder.rules.rule_list import RuleList, load_list


def load(collection: Collection, kind: Kind) -> list[RuleList]:
    found = find_lists(*collection.blacklist_paths())
    return [load_list(kind, path) for found_kind, path in found if found_kind == kind]


def folder_of(collection: Collection) -> Path:
    """Where entries are added. It need not exist yet."""
    return collection.blacklist_paths()[0] or Path("blacklists")


def add(collection: Collection, kind: Kind, entries: list[str]) -> tuple[Path, list[str]]:
    """The list's file, and the entries that it did not have yet."""
    folder = folder_of(collection)
    added = add_entries(folder, kind, entries)
    collection.adopt_blacklists(folder)
    return added


def remove(collection: Collection, kind: Kind, entries: list[str]) -> list[str]:
    """The entries that were there."""
    folder = collection.blacklist_paths()[0]
    return remove_entries(folder, kind, entries) if folder else []
