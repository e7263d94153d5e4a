"""Gathers the matching uses of images into one result for each image."""

import numpy as np

from frontend.search.best_hits import documents_of
from frontend.search.page_hits import titles_of
from frontend.search.ranking import Ranking, shown_scores
from frontend.search.rescoring import RESCORED
from frontend.search.results import ImageHit
from frontend.search.scope import View
from index_builder.arrays import Array

_PAGES_LISTED = 1000


class ImageRanking:
    """An image ranks as its best use does."""

    def __init__(self, view: View, ranking: Ranking) -> None:
        self._view, self._ranking = view, ranking
        self._uses = ranking.first_keys(ranking.total)
        self._images = view.index.use_images[documents_of(self._uses)]
        best = np.full(len(view.index.image_addresses.urls), -1, np.int64)
        np.maximum.at(best, self._images, self._uses)
        self._best_uses = best[best >= 0]
        self.total = len(self._best_uses)

    def best(self, count: int) -> Array:
        others = max(self.total - max(count, RESCORED), 0)
        leaders = np.partition(self._best_uses, others)[others:] if others else self._best_uses.copy()
        return self._ranking.rescored(leaders)

    def hits(self, keys: Array) -> list[ImageHit]:
        view, index = self._view, self._view.index
        uses = documents_of(keys)
        images, best_pages = index.use_images[uses], index.use_pages[uses].tolist()
        is_shown = np.isin(self._images, images)
        shown_uses, shown_images = self._uses[is_shown], self._images[is_shown]
        hits = []
        for image, image_url, alt, title, score in zip(
            images,
            index.image_addresses.urls.take(images),
            titles_of(view.images, uses.tolist()),
            titles_of(view.pages, best_pages),
            shown_scores(keys),
            strict=True,
        ):
            pages = index.use_pages[documents_of(np.sort(shown_uses[shown_images == image])[::-1])]
            self._ranking.meanings.deadline.check()
            listed = list(dict.fromkeys(pages[: 2 * _PAGES_LISTED].tolist()))[:_PAGES_LISTED]
            urls = index.addresses.urls.take(listed)
            count = 1 + int(np.count_nonzero(np.diff(np.sort(pages))))
            hits.append(
                ImageHit(urls[0], score, image_url, alt, title, view.display_url(urls[0]), urls, count)
            )
        return hits
