"""Changes to files that a crash or a power cut leaves either done or not done."""

import errno
import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path

# The file is another user's, its folder is read-only, or it is mounted alone. It can still be written in place.
_CANNOT_REPLACE = (errno.EPERM, errno.EACCES, errno.EROFS, errno.EBUSY)


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def rename(source: Path, target: Path) -> None:
    source.replace(target)
    sync(target.parent)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Waits until no other thread or process is in this block for the same folder."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def write(path: Path, data: bytes, *, keep_permissions: bool = False) -> None:
    temporary = path.with_name(f".{path.name}.new")
    try:
        temporary.unlink(missing_ok=True)  # a killed writer's, which may belong to another user
        with temporary.open("xb") as file:
            if keep_permissions:
                os.chown(temporary, path.stat().st_uid, path.stat().st_gid)
                shutil.copystat(path, temporary)
            file.write(data)
        sync(temporary)
        rename(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def append(path: Path, data: bytes) -> None:
    """Adds all of the data or none of it, and keeps the file's owner and mode."""
    replace(path, path.read_bytes() + data)


def replace(path: Path, data: bytes) -> None:
    """Gives a file new content or leaves the old, and keeps its owner and mode."""
    with path.open("r+b", buffering=0) as file:  # this refuses a read-only file
        old = file.read()
        try:
            write(path, data, keep_permissions=True)
        except OSError as error:
            if error.errno not in _CANNOT_REPLACE:
                raise
            same = len(old) if data.startswith(old) else 0
            try:
                _overwrite(file, same, data[same:])
            except OSError:
                _overwrite(file, same, old[same:])
                raise


def _overwrite(file: FileIO, start: int, data: bytes) -> None:
    file.seek(start)
    while data:
        data = data[file.write(data) :]
    file.truncate()
    os.fsync(file.fileno())
