"""`orbweb init`: writes a project's files, for an installed copy."""

import json
import re
from pathlib import Path

import click

from frontend.cli.options import collection_options
from frontend.cli.terminal import say
from index_builder.collection import Collection, durable
from index_builder.config import SETTINGS_FILE
from index_builder.rules.list_files import KINDS, SHIPPED, find_lists

SETTINGS_TEMPLATE = Path(__file__).with_name("orbweb.toml")
SCRAPY_CFG = "[settings]\ndefault = scrapy_project.settings\n"


@click.command()
@collection_options
def init(**folders: Path | None) -> None:
    """Write orbweb.toml, scrapy.cfg and blacklists/ in this folder. Files that exist are left alone."""
    collection = Collection(**folders)
    folder, ignore = collection.blacklist_paths()
    if collection.exists() and not folders["blacklists"]:
        find_lists(folder, ignore)  # empty lists must not stand in for a folder that is gone
    settings = SETTINGS_TEMPLATE.read_text(encoding="utf-8")
    for key, path in folders.items():
        if path:
            line = re.search(rf"^# {key} = \S+", settings, re.MULTILINE)
            assert line
            settings = settings.replace(line[0], f"{key} = {json.dumps(str(path), ensure_ascii=False)}")
    _write(SETTINGS_FILE, settings)
    _write(Path("scrapy.cfg"), SCRAPY_CFG)
    folder = folder or Path("blacklists")
    for kind in KINDS:
        path = ignore if ignore and kind == "ignore" else folder / f"{kind}.txt"
        _write(path, (SHIPPED / f"{kind}.txt").read_text(encoding="utf-8"))
    for name in ("urls.d", "words.d", "noindex.d"):
        (folder / name).mkdir(exist_ok=True)
    collection.adopt_blacklists(folder)
    say("Next: `orbweb crawl URL`, then `orbweb serve`.")


def _write(path: Path, text: str) -> None:
    if path.exists():
        say(f"Kept {path}")
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        durable.write(path, text.encode())
        say(f"Wrote {path}")
