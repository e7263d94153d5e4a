"""Which URLs belong to a crawl. The scope only ever grows: by a seed's own redirect."""

from index_builder.collection.sites import seed_folder
from index_builder.urls import folder_of, hostname_of, path_of, site_of
from scrapy_project.extraction import is_document
from scrapy_project.options import Plan

_REMEMBERED = 10_000


class Scope:
    def __init__(self, plan: Plan) -> None:
        self._reach = plan.scope
        self._folders: dict[str, tuple[str, ...]] = {}
        self._domains: set[str] = set()
        self.outside: set[str] = set()  # the latest links that were left out, since pages repeat them
        for seed in plan.seeds:
            self._add(seed, folder_of(seed))

    def __contains__(self, url: str) -> bool:
        if self._reach == "site":
            folders = self._folders.get(site_of(url))
            return folders is not None and (f"{path_of(url)}/".startswith(folders) or is_document(url))
        if self._reach == "domain":
            labels = hostname_of(url).split(".")
            return any(".".join(labels[start:]) in self._domains for start in range(len(labels)))
        return True

    def remember_outside(self, url: str) -> None:
        if len(self.outside) >= _REMEMBERED:
            self.outside.clear()
        self.outside.add(url)

    def follow_seed(self, seed: str, final_url: str) -> None:
        self._add(final_url, seed_folder(seed, final_url))

    def _add(self, url: str, folder: str) -> None:
        self.outside.clear()
        site = site_of(url)
        self._folders[site] = (*self._folders.get(site, ()), folder)
        self._domains.add(hostname_of(url).removeprefix("www."))
