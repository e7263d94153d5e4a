"""Keeps what has been worked out about recent words."""

from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """It is emptied when the sizes of its values pass a limit, so reading costs no more than in any dict."""

    def __init__(self, limit: int) -> None:
        self._limit, self._size = limit, 0

    def keep(self, key: Key, value: Value, size: int) -> Value:
        if self._size + size > self._limit:
            self.clear()
            self._size = 0
        self[key] = value
        self._size += size
        return value
