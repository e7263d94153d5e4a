"""What the index says of the collection, of one page, and of its words."""

import os
from collections import Counter

import numpy as np

from frontend.search.best_hits import documents_of
from frontend.search.bitmaps import contains, flags_of
from frontend.search.explaining import explain
from frontend.search.page_hits import titles_of
from frontend.search.query import NOTHING, required_parts, spelled
from frontend.search.ranking import Ranking, shown_scores
from frontend.search.results import Facets, Overview, PageFacts, PageSummary, Standing
from frontend.search.scope import View
from index_builder.arrays import Array
from index_builder.collection.journal import RECORDS
from index_builder.errors import OrbwebError
from index_builder.format.catalog import Labels, record_checksum
from index_builder.records import Page, decode_page
from index_builder.text.analysis import analyze
from index_builder.text.chunks import chunks_of
from index_builder.text.folding import fold

_TOP = 10


def overview(view: View) -> Overview:
    index, flags = view.index, view.pages.flags
    allowed = np.flatnonzero(flags)
    top = allowed[np.argsort(-index.pageranks[allowed], kind="stable")[:_TOP]].tolist()
    depths, counts = np.unique(index.depths[flags], return_counts=True)
    return Overview(
        pages=len(allowed),
        images=int(np.count_nonzero(np.bincount(index.use_images[view.images.flags]))),
        keywords=index.summary.keywords,
        index_bytes=index.size,
        built_at=index.summary.built_at,
        sites=_counted(view, index.hosts, flags),
        filetypes=_counted(view, index.filetypes, flags),
        depths=dict(zip(depths.tolist(), counts.tolist(), strict=True)),
        top_pages=[_summary(view, page) for page in top],
    )


def facets(view: View, hits: Array, of_images: bool) -> Facets:
    index = view.index
    if not of_images:
        flags = flags_of(hits, index.pages.size)
        return Facets(_counted(view, index.hosts, flags), _counted(view, index.filetypes, flags))
    uses = np.flatnonzero(flags_of(hits, index.images.size))
    images, hosts = index.use_images[uses].astype(np.int64), index.hosts.numbers[index.use_pages[uses]]
    pairs = np.sort(images << 32 | hosts)
    image_hosts = Labels(index.hosts.names, pairs & 0xFFFFFFFF)
    is_hit = np.bincount(images, minlength=len(index.image_filetypes.numbers)) > 0
    return Facets(
        _counted(view, image_hosts, np.diff(pairs, prepend=-1) != 0),
        _counted(view, index.image_filetypes, is_hit),
    )


def _counted(view: View, labels: Labels, flags: Array) -> dict[str, int]:
    counts = np.bincount(labels.numbers.compress(flags))
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    named = ((labels.names[number], int(counts[number])) for number in order)
    return {name: count for name, count in named if name and not view.blacklists.words.spans(name)}


def _summary(view: View, page: int) -> PageSummary:
    url = view.index.addresses.urls[page]
    return PageSummary(
        url, view.display_url(url), titles_of(view.pages, [page])[0], view.index.pageranks.item(page)
    )


def stored_page(view: View, page: int) -> Page | None:
    generation, (offset, size, checksum) = view.generation, view.index.records[page].tolist()
    line = b"" if generation.records is None else os.pread(generation.records, size, offset)
    if record_checksum(line) != checksum:
        raise OrbwebError(f"This page's stored copy in {RECORDS} is missing or damaged. Run `orbweb verify`.")
    record = decode_page(line)
    if filtered := view.blacklists.filter_page(record):
        filtered.links = [link for link in filtered.links if not view.blacklists.urls.match(link.url)]
    return filtered


def facts(view: View, page: int) -> PageFacts:
    index, record = view.index, stored_page(view, page)
    copies = np.flatnonzero((index.address_pages == page) & view.is_address_allowed)[1:].tolist()
    lines = record.text.split("\n") if record else []
    for first, end in record.boilerplate if record else ():
        lines[first:end] = [""] * len(lines[first:end])
    chunks = chunks_of("\n".join([record.title if record else "", *lines]))
    words = Counter(word for chunk in chunks for word in analyze(chunk)[0] if word.isalpha())
    top = [(word, count) for word, count in words.most_common() if fold(word) not in view.blacklists.noise]
    summary = _summary(view, page)
    return PageFacts(
        summary.url,
        summary.display_url,
        summary.title,
        summary.pagerank,
        index.addresses.urls.take(copies),
        top[:_TOP],
    )


def standing(ranking: Ranking, page: int | None) -> Standing:
    if page is not None and contains(ranking.hits, page):
        keys = ranking.best(ranking.total)
        place = int(np.flatnonzero(documents_of(keys) == page)[0])
        key = keys[place : place + 1]
        return Standing(place + 1, ranking.total, [], shown_scores(key)[0], explain(ranking, key)[0])
    matcher = ranking.scope.matcher(ranking.meanings.deadline)
    parts = () if page is None or ranking.node == NOTHING else required_parts(ranking.node)
    unmet = [
        spelled(part)
        for part in parts
        if not contains(matcher.matches(part, ranking.scope.allowed), page or 0)
    ]
    return Standing(None, ranking.total, sorted(unmet), 0.0, {})
