"""Errors meant for users. Each message is a sentence or two with the cause and the remedy."""


class OrbwebError(Exception):
    """The work failed."""

    exit_status = 1


class UsageError(OrbwebError):
    """An option, a setting or a query is wrong, or past a limit."""

    exit_status = 2


class BusyError(OrbwebError):
    """Another command is writing to the collection."""


class NoIndexError(OrbwebError):
    """Nothing has been published in this folder yet."""


class DamagedIndexError(OrbwebError):
    """An index file is missing, cut or altered."""


class OutdatedIndexError(OrbwebError):
    """The index has an older format, and must be rebuilt from its records."""
