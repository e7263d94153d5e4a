import shutil
import sys
from contextlib import chdir
from pathlib import Path

import pytest

from frontend import SearchEngine
from tests.commands import damaged, found, on_disk, orbweb, write_records
from tests.frontend.web.serving import wait_for
from tests.scrapy_project.crawling import run


def listed(text):
    return [line.strip() for line in text.splitlines() if line.startswith("  ")]


@pytest.mark.parametrize("path", ["cats", "print/cats"])
def test_a_page_is_blocked_with_its_copies_and_stays_gone_after_a_purge(school, path):
    assert f"This removes 2 pages:\n  {school}cats\n  {school}print/cats\n" in orbweb(f"block {school}{path}")
    assert found("purrs") == []
    report = orbweb("index")
    assert "The blacklists removed 2 pages." in report
    assert "Generation 1 still holds 3 pages with blocked content" in report
    assert found("purrs") == []
    orbweb("prune")
    assert on_disk("purrs") == []
    assert "still holds" not in orbweb("index")


def test_a_url_that_redirects_takes_its_target_along(school):
    assert listed(orbweb(f"block {school}old")) == [f"{school}dogs/"]
    assert found("barks") == []


def test_a_dry_run_says_the_same_and_changes_nothing(school):
    before = Path("blacklists/urls.txt").read_text()
    preview = orbweb("block '*/deep*' --dry-run")
    assert "This would remove 2 pages:" in preview
    assert Path("blacklists/urls.txt").read_text() == before
    assert listed(orbweb("block '*/deep*'")) == listed(preview) == [f"{school}deep1", f"{school}deep2"]
    assert "Already in" in orbweb("block '*/deep*'")
    assert Path("blacklists/urls.txt").read_text() == before + "*/deep*\n"


def test_a_pattern_names_the_copies_that_it_leaves(school):
    assert orbweb("block '*/print/*'").count(f"not blocked:\n  {school}cats\n") == 1
    assert found("purrs") == [f"{school}cats"]


def test_images_and_words(school):
    assert f"This removes 1 image:\n  {school}img/tabby_cat.jpg\n" in orbweb("block '*.jpg'")
    assert found("kitten", "--images") == []
    assert listed(orbweb("block --word 'Turnip Patch'")) == [f"{school}cats", f"{school}print/cats"]
    assert "in the ***." in orbweb("search naps")
    assert "matches nothing" in orbweb("block --word zebra")


def test_a_copy_is_never_blocked_by_a_rule_that_takes_other_pages(publish):
    urls = {"/story?id=1": "rude", "/story": "rude", "/": "rude", "/story?id=2": "kind", "/other": "kinder"}
    publish([{"url": f"http://a.test{path}", "text": text} for path, text in urls.items()])
    report = orbweb("block http://a.test/story?id=1")
    assert Path("blacklists/urls.txt").read_text() == "http://a.test/story?id=1\nhttp://a.test/index.html\n"
    assert "not blocked:\n  http://a.test/story\n" in report
    assert len(found("kind OR kinder")) == 2


def test_a_server_on_the_shipped_defaults_follows_the_first_rule(tmp_path):
    orbweb(f"index {write_records(tmp_path / 'in.jsonl', {'url': 'http://a.test/', 'text': 'cat'})}")
    Path("elsewhere").mkdir()
    with chdir("elsewhere"):
        engine = SearchEngine.open(tmp_path / "output")
    assert engine.search("cat").total == 1
    orbweb("block a.test")
    wait_for(lambda: engine.search("cat").total == 0, seconds=2)
    assert Path("blacklists/urls.txt").read_text().startswith("# URLs that")


def test_the_rule_is_added_even_if_the_index_is_damaged(school):
    with damaged(next(Path("output/index").iterdir()), lambda data: data[:-1]):
        assert "is damaged" in orbweb("block '*/dogs/*'", status=1)
    assert found("barks") == []


def test_a_bare_home_page_is_said_to_mean_its_host(school):
    preview = orbweb(f"block {school} --dry-run")
    assert f"alone, the entry is {school}index.html\nThis would remove 6 pages" in preview
    assert listed(orbweb(f"block {school}index.html")) == [school]


