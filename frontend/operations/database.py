"""The SQLite files in a collection's `admin/` folder, which the server's processes share."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from index_builder.collection import Collection
from index_builder.errors import OrbwebError

WAIT_SECONDS = 20  # for another process's transaction


def admin_folder(collection: Collection) -> Path:
    return collection.output.absolute() / "admin"


@contextmanager
def transaction(collection: Collection, name: str, schema: str) -> Iterator[sqlite3.Connection]:
    """No other runs in the same file meanwhile. The file is made if need be."""
    path = admin_folder(collection) / f"{name}.sqlite"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, WAIT_SECONDS, isolation_level=None)) as database, database:
            # Without `secure_delete`, the text of a deleted row would stay in the file.
            database.executescript(f"PRAGMA secure_delete = ON; BEGIN IMMEDIATE; {schema}")
            yield database
    except (sqlite3.Error, OSError) as error:
        is_damaged = type(error) is sqlite3.DatabaseError
        remedy = " Restore it from a backup, or delete it to start afresh." * is_damaged
        raise OrbwebError(f"Cannot use {path}: {getattr(error, 'strerror', error)}.{remedy}") from error
