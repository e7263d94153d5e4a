import numpy as np
import pytest

from index_builder.collection import Collection
from index_builder.meaning.reader import PASSAGE_WEIGHT, TOPIC_WEIGHT, VectorIndex
from index_builder.meaning.vector_file import Table, store_model, unit_vectors, write_vectors


def test_the_two_passes_agree_with_scoring_every_passage(publish, model):
    rng = np.random.default_rng(1)
    sizes = rng.integers(1, 30, 300).tolist()
    pages = np.repeat(np.arange(len(sizes)), sizes)
    topics = rng.normal(size=(len(pages), 12)) + rng.normal(size=(len(sizes), 12))[pages]
    vectors = (topics @ rng.normal(size=(12, 100)) * 5).clip(-127, 127).astype(np.int8)
    rows = np.arange(len(pages))
    generation = Collection(publish([{"url": "http://a.test/", "text": "a"}])).current()
    store_model(generation, model, [])
    table = Table(model.card, "", 100, 0.0, [*range(len(sizes))], sizes)
    write_vectors(generation, table, rows, np.c_[rows, rows + 1], vectors, rows)
    index, units = VectorIndex.open(generation), unit_vectors(vectors)
    centre = units.mean(axis=0)

    for query in units[rng.choice(rows, 10)]:
        allowed, expected = rng.random(len(sizes)) < 0.7, {}
        for page in np.flatnonzero(allowed):
            topic, centred = (units[pages == page] - centre).mean(axis=0), query - centre
            cosine = topic @ centred / np.linalg.norm(topic) / np.linalg.norm(centred)
            expected[page] = PASSAGE_WEIGHT * max(units[pages == page] @ query) + TOPIC_WEIGHT * cosine
        ranking = sorted(expected, key=expected.get, reverse=True)
        nearest = index.nearest(query, 60, allowed, np.arange(len(sizes)) == ranking[-1])
        order = np.argsort(-nearest.similarity)
        best = [expected[page] for page in ranking[:5]]  # near ties may swap
        assert [expected[page] for page in nearest.pages[order[:5]]] == pytest.approx(best, abs=0.005)
        assert nearest.pages[order[-1]] == ranking[-1]
        assert nearest.similarity == pytest.approx([expected[page] for page in nearest.pages], abs=0.02)
        assert nearest.places[order[0], 0] == np.argmax(np.where(pages == ranking[0], units @ query, -1))
    assert len(index.nearest(query, 60, *np.zeros((2, len(sizes)), bool)).pages) == 0
