"""Follows edits to the blacklists. A new entry applies at once, a removal only when the file is complete."""

import math
from collections.abc import Callable
from pathlib import Path
from time import time

from index_builder.errors import OrbwebError
from index_builder.polling import Poller
from index_builder.rules.blacklists import Blacklists
from index_builder.rules.list_files import BLOCKING, Kind, find_lists, is_marked_whole
from index_builder.rules.rule_list import RuleList, load_list

CHECK_SECONDS = 0.25
# How long a file must stay unchanged before an entry that was removed from it stops applying:
SHORT_DELAY = 1.0  # if it still has its old last entry
LONG_DELAY = 15.0  # if it has lost that entry, or is deleted

ListPaths = tuple[Path | None, Path | None]  # the folder, and the file of noise words


class _WatchedList:
    def __init__(self, kind: Kind, path: Path) -> None:
        self._kind, self._path = kind, path
        self._stamp: object = None
        self._changed_at = -math.inf
        self._latest: RuleList | None = None
        self._earlier: list[RuleList] = []  # versions with entries that the latest lacks, oldest first

    def check(self, *, listed: bool) -> None:
        if (stamp := self._read_stamp() if listed else None) != self._stamp:
            latest = load_list(self._kind, self._path) if listed else None
            self._earlier = [
                older for older in [*self._earlier, self._latest] if older and not _covers(latest, older)
            ]
            self._latest, self._stamp = latest, stamp
            self._changed_at = stamp[0] / 1e9 if stamp else time()
        if self._earlier and time() - self._changed_at > self._removal_delay():
            self._earlier = []

    def _read_stamp(self) -> tuple[int, ...]:
        try:
            status = self._path.stat()
        except OSError as error:
            raise OrbwebError(f"Cannot read the list {self._path}: {error.strerror}.") from error
        # A second write in the same tick of the clock would not show, so a fresh file is read again later.
        settled = abs(time() - status.st_ctime) > 0.02
        return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino, settled

    def _removal_delay(self) -> float:
        """A file is written from the top down, so one that is half written lacks its end."""
        latest, whole = self._latest, self._earlier[0]
        if self._kind not in BLOCKING or is_marked_whole(self._path.resolve()):
            return 0
        if latest is None:
            return LONG_DELAY
        if whole.rules and not whole.hosts and whole.rules[-1].text in {rule.text for rule in latest.rules}:
            return SHORT_DELAY
        last_line = latest.ending.rpartition("\n")[2]
        was_longer = any(rule.text.startswith(last_line) and rule.text != last_line for rule in whole.rules)
        cut_in_a_line = last_line and (
            was_longer or whole.hosts or f"{last_line}\n" not in f"{whole.ending}\n"
        )
        return math.inf if not latest.ending or cut_in_a_line else LONG_DELAY

    def versions(self) -> list[RuleList]:
        return [self._latest, *self._earlier] if self._latest else self._earlier

    def warnings(self) -> list[str]:
        if not self._earlier or self._removal_delay() < math.inf:
            return []
        return [
            f"{self._path} looks half written, so its earlier entries still apply. End it with a line break."
        ]


def _covers(newer: RuleList | None, older: RuleList) -> bool:
    texts = {rule.text for rule in newer.rules} if newer else set()
    same_hosts = older.hosts_digest in ("", newer and newer.hosts_digest)
    return same_hosts and all(rule.text in texts for rule in older.rules)


class BlacklistWatcher:
    def __init__(self, locate: Callable[[], ListPaths]) -> None:
        self._locate = locate
        self._watched: dict[tuple[Kind, Path], _WatchedList] = {}
        if errors := self._check_files():
            raise OrbwebError(errors[0])
        self._problems: tuple[str, ...] = ()
        self._snapshot = Blacklists(self._versions())
        self._poller = Poller(CHECK_SECONDS)

    def current(self) -> Blacklists:
        self._poller.poll(self._reload)
        return self._snapshot

    def _reload(self) -> None:
        errors = [f"{error} The earlier entries still apply." for error in self._check_files()]
        problems = (*errors, *(text for watched in self._watched.values() for text in watched.warnings()))
        lists = self._versions()
        if lists != self._snapshot.lists or problems != self._problems:
            self._snapshot, self._problems = Blacklists(lists, problems), problems

    def _versions(self) -> list[RuleList]:
        return [version for watched in self._watched.values() for version in watched.versions()]

    def _check_files(self) -> list[str]:
        try:
            listed = find_lists(*self._locate())
        except OrbwebError as error:
            return [str(error)]
        for key in listed:
            self._watched.setdefault(key, _WatchedList(*key))
        errors = []
        for key, watched in self._watched.items():
            try:
                watched.check(listed=key in listed)
            except OrbwebError as error:
                errors.append(str(error))
        return errors
