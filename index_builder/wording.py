"""Numbers and paths as they stand in messages."""

from pathlib import Path


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def file_size(size: float) -> str:
    for unit in ("bytes", "kB", "MB"):
        if size < 1000:
            return f"{size:.{0 if unit == 'bytes' else 1}f} {unit}"
        size /= 1000
    return f"{size:,.1f} GB"


def short_path(path: Path | str) -> str:
    """Relative to the working directory, if it is inside it."""
    return str(path).removeprefix(f"{Path.cwd()}/")
