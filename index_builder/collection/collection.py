"""A collection: its generations, and the blacklists that it remembers."""

import shlex
from pathlib import Path

import msgspec

from index_builder.collection import durable
from index_builder.collection.generations import Generations
from index_builder.config import read_folders
from index_builder.errors import OrbwebError
from index_builder.rules.watcher import BlacklistWatcher, Location


class _Remembered(msgspec.Struct, forbid_unknown_fields=True):
    blacklists: str | None
    ignore: str | None


class Collection(Generations):
    def __init__(self, output: Path | str | None = None) -> None:
        """Without a folder, the one that `orbweb.toml` names."""
        self._settings = read_folders()
        configured = Path(self._settings.output).expanduser()
        super().__init__(Path(output) if output else configured)
        self._is_configured = self.output.resolve() == configured.resolve()
        self._memory = self.output.absolute() / "blacklists.json"
        self._here = Path.cwd()

    @property
    def output_option(self) -> str:
        """What a suggested command needs after its name to mean this collection."""
        return "" if self._is_configured else f" --output {shlex.quote(str(self.output))}"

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
        names = (str(path.absolute()) if path else None for path in (folder, ignore))
        durable.write(self._memory, msgspec.json.encode(_Remembered(*names)))

    def adopt_blacklists(self, folder: Path) -> None:
        """A collection that has had only the shipped defaults takes this folder from now on."""
        if self.exists() and (remembered := self._recall(required=False)).blacklists is None:
            self.remember_blacklists(folder, Path(remembered.ignore) if remembered.ignore else None)

    def _choose(self, given: Path | str | None, setting: str | None, remembered: str | None) -> Path | None:
        # The settings file speaks first only for its own output folder.
        name = given or ((setting or remembered) if self._is_configured else (remembered or setting))
        return self._here / Path(name).expanduser() if name else None

    def _recall(self, *, required: bool) -> _Remembered:
        try:
            return msgspec.json.decode(self._memory.read_bytes(), type=_Remembered)
        except (OSError, ValueError, msgspec.DecodeError) as error:
            if not required or (isinstance(error, OSError) and not self.exists()):
                return _Remembered(None, None)
            raise OrbwebError(
                f"{self._memory}, which names this collection's blacklists, is missing or damaged. "
                "Run `orbweb index --blacklists DIR` to write it again."
            ) from error
