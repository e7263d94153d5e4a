"""Presents ranked images: one hit for each, with the pages on which it matched."""

import numpy as np

from frontend.search.deadline import Deadline
from frontend.search.ranking.ranker import shown_scores
from frontend.search.ranking.top_k import documents_of
from frontend.search.reader import IndexReader
from frontend.search.results import ImageHit
from frontend.search.snippets.page_hits import titles_of
from index_builder.arrays import Array

_PAGES_LISTED = 1000


def image_hits(reader: IndexReader, score_docs: Array, all_uses: Array, deadline: Deadline) -> list[ImageHit]:
    """`score_docs` has the best use of each image to show, and `all_uses` every use that matched."""
    index, uses = reader.index, documents_of(score_docs)
    images, all_images = index.use_images[uses], index.use_images[documents_of(all_uses)]
    deadline.check()
    is_shown = np.isin(all_images, images, kind="table")
    shown_uses, shown_images = all_uses[is_shown], all_images[is_shown]
    hits = []
    for image, image_url, alt, title, score in zip(
        images,
        index.image_addresses.urls.take(images),
        titles_of(reader.images, uses.tolist()),
        titles_of(reader.pages, index.use_pages[uses].tolist()),
        shown_scores(score_docs),
        strict=True,
    ):
        deadline.check()
        pages = index.use_pages[documents_of(np.sort(shown_uses[shown_images == image])[::-1])]
        urls = reader.urls_of(list(dict.fromkeys(pages[: 2 * _PAGES_LISTED].tolist()))[:_PAGES_LISTED])
        count = 1 + int(np.count_nonzero(np.diff(np.sort(pages))))
        hits.append(ImageHit(urls[0], score, image_url, alt, title, reader.display_url(urls[0]), urls, count))
    return hits
