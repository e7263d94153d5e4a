"""A collection: its generations, and where its blacklists are."""

import os
from pathlib import Path

import msgspec

from index_builder.collection import durable
from index_builder.collection.generations import Generations
from index_builder.collection.manifest import decode_checksummed, encode_checksummed
from index_builder.config import is_default_output, read_folders
from index_builder.errors import OrbwebError
from index_builder.rules import Blacklists
from index_builder.rules.watcher import BlacklistWatcher, ListPaths


class _SavedPath(msgspec.Struct):
    path: str  # absolute
    from_output: str  # the same path, relative to the output folder


class _SavedPaths(msgspec.Struct):
    """The content of `blacklists.json`."""

    blacklists: _SavedPath | None = None
    ignore: _SavedPath | None = None
    output: str = ""  # where the collection was when this was written; Orbweb 0.1 left it out


class Collection(Generations):
    def __init__(
        self,
        output: Path | str | None = None,
        blacklists: Path | str | None = None,
        ignore: Path | str | None = None,
    ) -> None:
        """The arguments are those of --output, --blacklists and --ignore."""
        self._settings = read_folders()
        super().__init__(Path(output) if output else Path(self._settings.output).expanduser())
        self.given_blacklists, self.given_ignore = blacklists, ignore
        self._is_configured = is_default_output(self.output)
        self._paths_file = self.output.absolute() / "blacklists.json"
        self._cwd = Path.cwd()

    def blacklist_paths(self) -> ListPaths:
        """The ones given, else set or remembered, else `./blacklists`. None means the shipped defaults."""
        blacklists, ignore = self.given_blacklists, self.given_ignore
        saved = self._read_saved(required=not blacklists)
        local = self._cwd / "blacklists"
        return (
            self._choose(blacklists, self._settings.blacklists, self._locate(saved.blacklists, saved.output))
            or (local if local.exists() else None),
            self._choose(ignore, self._settings.ignore, self._locate(saved.ignore, saved.output)),
        )

    def load_blacklists(self) -> Blacklists:
        return Blacklists.load(*self.blacklist_paths())

    def watch_blacklists(self) -> BlacklistWatcher:
        """The watcher also notices when the collection is given another folder of lists."""
        return BlacklistWatcher(self.blacklist_paths)

    def remember_blacklists(self, folder: Path | None, ignore: Path | None = None) -> None:
        """Call it before publishing, with what `blacklist_paths` gave."""
        blacklists, noise = (
            _SavedPath(str(path.absolute()), os.path.relpath(path, self.output)) if path else None
            for path in (folder, ignore)
        )
        saved = _SavedPaths(blacklists, noise, str(self.output.resolve()))
        with durable.locked(self.output):  # `block` writes it without the collection's lock
            durable.write(self._paths_file, encode_checksummed(saved))

    def adopt_blacklists(self, folder: Path) -> None:
        """A collection that has had only the shipped defaults takes this folder from now on."""
        if self.exists() and not (saved := self._read_saved(required=False)).blacklists:
            self.remember_blacklists(folder, self._locate(saved.ignore, saved.output))

    def _choose(self, given: Path | str | None, setting: str | None, saved: Path | None) -> Path | None:
        # The setting overrides the saved path only for the output folder that the same file names.
        name = given or (setting if self._is_configured or not saved else None)
        return self._cwd / Path(name).expanduser() if name else saved

    def _locate(self, saved: _SavedPath | None, saved_output: str) -> Path | None:
        """A collection that was copied or moved uses the lists that came with it, if any did."""
        if not saved:
            return None
        output = self._paths_file.parent
        beside = (Path(os.path.normpath(folder / saved.from_output)) for folder in (output, output.resolve()))
        if str(output.resolve()) == saved_output and os.path.lexists(saved.path):
            return Path(saved.path)
        return next(filter(os.path.lexists, beside), Path(saved.path))

    def _read_saved(self, *, required: bool) -> _SavedPaths:
        try:
            return msgspec.json.decode(decode_checksummed(self._paths_file.read_bytes()), type=_SavedPaths)
        except (OSError, ValueError) as error:
            if not required or (isinstance(error, OSError) and not self.exists()):
                return _SavedPaths()
            raise OrbwebError(
                f"{self._paths_file}, which names this collection's blacklists, is missing or damaged. "
                "Run `orbweb index --blacklists DIR` to write it again."
            ) from error
