"""Lists a collection's sites, and takes one out."""

from collections import Counter
from pathlib import Path
from typing import Any

import msgspec

from index_builder.collection import Collection, durable
from index_builder.collection.journal import JOURNAL, RECORDS, Outcome, read_visits
from index_builder.collection.manifest import OPTIONS, is_private, read_options
from index_builder.collection.sites import Attempt, SiteLookup, find_seeds, name_of_site, read_attempts
from index_builder.collection.sources import Sources
from index_builder.collection.splicing import copy_except, links_into
from index_builder.errors import UsageError
from index_builder.publishing import build_and_publish


class Site(msgspec.Struct):
    seed: str
    pages: int
    last_fetch: float | None  # of its published pages, in seconds since the epoch
    last_try: float | None  # later than that if the last crawl failed or was held back
    state: str  # "ok", "held back", "failed" or "unfinished"
    problem: str


class Removed(msgspec.Struct):
    seeds: list[str]
    pages: int
    still_covered: list[str]  # those of the seeds that lie within a site that stays
    ended_crawl: bool  # an unfinished crawl was deleted, since it would have brought them back


def sites(collection: Collection) -> list[Site]:
    """One for each seed, with those of an unfinished first crawl or addition."""
    generation = collection.current() if collection.exists() else None
    published = read_options(generation) if generation else None
    unfinished = read_options(draft) if (draft := collection.unfinished()) else None
    if generation and not (published and unfinished and unfinished.continues(published)):
        unfinished = None
    seeds = published.seeds if published else []
    pages, fetched = _count(generation, seeds, collection) if generation else (Counter(), {})
    crawling, attempts = unfinished.crawled_seeds if unfinished else [], read_attempts(collection.output)
    found = []
    for seed in dict.fromkeys(seeds + crawling):
        name = name_of_site(seed)
        last = attempts.get(seed) or Attempt(0)
        last_try = max(last.time, fetched.get(name, 0)) or None
        state = "unfinished" if seed in crawling else last.state
        found.append(Site(seed, pages[name], fetched.get(name), last_try, state, last.problem))
    return found


def _count(
    generation: Path, seeds: list[str], collection: Collection
) -> tuple[Counter[str | None], dict[str | None, int]]:
    """Each site's pages, and when they were fetched."""
    lookup, blocked = SiteLookup(seeds, read_visits(generation)), collection.load_blacklists().urls
    pages, fetched = Counter[str | None](), dict[str | None, int]()
    for visit in read_visits(generation):
        if visit.outcome is Outcome.STORED:
            site = lookup.owner(visit.page_url)
            pages[site] += not blocked.match(visit.page_url)
            if not visit.on_request or site not in fetched:
                fetched[site] = max(fetched.get(site, 0), visit.time)
    return pages, fetched


def remove_sites(collection: Collection, typed: list[str]) -> Removed:
    """Publishes the collection without these seeds and their pages. A rollback undoes it."""
    collection.current()  # raises if there is nothing, before the lock would create the folder
    with collection.lock(), collection.workspace() as folder, collection.workspace() as scratch:
        generation = collection.current()
        if not (options := read_options(generation)):
            raise UsageError("This collection has no saved crawl, so it has no sites. Try `orbweb block`.")
        removed = find_seeds(typed, options.seeds)
        if not (kept := [seed for seed in options.seeds if seed not in removed]):
            raise UsageError("That would leave no site. Add another first, or crawl another in its place.")
        lookup = SiteLookup(options.seeds, read_visits(generation))
        names = set(map(name_of_site, removed)) - set(map(name_of_site, kept))
        parents = lookup.reassign(links_into(generation, lookup, names))
        with (folder / JOURNAL).open("wb") as journal, (scratch / RECORDS).open("wb") as records:
            _, pages = copy_except(
                generation,
                journal,
                records,
                drops_turn=lambda visit: lookup.owner_of_turn(visit) in names,
                drops_page=lambda url: lookup.owner(url) in names,
                parents=parents,
            )
        saved = _without(msgspec.json.decode((generation / OPTIONS).read_bytes()), {*removed, *names})
        durable.write(folder / OPTIONS, msgspec.json.encode(saved))
        from index_builder.build import build_index

        sources = Sources([scratch / RECORDS], private=is_private(generation))
        build_and_publish(collection, folder, sources, collection.load_blacklists(), build_index)
        unfinished = read_options(draft) if (draft := collection.unfinished()) else None
        if ends_crawl := bool(unfinished and unfinished.continues(options)):
            collection.discard_draft()
    return Removed(removed, pages, list(filter(SiteLookup(kept).holder, removed)), ends_crawl)


def _without(saved: dict[str, Any], keys: set[str]) -> dict[str, Any]:
    """The crawler's options, less all that they hold for some seeds and sites."""
    for holder, name in ((saved["plan"], "seeds"), (saved, "guessed")):
        holder[name] = [seed for seed in holder.get(name, []) if seed not in keys]
    for holder, name in ((saved["plan"], "folders"), (saved, "baselines")):
        holder[name] = {key: value for key, value in holder.get(name, {}).items() if key not in keys}
    return saved
