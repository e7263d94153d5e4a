"""The queue under a real server, with real crawls."""

import os
import signal
from pathlib import Path

import pytest

from frontend.cli.job_runner import _JobRunner
from frontend.operations import jobs
from index_builder.collection import Collection
from tests.commands import exported
from tests.frontend.web.admin.signing_in import PASSWORD, signed_in
from tests.frontend.web.serving import running, texts, wait_for
from tests.scrapy_project.crawling import crawl
from tests.site import Reply, Site, page


def states():
    return [job.state for job in jobs.list_jobs(Collection())]


def test_two_administrators_a_killed_server_and_an_urgent_page_lose_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command, env = ["serve", "--admin"], os.environ | {"ORBWEB_ADMIN_PASSWORD": PASSWORD}
    slow = Reply(page("Slow"), delay=120)
    with (
        Site({"/": page("Heron", "/slow"), "/slow": slow}) as first,
        Site({"/": page("Avocet", "/slow")}) as second,
    ):
        with running(tmp_path, *command, env=env, stop=signal.SIGKILL) as (server, printed):
            assert PASSWORD not in printed()
            with signed_in(server) as one, signed_in(server) as other:
                one.act("add-site", site=first.url)
                other.act("add-site", site=second.url)
                wait_for(lambda: one.get("/admin/progress").json()["text"] == "1 address visited, 1 to go")
        first.routes |= {"/slow": page("Slow"), "/snow": page("Snow day")}
        second.routes["/slow"] = slow
        with running(tmp_path, *command, "--workers=2", env=env) as (server, _), signed_in(server) as admin:
            wait_for(lambda: "/slow" in second.paths and Path("output/draft/journal").exists())
            second.routes["/slow"] = page("Slower")  # only for the request that follows the interruption
            admin.act("update-page", page=f"{first.url}snow")
            wait_for(lambda: states() == ["done"] * 3)

            admin.act("rollback", to="1", **{"from": "2"})  # as seen by someone who has not reloaded
            wait_for(lambda: states()[-1] == "failed")
            assert "Another change came first" in texts(admin.act("stop", job="1"), ".outcome")[0]
    titles = {record["title"] for record in exported("pages")}
    assert titles == {"Heron", "Slow", "Avocet", "Slower", "Snow day"}
    assert first.paths.count("/") == second.paths.count("/") == 1  # each was resumed, not begun again


def test_each_site_is_refreshed_when_its_own_interval_has_passed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Site({"/": page("News")}) as news, Site({"/": page("Wiki")}) as wiki:
        crawl([news.url, wiki.url])
    collection, start = Collection(), jobs.time()

    def due_after(hours, default):
        monkeypatch.setattr("frontend.cli.job_runner.time", lambda: start + 3600 * hours)
        monkeypatch.setattr(jobs, "time", lambda: start + 3600 * hours)
        _JobRunner(collection, default, None)._submit_due(jobs.list_jobs(collection))
        pending = [job for job in jobs.list_jobs(collection) if job.is_pending]
        for job in pending:
            jobs.finish(collection, job, "failed", "")
        return [job.target for job in pending]

    assert due_after(100, "") == []
    jobs.set_interval(collection, news.url, "1h")
    assert [due_after(hours, "24h") for hours in (0.9, 1.1, 2, 2.2, 25)] == [
        [],
        [news.url],
        [],
        [news.url],
        [""],
    ]
    jobs.set_interval(collection, news.url, "")
    assert due_after(50, "24h") == [wiki.url]


@pytest.mark.parametrize(
    ("whose", "is_kept"), [("stopped", False), ("retried", True), ("a terminal's", True)]
)
def test_a_refresh_drops_only_the_draft_of_a_stopped_addition(publish, tmp_path, monkeypatch, whose, is_kept):
    monkeypatch.chdir(tmp_path)
    collection = Collection(publish([{"url": "https://a.test/", "text": "heron"}]))
    jobs.submit(collection, "add", "b.test/")
    jobs.begin(collection, addition := jobs.list_jobs(collection)[0])
    (options := collection.draft() / "options.json").write_text("{}")
    os.utime(options, (0, jobs.time() + 60 * (whose == "a terminal's")))
    jobs.finish(collection, addition, "stopped", "")
    jobs.submit(collection, "refresh")
    if whose == "retried":
        jobs.submit(collection, "add", "b.test/")
    listed = jobs.list_jobs(collection)
    assert _JobRunner(collection, "", None)._prepare(listed[1], listed) == ["crawl"]
    assert options.exists() == is_kept
