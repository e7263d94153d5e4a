"""wget2, to mirror a site for the indexers that read files."""

from pathlib import Path

from benchmarks.harness.measure import Usage, run_command
from benchmarks.harness.work import program

_NOT_PAGES = r"\.(css|gif|gz|ico|jpg|js|json|png|py|svg|ttf|txt|woff2?|xml|zip)(\?|$)"
_SOME_LINK_WAS_BROKEN = 8


def mirror(url: str, folder: Path) -> Usage:
    """Fetch the pages of one host, and none of their pictures, scripts or styles."""
    options = ["--recursive", "--level=0", "--no-host-directories", "--quiet", f"--reject-regex={_NOT_PAGES}"]
    folder.mkdir()
    command = [program("wget2", "Debian's wget2"), "--no-config", *options, url]
    return run_command(command, folder, statuses=(0, _SOME_LINK_WAS_BROKEN))
