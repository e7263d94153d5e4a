"""A collection: its generations, and the blacklists that it remembers."""

import os
from pathlib import Path

import msgspec

from index_builder.collection import durable
from index_builder.collection.generations import Generations
from index_builder.collection.manifest import seal, unseal
from index_builder.config import is_default_output, read_folders
from index_builder.errors import OrbwebError
from index_builder.rules.watcher import BlacklistWatcher, Location


class _Place(msgspec.Struct):
    path: str
    from_output: str  # finds it again when the whole project has been moved or copied to another machine


class _Remembered(msgspec.Struct):
    blacklists: _Place | None = None
    ignore: _Place | None = None


class Collection(Generations):
    def __init__(self, output: Path | str | None = None) -> None:
        """Without a folder, the one that `orbweb.toml` names."""
        self._settings = read_folders()
        super().__init__(Path(output) if output else Path(self._settings.output).expanduser())
        self._is_configured = is_default_output(self.output)
        self._memory = self.output.absolute() / "blacklists.json"
        self._here = Path.cwd()

    def blacklist_paths(
        self, blacklists: Path | str | None = None, ignore: Path | str | None = None
    ) -> Location:
        """The ones given, else set or remembered, else `./blacklists`. None means the shipped defaults."""
        remembered = self._recall(required=not blacklists)
        local = self._here / "blacklists"
        return (
            self._choose(blacklists, self._settings.blacklists, remembered.blacklists)
            or (local if local.exists() else None),
            self._choose(ignore, self._settings.ignore, remembered.ignore),
        )

    def watch_blacklists(
        self, blacklists: Path | str | None = None, ignore: Path | str | None = None
    ) -> BlacklistWatcher:
        """It also follows the collection to another folder of lists."""
        return BlacklistWatcher(lambda: self.blacklist_paths(blacklists, ignore))

    def remember_blacklists(self, folder: Path | None, ignore: Path | None = None) -> None:
        """Call it before publishing, with what `blacklist_paths` gave."""
        durable.write(self._memory, seal(_Remembered(self._place_of(folder), self._place_of(ignore))))

    def adopt_blacklists(self, folder: Path) -> None:
        """A collection that has had only the shipped defaults takes this folder from now on."""
        if self.exists() and not (remembered := self._recall(required=False)).blacklists:
            durable.write(self._memory, seal(_Remembered(self._place_of(folder), remembered.ignore)))

    def _place_of(self, path: Path | None) -> _Place | None:
        return _Place(str(path.absolute()), os.path.relpath(path, self.output)) if path else None

    def _choose(self, given: Path | str | None, setting: str | None, place: _Place | None) -> Path | None:
        # The settings file speaks first only for its own output folder.
        if name := given or (setting if self._is_configured or not place else None):
            return self._here / Path(name).expanduser()
        if not place:
            return None
        moved = Path(os.path.normpath(self._memory.parent / place.from_output))
        return moved if moved.exists() and not os.path.lexists(place.path) else Path(place.path)

    def _recall(self, *, required: bool) -> _Remembered:
        try:
            return msgspec.json.decode(unseal(self._memory), type=_Remembered)
        except (OSError, ValueError) as error:
            if not required or (isinstance(error, OSError) and not self.exists()):
                return _Remembered()
            raise OrbwebError(
                f"{self._memory}, which names this collection's blacklists, is missing or damaged. "
                "Run `orbweb index --blacklists DIR` to write it again."
            ) from error
