"""Keeps what has been worked out about recent words."""

from typing import Protocol, TypeVar


class Sized(Protocol):
    size: int  # in bytes, roughly


Key = TypeVar("Key")
Value = TypeVar("Value", bound=Sized)


class Memo(dict[Key, Value | None]):
    """Least recently used, in two generations, so that reading costs no more than in any dict.

    When the values pass a size, they become the older generation. One that is read from there moves back.
    """

    def __init__(self, limit: int) -> None:
        self._limit, self._size = limit, 0
        self._older: dict[Key, Value | None] = {}

    def __missing__(self, key: Key) -> Value | None:
        value = self._older.pop(key, None)
        return value and self.keep(key, value)

    def keep(self, key: Key, value: Value) -> Value:
        if self._size + value.size > self._limit:
            self._older, self._size = self.copy(), 0
            self.clear()
        self[key] = value
        self._size += value.size
        return value
