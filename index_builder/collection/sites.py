"""A collection's sites: which one a URL belongs to, and how the last crawl of each ended."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec

from index_builder.collection import durable
from index_builder.collection.journal import Outcome, Visit
from index_builder.errors import UsageError
from index_builder.typed_urls import spellings
from index_builder.urls import folder_of, path_of, site_of
from index_builder.wording import listed

_ATTEMPTS = "sites.json"


def name_of_site(seed: str) -> str:
    """Such as `example.edu/physics`. Seeds in one folder are one site."""
    return site_of(seed) + folder_of(seed).rstrip("/")


def seed_folder(seed: str, final_url: str) -> str:
    """The folder that a seed takes in where it redirects to. A redirect never narrows it."""
    folder = folder_of(seed)
    return folder if path_of(final_url).startswith(folder) else folder_of(final_url)


def find_seeds(typed: Iterable[str], seeds: list[str]) -> list[str]:
    """The seeds that were meant. A site's folder stands for all its seeds."""
    found = []
    for word in typed:
        urls = spellings(word)
        matches = [url for url in urls if url in seeds][:1]
        names = {name_of_site(url) for url in urls if url.endswith("/")}
        if not (matches := matches or [seed for seed in seeds if name_of_site(seed) in names]):
            raise UsageError(f"{word!r} is not one of the collection's sites. They are {listed(seeds, 10)}.")
        found += matches
    return list(dict.fromkeys(found))


class SiteLookup:
    """A URL belongs to the innermost seed folder that holds it, or else to the site whose links led to it."""

    def __init__(self, seeds: list[str], visits: Iterable[Visit] = ()) -> None:
        self.redirects: dict[str, str] = {}  # seed: where it ends
        self._folders: defaultdict[str, dict[str, str]] = defaultdict(dict)  # host: folder: site
        self._parents: dict[str, str] = {}  # only of the URLs that no folder holds
        self._inherited: dict[str, str | None] = {}
        for seed in seeds:
            self._folders[site_of(seed)][folder_of(seed)] = name_of_site(seed)
        known = set(seeds)
        for visit in visits:
            if visit.final_url and visit.url in known:
                self.redirects[visit.url] = visit.final_url
                folder = seed_folder(visit.url, visit.final_url)
                self._folders[site_of(visit.final_url)].setdefault(folder, name_of_site(visit.url))
            for url, parent in ((visit.url, visit.parent), (visit.final_url, visit.url)):
                if url and not self.holder(url):
                    self._parents.setdefault(url, parent)

    def holder(self, url: str) -> str | None:
        """The site whose folder holds the URL."""
        folders, path = self._folders.get(site_of(url), {}), path_of(url) + "/"
        return folders.get(max(filter(path.startswith, folders), key=len, default=""))

    def owner(self, url: str) -> str | None:
        chain: dict[str, None] = {}
        site = None
        while url and url not in chain and not (site := self._inherited.get(url) or self.holder(url)):
            chain[url] = None
            url = self._parents.get(url, "")
        self._inherited |= dict.fromkeys(chain.keys() & self._parents.keys(), site)
        return site

    def reassign(self, parents: dict[str, str]) -> dict[str, str]:
        """Gives these URLs other linking pages, unless a folder holds them. Returns those that it gave."""
        loose = {url: parent for url, parent in parents.items() if url in self._parents}
        self._parents |= loose
        self._inherited.clear()
        return loose

    def owner_of_turn(self, visit: Visit) -> str | None:
        """A redirect that led to a stored page goes with that page."""
        return self.owner(visit.page_url if visit.outcome is Outcome.STORED else visit.url)


class Attempt(msgspec.Struct):
    """How the last crawl of a site ended. One that publishes nothing leaves no other record."""

    time: float
    state: Literal["ok", "held back", "failed"] = "ok"
    problem: str = ""


def read_attempts(output: Path) -> dict[str, Attempt]:
    """By seed. The file only informs, so a damaged one counts as empty."""
    try:
        return msgspec.json.decode((output / _ATTEMPTS).read_bytes(), type=dict[str, Attempt])
    except (OSError, ValueError):
        return {}


def note_attempts(output: Path, attempts: dict[str, Attempt], seeds: list[str]) -> None:
    """Also forgets the seeds that the collection no longer has. The caller holds its lock."""
    attempts = read_attempts(output) | attempts
    durable.write(
        output / _ATTEMPTS, msgspec.json.encode({seed: attempts[seed] for seed in seeds if seed in attempts})
    )
