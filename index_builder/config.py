"""Reads `orbweb.toml`, the one settings file. Each table's struct lives with the code that it sets."""

import json
import shlex
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from index_builder.errors import UsageError

SETTINGS_FILE = Path("orbweb.toml")
TABLES = ("crawl", "limits", "meaning", "search", "serve")

Settings = TypeVar("Settings", bound=msgspec.Struct)


class Folders(msgspec.Struct):
    """The keys before the first table."""

    output: str = "output"
    blacklists: str | None = None
    ignore: str | None = None


def read_section(name: str, kind: type[Settings]) -> Settings:
    return _convert(_read_file().get(name, {}), kind, f"[{name}] in {SETTINGS_FILE}")


def read_folders() -> Folders:
    keys = {key: value for key, value in _read_file().items() if key not in TABLES}
    return _convert(keys, Folders, f"the top level of {SETTINGS_FILE}", *(f"[{name}]" for name in TABLES))


def is_default_output(output: Path) -> bool:
    return output.resolve() == Path(read_folders().output).expanduser().resolve()


def output_option(output: Path) -> str:
    """What a suggested command needs after its name to mean this collection."""
    return "" if is_default_output(output) else f" --output {shlex.quote(str(output))}"


def read_text(path: Path, holding: str) -> str:
    """A file that the user wrote. `holding` names its content in an error."""
    try:
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise UsageError(f"Cannot read the {holding} in {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise UsageError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from error


def _read_file() -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(SETTINGS_FILE, "settings"))
    except UsageError as error:
        if isinstance(error.__cause__, FileNotFoundError):
            return {}
        raise
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{SETTINGS_FILE} is not valid TOML: {error}.") from error


def _convert(table: object, kind: type[Settings], where: str, *also_known: str) -> Settings:
    known = kind.__struct_encode_fields__
    if isinstance(table, dict) and (unknown := [key for key in table if key not in known]):
        choices = ", ".join([*known, *also_known])
        raise UsageError(f"There is no setting {unknown[0]!r} under {where}. The choices are {choices}.")
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise UsageError(f"A setting under {where} is wrong: {str(error).replace('$.', '')}.") from error