def test_a_folders_own_page_is_said_to_leave_the_rest(school):
    assert f"the 1 under it too, block '{school}print/*'" in orbweb(f"block {school}print/")
    assert "under it" not in orbweb(f"block {school}dogs/")


def test_a_bad_entry_is_refused(school):
    assert "every URL" in orbweb("block '*'", status=2)
    assert Path("blacklists/urls.txt").read_text() == "*/banned/*\n"


@pytest.mark.parametrize(
    "line", ["search cat", "export pages", "index", "status", "block a.test", "verify", "init"]
)
def test_nothing_runs_unfiltered_when_the_folder_is_gone(school, tmp_path, line):
    shutil.rmtree("blacklists")
    Path("elsewhere/blacklists").mkdir(parents=True)
    with chdir("elsewhere"):
        assert "Cannot read the blacklists folder" in orbweb(f"{line} --output {tmp_path}/output", status=1)


def test_lines_that_are_not_understood_are_reported_by_commands(school):
    Path("blacklists/urls.txt").write_text("".join(f"not an entry {number}\n" for number in range(12)))
    assert "urls.txt, line 1: skipped 'not an entry 0'" in orbweb("search cat", both=True)
    assert "9 more lines have problems" in orbweb("search cat", both=True)
    assert orbweb("verify").count("skipped") == 12


def test_a_project_that_is_moved_keeps_its_blacklists(school):
    orbweb("block '*/dogs/*'")
    Path("moved").mkdir()
    for name in ("output", "blacklists"):
        Path(name).rename(f"moved/{name}")
    assert found("purrs OR barks", "--output moved/output") == [f"{school}cats"]


@pytest.mark.parametrize("option", ["--blacklists", "--output", "--ignore"])
def test_an_empty_path_is_not_taken_for_this_folder(school, option):
    assert f"Invalid value for '{option}': it is empty." in orbweb(f"index {option} ''", status=2)


@pytest.mark.parametrize("pasted", ["dogs/?utm_source=mail&fbclid=1#top", "old?utm_medium=mail"])
def test_a_link_pasted_from_a_mail_blocks_the_page_that_it_leads_to(school, pasted):
    assert listed(orbweb(f"block '{school}{pasted}'")) == [f"{school}dogs/"]
    assert found("barks") == []


def test_a_word_given_as_a_url_is_pointed_out(school):
    assert "run `orbweb block --word turnip`" in orbweb("block turnip")
    assert "--word" not in orbweb("block turnip.test")


ROUTES = ["", "about", "#/news/1", "#/news/10", "#/news/2", "#!/shop"]


@pytest.mark.parametrize(
    ("entry", "gone"),
    [
        ("abc.test/#/news/1", "#/news/1"),
        ("https://abc.test/?utm_source=mail#/news/1/", "#/news/1"),
        ("https://abc.test/#!/shop", "#!/shop"),
        ("https://abc.test/#/", ""),
        ("https://abc.test/#contact", ""),
        ("https://abc.test/about#staff", "about"),
    ],
)
def test_a_link_with_a_fragment_blocks_one_page(publish, entry, gone):
    publish(
        [{"url": f"https://abc.test/{end}", "text": f"cat {number}"} for number, end in enumerate(ROUTES)]
    )
    report = orbweb(f"block '{entry}'")
    assert (listed(report), "whole host" in report) == ([f"https://abc.test/{gone}"], False)
    left = {f"https://abc.test/{end}" for end in ROUTES if end != gone}
    assert set(found("cat")) == left
    orbweb("index")
    assert set(found("cat")) == left


def test_a_route_does_not_take_the_home_page_along(school):
    assert "matches nothing" in orbweb(f"block '{school}#/news/1'")
    assert found("welcome") == [school]


def test_a_full_disk_leaves_the_list_as_it_was(school):
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({11 + len(school)},) * 2)"
    done = run(
        sys.executable, "-c", f"from frontend.cli import main; {limit}; main()", "block", f"{school}cats"
    )
    assert (done.returncode, "The rule was not added" in done.stderr) == (1, True)
    assert Path("blacklists/urls.txt").read_text() == "*/banned/*\n"
    assert sorted(path.name for path in Path("blacklists").iterdir()) == ["urls.txt", "words.txt"]
