"""Time limits, and engines that are reloaded from outside."""

import threading
import time

import pytest

from frontend import SearchEngine
from frontend.search.deadline import Deadline, TimeLimitError
from index_builder.errors import DamagedIndexError
from tests.frontend.search.test_engine import pages, until

CALLS = {
    "search": ["cat"],
    "lookup": ["cat"],
    "suggest": ["ca"],
    "facets": ["cat"],
    "highlights": ["cat", "a cat"],
    "standing": ["http://a.test/0", "cat"],
}


@pytest.mark.parametrize("method", CALLS)
def test_every_kind_of_query_obeys_its_deadline(publish, method):
    call = getattr(SearchEngine.open(publish(pages("cat"))), method)
    with pytest.raises(TimeLimitError, match="took too long"):
        call(*CALLS[method], deadline=Deadline(0))
    assert call(*CALLS[method], deadline=Deadline(600))


@pytest.mark.parametrize("is_cancelled", [False, True])
def test_one_long_scan_stops_by_itself_and_nothing_partial_is_kept(publish, is_cancelled):
    engine = SearchEngine.open(publish(pages(("b " * 999 + "c ") * 2000)))
    engine.warm_up()
    deadline = Deadline(600 if is_cancelled else 0.02)
    if is_cancelled:
        threading.Timer(0.02, deadline.cancel).start()
    started = time.thread_time()
    with pytest.raises(TimeLimitError):
        engine.search('"' + "b " * 1000 + '"', deadline=deadline)  # a thousand million steps
    assert time.thread_time() - started < 1
    with pytest.raises(TimeLimitError):
        engine.search('"c b"', deadline=deadline)
    assert engine.search('"c b"').total == 1


def test_without_follow_only_reload_moves_on(publish):
    engine = SearchEngine.open(publish(pages("cat")), follow=False)
    publish(pages("cat", "cats"))
    time.sleep(0.4)
    assert engine.search("cat").total == 1
    engine.reload()
    assert engine.search("cat").total == 2


def test_without_follow_an_overwritten_index_stops_queries_until_a_sound_one_comes(publish):
    engine = SearchEngine.open(publish(pages("cat")), follow=False)
    for path in (engine.generation / "index").iterdir():
        with path.open("r+b") as file:
            file.write(bytes(64))
    time.sleep(0.3)
    for call in (engine.reload, lambda: engine.search("cat")):
        with pytest.raises(DamagedIndexError):
            call()
    publish(pages("cat", "cats"))
    until(lambda: engine.reload() or engine.search("cat").total == 2)
