"""What the index says of the collection, of a query's hits, and of one page."""

from collections import Counter

import numpy as np
from msgspec.structs import asdict

from frontend.search.matching.bitmaps import contains, flags_of
from frontend.search.matching.matcher import Matcher
from frontend.search.query.tree import NOTHING, Query, required_parts, sought, spelled
from frontend.search.ranking.ranked_hits import RankedHits
from frontend.search.ranking.ranker import shown_scores
from frontend.search.ranking.top_k import documents_of
from frontend.search.reader import IndexReader
from frontend.search.results import Facets, IndexedPage, Overview, PageFacts, Standing
from frontend.search.snippets.page_hits import titles_of
from index_builder.arrays import Array
from index_builder.format.catalog import Labels
from index_builder.format.index import Index
from index_builder.records import Page
from index_builder.text.analysis import analyze
from index_builder.text.chunks import each_chunk
from index_builder.text.folding import fold

_TOP = 10


def overview(reader: IndexReader) -> Overview:
    index, flags = reader.index, reader.pages.is_live
    allowed = np.flatnonzero(flags)
    top = allowed[np.argsort(-index.pageranks[allowed], kind="stable")[:_TOP]].tolist()
    depths, counts = np.unique(index.numbers["depths"][flags], return_counts=True)
    return Overview(
        pages=len(allowed),
        images=int(np.count_nonzero(np.bincount(index.use_images[reader.images.is_live]))),
        keywords=index.summary.keywords,
        index_bytes=index.size,
        built_at=index.summary.built_at,
        sites=_counted(reader, index.labels["hosts"], flags),
        filetypes=_counted(reader, index.labels["filetypes"], flags),
        depths=dict(zip(depths.tolist(), counts.tolist(), strict=True)),
        top_pages=[_summary(reader, page) for page in top],
    )


def facets(reader: IndexReader, matches: Array, of_images: bool) -> Facets:
    index = reader.index
    if not of_images:
        flags = flags_of(matches, index.pages.size)
        both = index.labels["hosts"], index.labels["filetypes"]
        return Facets(*(_counted(reader, labels, _once_a_group(index, labels, flags)) for labels in both))
    uses = np.flatnonzero(flags_of(matches, index.images.size))
    images, hosts = (
        index.use_images[uses].astype(np.int64),
        index.labels["hosts"].numbers[index.use_pages[uses]],
    )
    pairs = np.sort(images << 32 | hosts)
    image_hosts = Labels(index.labels["hosts"].names, pairs & 0xFFFFFFFF)
    is_hit = np.bincount(images, minlength=len(index.image_filetypes.numbers)) > 0
    return Facets(
        _counted(reader, image_hosts, np.diff(pairs, prepend=-1) != 0),
        _counted(reader, index.image_filetypes, is_hit),
    )


def _once_a_group(index: Index, labels: Labels, flags: Array) -> Array:
    """A group is one result, so it counts once under each label."""
    groups = index.groups.numbers
    pages = np.flatnonzero(flags & (groups > 0))
    _, firsts = np.unique(groups[pages].astype(np.int64) << 32 | labels.numbers[pages], return_index=True)
    once: Array = flags & (groups == 0)
    once[pages[firsts]] = True
    return once


def _counted(reader: IndexReader, labels: Labels, flags: Array) -> dict[str, int]:
    counts = np.bincount(labels.numbers.compress(flags))
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    named = ((labels.names[number], int(counts[number])) for number in order)
    return {name: count for name, count in named if name and not reader.blacklists.words.spans(name)}


def _summary(reader: IndexReader, page: int) -> IndexedPage:
    (url,) = reader.urls_of([page])
    return IndexedPage(
        url, reader.display_url(url), titles_of(reader.pages, [page])[0], reader.index.pageranks.item(page)
    )


def stored_page(reader: IndexReader, page: int) -> Page | None:
    record = reader.index.record(reader.records, page)
    (record.url,) = reader.urls_of([page])
    if filtered := reader.blacklists.filter_page(record):
        filtered.links = [link for link in filtered.links if not reader.blacklists.urls.match(link.url)]
    return filtered


def facts(reader: IndexReader, page: int) -> PageFacts:
    index, record = reader.index, stored_page(reader, page)
    copies = np.flatnonzero((index.address_pages == page) & reader.is_address_allowed).tolist()
    lines = record.text.split("\n") if record else []
    for first, end in record.boilerplate if record else ():
        lines[first:end] = [""] * len(lines[first:end])
    chunks = each_chunk("\n".join([record.title if record else "", *lines]))
    words = Counter(word for chunk in chunks for word in analyze(chunk)[0] if word.isalpha())
    top = [(word, count) for word, count in words.most_common() if fold(word) not in reader.blacklists.noise]
    summary = _summary(reader, page)
    urls = [url for url in index.addresses.urls.take(copies) if url != summary.url]
    return PageFacts(**asdict(summary), copies=urls, top_words=top[:_TOP])


def standing(
    reader: IndexReader, matcher: Matcher, ranked: RankedHits, query: Query, page: int | None
) -> Standing:
    """A page has the rank and the score of its group. `ranked` must list every hit."""
    top, keys = ranked.top, reader.collapser.result_keys
    if page is None or query.root == NOTHING:
        return Standing(None, top.total, [], 0.0, {})
    parts = required_parts(query.root)
    is_match = contains(matcher.documents(query.root, matcher.reader.live), page)
    unmet = [
        part
        for part in parts
        if not (is_match or contains(matcher.documents(part, matcher.reader.live), page))
    ]
    names = sorted(map(spelled, unmet))
    if not (is_match or (ranked.fusion and contains(ranked.collapsed.matches.documents, page))):
        return Standing(
            None, top.total, names, 0.0, {}, ranked.fusion is not None and all(map(sought, unmet))
        )
    rank = int(np.flatnonzero(keys[documents_of(top.score_docs)] == keys[page])[0])
    (score,) = shown_scores(top.score_docs[rank : rank + 1])
    return Standing(rank + 1, top.total, names, score, ranked.explain(range(rank, rank + 1))[0])
