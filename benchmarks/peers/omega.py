"""Xapian Omega: `omindex` over a folder of pages, and the `omega` program for queries."""

import subprocess
from pathlib import Path

from benchmarks.harness.measure import Usage, run_command
from benchmarks.harness.work import program

_PACKAGE = "Debian's xapian-omega"


def build(site: Path, folder: Path) -> Usage:
    """Index the pages under `site`, and no other files, which would take it longer."""
    (folder / "templates").mkdir(parents=True)
    (folder / "templates" / "urls").write_text("$hitlist{$field{url}\n}")
    (folder / "omega.conf").write_text("database_dir .\ntemplate_dir templates\nlog_dir .\n")
    ignored = [f"--mime-type={ending}:ignore" for ending in ("svg", "gz", "xml", "py", "txt", "json", "zip")]
    return run_command(
        [program("omindex", _PACKAGE), "--db", folder / "default", "--url", "/", *ignored, site]
    )


class Omega:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def rank(self, text: str, *, match_all: bool = True, limit: int = 10) -> list[str]:
        """The best pages for plain words, as paths from the site's root."""
        words = " ".join(word.lstrip("+-") for word in text.lower().replace('"', " ").split())
        operator = "and" if match_all else "or"
        answer = subprocess.run(
            [
                program("omega", _PACKAGE),
                f"P={words}",
                f"DEFAULTOP={operator}",
                f"HITSPERPAGE={limit}",
                "FMT=urls",
            ],
            cwd=self._folder,
            env={"OMEGA_CONFIG_FILE": "omega.conf"},
            capture_output=True,
            text=True,
            check=True,
        )
        return [line[1:] for line in answer.stdout.splitlines() if line.startswith("/")][:limit]
