"""Whether this machine can render pages, and what to install if it cannot."""

import os
import shutil
from functools import cache
from importlib.util import find_spec

_PROGRAMS = (
    *("chromium-headless-shell", "chrome-headless-shell"),  # with no windows, a page takes half the CPU
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)


@cache
def find_chromium() -> str | None:
    names = [name] if (name := os.environ.get("ORBWEB_CHROMIUM")) else _PROGRAMS
    return next(filter(None, map(shutil.which, names)), None)


def missing_parts() -> str:
    """What to install, or nothing."""
    steps = [
        *["run `pip install 'orbweb[browser]'`"] * (find_spec("playwright") is None),
        *["install Chromium (`apt install chromium`), or name it in ORBWEB_CHROMIUM"]
        * (find_chromium() is None),
    ]
    return " and ".join(steps)
