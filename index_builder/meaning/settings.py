"""Whether a collection gets vectors, and from which model."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec.structs import replace

from index_builder.collection import durable
from index_builder.config import read_section
from index_builder.errors import UsageError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
SWITCH = "ORBWEB_MEANING"

Pooling = Literal["mean", "cls", "last"]

_SAVED = "meaning.json"
_ANSWERS: dict[str, bool | None] = {
    "": None,
    **dict.fromkeys(["on", "1", "true", "yes"], True),
    **dict.fromkeys(["off", "0", "false", "no"], False),
}


class MeaningSettings(msgspec.Struct, omit_defaults=True):
    """The table `[meaning]`. None leaves the choice to the collection, to the model's files or to the default."""

    enabled: bool | None = None
    max_pages: Annotated[int, msgspec.Meta(ge=0)] | None = None
    model: str | None = None
    languages: list[str] | None = None
    pooling: Pooling | None = None
    query_prefix: str | None = None
    passage_prefix: str | None = None

    @property
    def page_limit(self) -> float:
        """A collection with more pages gets no vectors."""
        if self.enabled is not None:
            return float("inf") if self.enabled else -1
        return 50_000 if self.max_pages is None else self.max_pages


def choose_settings(output: Path, enabled: bool | None = None, model: str | None = None) -> MeaningSettings:
    """The flags win over the environment, that over the settings file, and that over the collection's last choice."""
    settings = _remembered(output, enabled, model)
    if (answer := os.environ.get(SWITCH, "").strip().lower()) not in _ANSWERS:
        raise UsageError(f"{SWITCH} must be on or off, not {answer!r}.")
    if enabled is None and _ANSWERS[answer] is not None:
        return replace(settings, enabled=_ANSWERS[answer])
    return settings


def remember_settings(output: Path, enabled: bool | None = None, model: str | None = None) -> None:
    """Makes later crawls and rebuilds choose the same, wherever they are run."""
    if (settings := _remembered(output, enabled, model)) != _saved(output):
        with durable.locked(output):
            durable.write(output / _SAVED, msgspec.json.encode(settings))


def _remembered(output: Path, enabled: bool | None, model: str | None) -> MeaningSettings:
    settings = _saved(output)
    for layer in (read_section("meaning", MeaningSettings), MeaningSettings(enabled, model=model)):
        if layer.model is not None:
            layer.model = _model_name(layer.model)
            if layer.model != (settings.model or DEFAULT_MODEL):  # the other settings were the old model's
                settings = MeaningSettings(settings.enabled, settings.max_pages)
        settings = replace(settings, **msgspec.to_builtins(layer))
    return settings


def _saved(output: Path) -> MeaningSettings:
    with suppress(OSError, ValueError):
        return msgspec.json.decode((output / _SAVED).read_bytes(), type=MeaningSettings)
    return MeaningSettings()


def _model_name(typed: str) -> str:
    """A folder's absolute path, or a name on the hub."""
    name = typed.strip().removeprefix("https://huggingface.co/").rstrip("/")
    if name and (folder := Path(name).expanduser()).is_dir():
        return str(folder.resolve())
    if name.count("/") != 1 or name.startswith(("/", ".", "~")):
        raise UsageError(f"The model {typed!r} is neither a folder nor a name such as {DEFAULT_MODEL}.")
    return name
