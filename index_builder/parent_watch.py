"""Ends a process as soon as the one that it works for is gone."""

import os
from contextlib import suppress
from threading import Thread


def end_when_closed(descriptor: int) -> None:
    """The other side must have nothing more to send."""

    def watch() -> None:
        with suppress(ConnectionError):
            os.read(descriptor, 1)
        os._exit(1)

    Thread(target=watch, daemon=True).start()
