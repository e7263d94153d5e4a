import json
from pathlib import Path

import pytest

from frontend import SearchEngine
from index_builder.collection import Collection
from tests.commands import exported, found, orbweb, write_records
from tests.scrapy_project.crawling import ORBWEB, run

CAT = {"url": "http://a.test/cat", "text": "cat"}
DOG = {"url": "http://a.test/dog", "text": "dog"}


def test_a_rebuild_keeps_the_crawl_and_its_answers(school):
    before = orbweb("export visits"), orbweb("export pages"), orbweb("search cat --explain")
    assert orbweb("index").startswith("Indexed 5 pages, ")
    assert (orbweb("export visits"), orbweb("export pages"), orbweb("search cat --explain")) == before
    assert Collection().current().name == "2"


def test_a_file_replaces_the_collection_until_it_is_rolled_back(school):
    report = orbweb(f"index {write_records(Path('in.jsonl'), CAT, DOG)}")
    assert "generation 2 (2 pages, " in report
    assert "replaces the collection in generation 1 (5 pages, " in report
    assert (found("dog"), exported("visits")) == ([DOG["url"]], [])
    assert "do not hold it" in orbweb(f"why {school}")
    assert "`orbweb rollback 2`" in orbweb("rollback")
    assert found("purrs") == [f"{school}cats"]
    assert "no earlier generation" in orbweb("rollback", status=1)
    assert "no generation 7" in orbweb("rollback 7", status=2)
    orbweb("rollback 2")
    assert orbweb("prune --dry-run").startswith("Would delete generation 1 (5 pages")
    assert orbweb("prune").startswith("Deleted generation 1 (5 pages")
    assert (orbweb("prune"), found("dog")) == ("There is nothing to delete.\n", [DOG["url"]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps(CAT) + '\n{"url": "u", "te', "Line 2 of in.jsonl is not a page record"),
        ('{"url": "u"}', "missing required field `text`"),
        ("\n", "There are no pages in in.jsonl"),
        ('{"url": "http://a.test/banned/1", "text": "a"}', "The blacklists block every page"),
        (None, "Cannot read in.jsonl: No such file"),
    ],
)
def test_bad_input_leaves_the_last_good_index(school, content, message):
    if content:
        Path("in.jsonl").write_text(content)
    assert message in orbweb("index in.jsonl", status=1)
    assert [path.name for path in Path("output/generations").iterdir()] == ["1"]
    assert found("purrs") == [f"{school}cats"]


def test_a_folder_that_cannot_be_written_is_named():
    write_records(Path("in.jsonl"), CAT)
    assert "Cannot write to in.jsonl/output" in orbweb("index in.jsonl --output in.jsonl/output", status=1)


def test_a_users_own_file_in_the_output_folder_is_indexed_and_kept():
    Path("output").mkdir()
    own = write_records(Path("output/pages.jsonl"), CAT).read_bytes()
    orbweb("index")
    assert found("cat") == [CAT["url"]]
    assert [path.read_bytes() for path in Path("output").glob("pages.jsonl.*.kept")] == [own]


def test_records_may_be_added_by_hand_but_a_cut_needs_a_word(school):
    records = Path("output/pages.jsonl")
    with records.open("a") as file:
        file.write(json.dumps({"url": "http://a.test/z", "text": "zebra"}))
    orbweb("index")
    assert found("zebra") == ["http://a.test/z"]
    records.write_text("".join(records.read_text().splitlines(keepends=True)[:2]))
    assert "has been cut" in orbweb("index", status=1)
    assert orbweb("index output/pages.jsonl").startswith("Indexed 2 pages")
    assert len(exported("visits")) == 12


def test_a_full_disk_leaves_the_last_good_index(school):
    orbweb("index")  # so that the kernels are in their cache
    done = run("sh", "-c", 'ulimit -f 4; exec "$@"', "sh", *ORBWEB, "index")
    assert (done.returncode, done.stderr[:48]) == (1, "Error: Cannot build in output: File too large. T")
    assert sorted(path.name for path in Path("output/generations").iterdir()) == ["1", "2"]
    assert found("purrs") == [f"{school}cats"]


def test_a_null_field_is_a_missing_one():
    images = [{"url": "http://a.test/tabby.png", "alt": None}]
    write_records(Path("in.jsonl"), CAT | {"title": None, "links": None, "images": images})
    orbweb("index in.jsonl")
    assert found("cat") == found("tabby", "--images") == [CAT["url"]]
    assert SearchEngine.open("output").page(CAT["url"]).title == ""
    write_records(Path("in.jsonl"), CAT | {"text": None})
    assert "missing required field `text`" in orbweb("index in.jsonl", status=1)
