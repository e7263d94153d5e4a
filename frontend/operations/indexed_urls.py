"""Which of the indexed URLs a new rule blocks."""

from pathlib import Path
from typing import TYPE_CHECKING

from index_builder.collection.journal import aliases
from index_builder.errors import UsageError
from index_builder.rules import Blacklists, UrlRules, url_key
from index_builder.rules.editing import page_entry, rules_of
from index_builder.rules.normal_form import LAST
from index_builder.rules.url_entries import HostEntry, parse_url_entry
from index_builder.typed_urls import spellings

if TYPE_CHECKING:
    from index_builder.format.catalog import Addresses


class IndexedUrls:
    def __init__(self, generation: Path, already_blocked: UrlRules) -> None:
        from frontend.search.generation import OpenGeneration

        self._generation, self._opened = generation, OpenGeneration(generation)
        self._index = self._opened.index
        self._already_blocked = already_blocked

    def pages(self, rules: UrlRules) -> list[str]:
        return self._served(self._index.addresses, _blocked(self._index.addresses, rules))

    def images_and_quoting(self, before: Blacklists, added: Blacklists) -> tuple[list[str], list[str]]:
        """The images that a server would no longer show, and the pages that would lose a quotation."""
        from frontend.search.reader import IndexReader

        index, after = self._index, Blacklists([*before.lists, *added.lists])
        old, new = (IndexReader(index, self._opened.records, lists) for lists in (before, after))
        were_shown, are_shown = (set(index.use_images[it.images.is_live].tolist()) for it in (old, new))
        quoting = [page for page, quoted in new.quoting.items() if quoted != old.quoting.get(page)]
        return index.image_addresses.urls.take(sorted(were_shown - are_shown)), new.urls_of(quoting)

    def attachments(self, rules: UrlRules) -> list[str]:
        """The pages that only show a picture from one of the blocked pages, and are not blocked themselves."""
        from index_builder.format.relations import ATTACHMENT

        (roles, parents, _), blocked = self._index.relations, _blocked(self._index.addresses, rules)
        pages = set(self._index.address_pages[sorted(blocked)].tolist())
        found = {page for page in (roles == ATTACHMENT).nonzero()[0].tolist() if parents[page] - 1 in pages}
        return self._served(self._index.addresses, self._with_copies(found) - blocked)

    def unblocked_copies(self, rules: UrlRules) -> list[str]:
        blocked = _blocked(self._index.addresses, rules)
        return self._served(
            self._index.addresses, self._with_copies(blocked | self._grouped_with(blocked)) - blocked
        )

    def unblocked_below(self, folder: str, rules: UrlRules) -> list[str]:
        return [url for url in self.pages(rules_of("urls", [f"{folder}*"]).urls) if not rules.match(url)]

    def copy_entries(self, entry: str) -> list[str]:
        """If the entry names one page, an entry for each other address of the same content.

        A wider rule gets none: `*?print=*` is meant to leave the originals.
        """
        if "*" in entry or any(isinstance(part, HostEntry) for part in parse_url_entry(entry)):
            return []
        addresses, urls = self._index.addresses, [entry, *spellings(entry)]
        keys = set(map(url_key, urls))
        redirected = (to for url, to in aliases(self._generation).items() if url_key(url) in keys)
        named = {addresses.find(url) for url in (*urls, *redirected)}
        same = self._with_copies({number for number in named if number is not None})
        if not same:
            return []
        same = self._with_copies(same | self._naming_as_canonical(same))
        others = self._served(addresses, same - _blocked(addresses, rules_of("urls", [entry]).urls))
        return [text for text in map(page_entry, others) if self._blocks_only(text, same)]

    def _blocks_only(self, entry: str, numbers: set[int]) -> bool:
        """A rule for `/story` also blocks `/story?id=2`, which may be another page altogether."""
        try:
            rules = rules_of("urls", [entry]).urls
        except UsageError:
            return False
        key = url_key(entry).partition("?")[0].rstrip("/")
        nearby = self._index.addresses.between(key, key + LAST).tolist()
        urls = self._index.addresses.urls
        return "*" not in entry and not any(rules.match(urls[at]) for at in nearby if at not in numbers)

    def _grouped_with(self, numbers: set[int]) -> set[int]:
        """The pages that make one result with some addresses."""
        groups = self._index.groups.numbers
        wanted = set(groups[self._index.address_pages[sorted(numbers)]].tolist()) - {0}
        return {page for page, group in enumerate(groups.tolist()) if group in wanted}

    def _naming_as_canonical(self, numbers: set[int]) -> set[int]:
        """A wiki's redirect, or a print view, shows the same text under an address of its own."""
        urls = set(map(url_key, self._index.addresses.urls.take(sorted(numbers))))
        records = (
            (page, self._index.record(self._opened.records, page)) for page in self._grouped_with(numbers)
        )
        return {page for page, record in records if record.canonical and url_key(record.canonical) in urls}

    def _with_copies(self, numbers: set[int]) -> set[int]:
        pages = self._index.address_pages.tolist()
        wanted = {pages[number] for number in numbers}
        return {number for number, page in enumerate(pages) if page in wanted}

    def _served(self, addresses: "Addresses", numbers: set[int]) -> list[str]:
        return [url for url in addresses.urls.take(sorted(numbers)) if not self._already_blocked.match(url)]


def _blocked(addresses: "Addresses", rules: UrlRules) -> set[int]:
    return set(addresses.order[rules.blocked_keys(addresses.keys.all())].tolist())
