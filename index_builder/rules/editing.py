"""Adds entries to a list, in the encoding and with the line endings that the file already has."""

import codecs
import os
from pathlib import Path

from index_builder.errors import OrbwebError, UsageError
from index_builder.rules.addresses import split_url
from index_builder.rules.blacklists import Blacklists
from index_builder.rules.list_files import Kind, Rule, encoding_of, find_lists, read_entries
from index_builder.rules.rule_list import RuleList, load_list


def rules_of(kind: Kind, entries: list[str]) -> Blacklists:
    """Blacklists of just these entries. One that a file could not hold, or that means nothing, is refused."""
    for entry in entries:
        is_text = entry.isprintable() and "\ufffd" not in entry
        if not is_text or [rule.text for rule in read_entries(Path(), [(1, entry)])] != [entry]:
            raise UsageError(f"Cannot block {entry!r}: an entry is one line, with no comment in it.")
    rules = Blacklists([RuleList(kind, "", [Rule(entry, "", 1) for entry in entries], None, "", "")])
    if not (rules.urls or rules.words):
        reasons = [problem.partition(" skipped ")[2] for problem in rules.problems]
        raise UsageError(f"Cannot block {reasons[0] if reasons else f'{entries[0]!r}: it names nothing.'}")
    return rules


def page_entry(url: str) -> str:
    """The entry for just this page. A bare home page would stand for its whole host."""
    _, path, query = split_url(url)
    return url if query or path.strip("/") else url.rstrip("/") + "/index.html"


def add_entries(folder: Path, kind: Kind, entries: list[str]) -> tuple[Path, list[str]]:
    """The list's file, and the entries that it did not have yet."""
    path = folder / f"{kind}.txt"
    try:
        folder.mkdir(exist_ok=True)
        first = next(found for found_kind, found in find_lists(folder, None) if found_kind == kind)
        if first.parent == folder:
            path = first
        else:  # the shipped default was standing in
            path.write_bytes(first.read_bytes())
        present = {rule.text for rule in load_list(kind, path).rules}
        if new := [entry for entry in entries if entry not in present]:
            _append(path, new)
    except OSError as error:
        raise OrbwebError(f"Cannot write to {path}: {error.strerror}. The rule was not added.") from error
    return path, new


def _append(path: Path, entries: list[str]) -> None:
    encoding = encoding_of(path).removesuffix("-sig")
    with path.open("a+b") as file:
        file.seek(0)
        start = file.read(4096)
        if encoding in ("utf-16", "utf-32"):
            encoding += "-le" if start.startswith(codecs.BOM_UTF16_LE) else "-be"
        newline = "\r\n" if "\r\n".encode(encoding) in start else "\n"
        file.seek(max(file.seek(0, os.SEEK_END) - 4, 0))
        ended = not start or file.read().endswith("\n".encode(encoding))
        file.write((newline * (not ended) + newline.join(entries) + newline).encode(encoding))
        file.flush()
        os.fsync(file.fileno())
