"""Adds entries to a blacklist atomically, in the encoding and with the line endings that the file has."""

import codecs
from pathlib import Path

from index_builder.collection import durable
from index_builder.errors import OrbwebError
from index_builder.rules.list_files import Kind, encoding_of, find_lists
from index_builder.rules.rule_list import load_list


def add_entries(folder: Path, kind: Kind, entries: list[str]) -> tuple[Path, list[str]]:
    """The list's file, and the entries that it did not have yet. If this fails, the file is unchanged."""
    path = folder / f"{kind}.txt"
    try:
        folder.mkdir(exist_ok=True)
        if (first := _main_list(folder, kind)).parent == folder:
            path = first
        target = path.resolve()  # a symbolic link stays one
        with durable.locked(target.parent):
            source = _main_list(folder, kind)  # the shipped list, if the folder still has none
            present = {rule.text for rule in load_list(kind, source).rules}
            if new := [entry for entry in dict.fromkeys(entries) if entry not in present]:
                old = source.read_bytes()
                added = _encode_lines(new, old, encoding_of(source))
                if target.exists():
                    durable.append(target, added)
                else:
                    durable.write(target, old + added)
    except OSError as error:
        raise OrbwebError(f"Cannot write to {path}: {error.strerror}. The rule was not added.") from error
    return path, new


def _main_list(folder: Path, kind: Kind) -> Path:
    return next(path for found_kind, path in find_lists(folder, None) if found_kind == kind)


def _encode_lines(lines: list[str], old: bytes, encoding: str) -> bytes:
    """The bytes that add these lines after `old`, in its encoding and with its line endings."""
    encoding = encoding.removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if old.startswith(codecs.BOM_UTF16_LE) else "-be"
    text = old.decode(encoding, "replace").lstrip("\ufeff")
    newline = next((ending for ending in ("\r\n", "\n", "\r") if ending in text), "\n")
    start = newline if text and not text.endswith(("\n", "\r")) else ""
    return (start + newline.join(lines) + newline).encode(encoding)
