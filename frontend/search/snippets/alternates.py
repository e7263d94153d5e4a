"""Presents the other addresses of a hit: its copies, versions and translations."""

from frontend.search.reader import IndexReader
from frontend.search.results import OtherAddress
from index_builder.editions import split_version

MOST_ALTERNATES = 50


def alternates_of(reader: IndexReader, page: int, shown: int) -> list[OtherAddress]:
    index, addresses = reader.index, [shown, *reader.collapser.others(page, shown, MOST_ALTERNATES)]
    urls = index.addresses.urls.take(addresses)
    display_urls = reader.display_urls(urls)
    places = [url.partition("://")[2] or url for url in display_urls]
    versions = [split_version(place).version for place in places]
    tags = index.labels["languages"].names_of(index.address_pages.take(addresses))
    languages = [*map(reader.blacklists.words.mask, tags)]
    varying = [column for column in (versions, languages) if len(set(column)) > 1]
    labels = [", ".join(filter(None, (column[row] for column in varying))) for row in range(len(urls))]
    labels = [
        label if label and labels.count(label) == 1 else _apart_from(places[0], place)
        for label, place in zip(labels, places, strict=True)
    ]
    return [*map(OtherAddress, urls, display_urls, languages, versions, labels)][1:]


def _apart_from(shown: str, place: str) -> str:
    """Without the host and the folders that it shares with the address that is shown."""
    folder = place.rstrip("/").rpartition("/")[0]
    while folder and not shown.startswith(f"{folder}/"):
        folder = folder.rpartition("/")[0]
    return f"…{place[len(folder) :]}" if folder else place
