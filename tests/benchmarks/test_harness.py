import sys
from xml.etree import ElementTree

import pytest

from benchmarks.harness.chart import Ratio, draw_chart
from benchmarks.harness.corpus import Corpus, render
from benchmarks.harness.measure import run_command
from benchmarks.harness.queries import Queries
from benchmarks.peers import tantivy_index
from frontend import SearchEngine
from index_builder.records import Page, encode_page
from scrapy_project.extraction import extract

PROSE = " ".join(
    f"the {animal} can {verb} in a {place} when food & water <are> near."
    for animal in ("otter", "heron", "badger", "newt", "wren")
    for verb in ("swim", "hunt", "sleep", "hide")
    for place in ("river", "meadow", "burrow")
)


def test_generated_pages_are_all_linked_and_read_back_as_their_records():
    pages = list(Corpus(PROSE, 200))
    assert [extract(page.url, render(page), "text/html").page for page in pages] == pages
    reached = {pages[0].url}
    for page in pages:
        assert page.url in reached
        reached.update(link.url for link in page.links)
    assert len(reached) == 200


def test_orbweb_and_tantivy_read_the_drawn_queries_alike(publish, tmp_path):
    # Only each page's longest paragraph is kept, since Orbweb leaves menus out and Tantivy does not.
    pages = [Page(url=page.url, text=max(page.text.split("\n"), key=len)) for page in Corpus(PROSE, 200)]
    records = tmp_path / "records.jsonl"
    records.write_bytes(b"".join(encode_page(page) + b"\n" for page in pages))
    tantivy_index.build(records, tmp_path / "tantivy")
    engine, peer = SearchEngine.open(publish(pages)), tantivy_index.Tantivy(tmp_path / "tantivy")
    queries = Queries(records)
    drawn = [draw() for draw in (queries.all_of, queries.any_of, queries.but_not) * 10]
    assert [engine.search(query).total for query in drawn] == [peer.count_and_rank(query) for query in drawn]


def test_a_command_is_measured_with_its_children():
    child = "import time; held = b'x' * 100_000_000; time.sleep(1)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}]); print('done')"
    usage = run_command([sys.executable, "-c", parent])
    assert usage.memory > 100_000_000
    assert usage.output == "done\n"


def test_a_failed_command_gives_no_figure():
    with pytest.raises(RuntimeError, match="exited with 1:\nbroken"):
        run_command([sys.executable, "-c", "raise SystemExit('broken')"])


def test_the_chart_shows_a_loss_as_a_loss():
    chart = ElementTree.fromstring(draw_chart([Ratio("A & B", "peer", 4), Ratio("C", "peer", 0.5)]))
    _, ahead, behind = (bar.attrib for bar in chart.iterfind("{*}rect"))
    assert (ahead["class"], behind["class"]) == ("ahead", "behind")
    assert float(behind["x"]) + float(behind["width"]) == pytest.approx(float(ahead["x"]), abs=0.2)
    assert float(ahead["width"]) == pytest.approx(2 * float(behind["width"]), abs=0.2)
