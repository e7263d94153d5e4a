"""Adds and removes the entries of a list atomically, in the encoding and with the line endings that the file has."""

import codecs
import io
from pathlib import Path

from index_builder.collection import durable
from index_builder.errors import OrbwebError
from index_builder.rules.list_files import SHIPPED, Kind, encoding_of, find_lists, mark_whole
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


def remove_entries(folder: Path, kind: Kind, entries: list[str]) -> list[str]:
    """Deletes their lines from every list of that kind in the folder, and returns those that it found."""
    removed = []
    for found_kind, path in find_lists(folder, None):
        if found_kind == kind and (path.parent != SHIPPED or folder.samefile(SHIPPED)):
            try:
                removed += _remove_lines(path.resolve(), kind, entries)
            except (OSError, UnicodeError) as error:
                reason = getattr(error, "strerror", error)
                raise OrbwebError(f"Cannot write to {path}: {reason}. The rule was not removed.") from error
    return list(dict.fromkeys(removed))


def _remove_lines(path: Path, kind: Kind, entries: list[str]) -> list[str]:
    with durable.locked(path.parent):
        found = {rule.line: rule.text for rule in load_list(kind, path).rules if rule.text in entries}
        if found:
            old = path.read_bytes()
            encoding = _without_mark(encoding_of(path), old)
            text = old.decode(encoding, "surrogateescape")
            mark = "\ufeff" * text.startswith("\ufeff")
            lines = enumerate(io.StringIO(text.removeprefix(mark), newline=""), 1)
            kept = "".join(line for number, line in lines if number not in found) or "\n"
            durable.replace(path, (mark + kept).encode(encoding, "surrogateescape"))
            mark_whole(path)
    return list(found.values())


def _main_list(folder: Path, kind: Kind) -> Path:
    return next(path for found_kind, path in find_lists(folder, None) if found_kind == kind)


def _encode_lines(lines: list[str], old: bytes, encoding: str) -> bytes:
    """The bytes that add these lines after `old`, in its encoding and with its line endings."""
    encoding = _without_mark(encoding, old)
    text = old.decode(encoding, "replace").lstrip("\ufeff")
    newline = next((ending for ending in ("\r\n", "\n", "\r") if ending in text), "\n")
    start = newline if text and not text.endswith(("\n", "\r")) else ""
    return (start + newline.join(lines) + newline).encode(encoding)


def _without_mark(encoding: str, data: bytes) -> str:
    """The codec that neither strips nor adds a byte order mark."""
    if encoding in ("utf-16", "utf-32"):
        return encoding + ("-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be")
    return encoding.removesuffix("-sig")
