"""Formats numbers, lists and paths for messages."""

import shutil
from pathlib import Path


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: list[str], most: int = 3) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def file_size(size: float) -> str:
    for unit in ("bytes", "kB", "MB"):
        if size < 1000:
            return f"{size:.{0 if unit == 'bytes' else 1}f} {unit}"
        size /= 1000
    return f"{size:,.1f} GB"


def age(seconds: float) -> str:
    for unit, length in [("day", 86400), ("hour", 3600)]:
        if seconds >= 2 * length:
            return counted(int(seconds // length), unit)
    return counted(int(seconds // 60), "minute") if seconds >= 60 else "under a minute"


def short_path(path: Path | str) -> str:
    """Relative to the working directory, if it is inside it."""
    return str(path).removeprefix(f"{Path.cwd()}/")


def describe_unread_scans(files: int, example: str) -> str:
    return f"Scanned pages have no text in {counted(files, 'file')}, such as {example}. {remedy_for_scans()}"


def remedy_for_scans() -> str:
    if shutil.which("tesseract"):
        return "The next `orbweb crawl` goes on reading; `read_seconds` under [limits] gives each file more time."
    return (
        "To read scans, install Tesseract (the package tesseract-ocr or tesseract), and run `orbweb crawl`."
    )
