"""`orbweb serve` and `orbweb demo`, as processes."""

import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner
from selectolax.lexbor import LexborHTMLParser

from frontend.cli import background_crawl, main
from frontend.demo import SITE
from frontend.web.listening import listen
from frontend.web.settings import parse_interval
from index_builder.collection import Collection
from tests.frontend.web.serving import ORBWEB, attributes, parse, running, texts, wait_for
from tests.site import Reply, Site, page


def total(client, query, **parameters):
    return client.get("/api/search", params={"q": query, **parameters}).json()["total"]


def test_every_link_of_the_demo_site_leads_to_a_file_in_it():
    targets = {
        (path.parent / link.partition("#")[0]).resolve()
        for path in SITE.rglob("*.html")
        for name in ("href", "src")
        for link in attributes(LexborHTMLParser(path.read_bytes()), f"[{name}]", name)
    }
    files = {path / "index.html" if path.is_dir() else path for path in targets}
    assert files == {path.resolve() for path in SITE.rglob("*.*")}


def test_demo(tmp_path):
    (tmp_path / "orbweb.toml").write_text('[serve]\npassword = "unused"\n')
    with running(tmp_path, "demo") as (client, printed):
        assert client.get("/api/about").json()["pages"] == 27
        suggested = ["spider web", '"full moon"', "winter -bird", "hedgehog"]
        assert all(total(client, query) for query in suggested)
        assert total(client, "bird", type="images") == 2
        assert total(client, "poppycock") == total(client, "bonus") == 0
        assert {path.name for path in tmp_path.iterdir()} == {"orbweb.toml", "printed.txt"}

        line = shlex.split(re.search("scrapy crawl .*", printed())[0])
        (tmp_path / "orbweb.toml").unlink()
        subprocess.run([*ORBWEB, "init"], cwd=tmp_path, check=True, capture_output=True)
        subprocess.run([sys.executable, "-m", *line], cwd=tmp_path, check=True, capture_output=True)
        practice = Path(line[-1].removeprefix("output="))
        assert (practice / "pages.jsonl").exists()
    assert not practice.parent.exists()


def test_workers_share_the_settings_and_log_no_visitor(tmp_path, publish):
    publish([{"url": "https://a.test/", "text": "heron"}])
    (tmp_path / "orbweb.toml").write_text('[serve]\nname = "Library"\nworkers = 5\n')
    env = os.environ | {"ORBWEB_PASSWORD": "shh"}
    with running(tmp_path, "serve", "--workers=2", env=env, stop=signal.SIGTERM) as (client, printed):
        assert client.base_url.host == "127.0.0.1"
        assert client.get("/").status_code == 401
        client.auth = ("", "shh")
        assert texts(parse(client.get("/")), "h1") == ["Library"]
        assert total(client, "heron") == 1
        assert printed().splitlines()[-1] == f"Serving output at {client.base_url} (Ctrl-C stops it)"
        (tmp_path / "blacklists/urls.txt").write_text("not a rule\n")
        wait_for(lambda: re.search(r"Warning: .*urls\.txt", printed()))


def test_refresh_keeps_the_collection_fresh(tmp_path):
    home = tmp_path / "site/index.html"
    home.parent.mkdir()
    home.write_text("<title>Birds</title>heron")
    crawl = [*ORBWEB, "crawl", "./site", "--public-url=https://birds.test/", "--output=birds"]
    subprocess.run(crawl, cwd=tmp_path, check=True, capture_output=True)
    home.write_text("<title>Birds</title>avocet and curlew")
    with running(tmp_path, "serve", "--output=birds", "--refresh=1s", stop=signal.SIGTERM) as (client, _):
        wait_for(lambda: total(client, "avocet") == 1)
        assert total(client, "heron") == 0


@pytest.mark.parametrize(
    ("text", "seconds"), [("24h", 86400), (" 1.5 H", 5400), ("30m", 1800), ("7d", 604800)]
)
def test_intervals(text, seconds):
    assert parse_interval(text) == seconds


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        (["--refresh=24"], {}, "Give a number and a unit"),
        (["--refresh=0h"], {}, "Give a number and a unit"),
        (["--host="], {}, "The host is empty"),
        (["--logo=crest.png"], {}, "Cannot read the logo crest.png"),
        (["--logo=notes.txt"], {}, "is not a picture"),
        (["--public-url=/find"], {}, '"/find" is not a web address'),
        (["--allow-origin=docs.test"], {}, '"docs.test" is not a web address'),
        (["--allow-origin=https://*.docs.test"], {}, "is not a web address"),
        ([], {"ORBWEB_PASSWORD": ""}, "The password or token is empty"),
    ],
)
def test_bad_settings_are_refused(tmp_path, monkeypatch, arguments, env, message):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["serve", "--port=0", *arguments], env=env)
    assert result.exit_code == 2
    assert message in result.output


@pytest.mark.parametrize("command", ["serve", "demo"])
def test_a_port_in_use_is_named(command):
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        result = CliRunner().invoke(main, [command, f"--port={port}"])
    assert result.exit_code == 1
    assert f"port {port}: Address already in use. Choose another with --port" in result.output


def test_a_missing_blacklist_folder_stops_the_server_from_starting(tmp_path, output):
    result = CliRunner().invoke(
        main, ["serve", "--port=0", f"--output={output}", f"--blacklists={tmp_path}/x"]
    )
    assert result.exit_code == 1
    assert f"{tmp_path}/x" in result.output


def test_a_refresh_is_due_by_the_collections_age_and_its_failure_is_logged(tmp_path, publish):
    output = publish(
        [{"url": "https://a.test/", "text": "heron"}]
    )  # never crawled, so it cannot be refreshed
    os.utime(output / "current", (1, 1), follow_symlinks=False)
    with running(tmp_path, "serve", "--refresh=24h") as (client, printed):
        wait_for(lambda: "The refresh failed" in printed())
        assert total(client, "heron") == 1
    assert printed().count("The refresh failed") == 1


def test_a_refresh_that_publishes_and_fails_says_both(publish, monkeypatch, capsys):
    @contextmanager
    def crawl_that_holds_a_site_back(*_):
        publish([{"url": "https://a.test/", "text": "avocet"}])
        with subprocess.Popen(["false"]) as process:
            yield process

    monkeypatch.setattr(background_crawl, "running_command", crawl_that_holds_a_site_back)
    output = publish([{"url": "https://a.test/", "text": "heron"}])
    os.utime(output / "current", (1, 1), follow_symlinks=False)
    with background_crawl.refreshing(Collection(output), 3600):
        wait_for(lambda: (output / "generations/2").exists())
        printed = []
        wait_for(lambda: printed.append(capsys.readouterr().err) or any(printed))
    assert "The refresh updated only part of the collection" in "".join(printed)


@pytest.mark.parametrize("origin", ["crawled", "imported"])
def test_a_refresh_never_finishes_a_crawl_of_other_seeds(tmp_path, publish, origin):
    routes = {"/": page("Avocet", "/slow"), "/slow": Reply(page("Slow"), delay=60)}
    with Site({"/": page("Heron")}) as ours, Site(routes) as other:
        if origin == "crawled":
            subprocess.run([*ORBWEB, "crawl", ours.url], cwd=tmp_path, check=True, capture_output=True)
        else:
            publish([{"url": ours.url, "text": "heron"}])
        with subprocess.Popen([*ORBWEB, "crawl", other.url], cwd=tmp_path) as crawl:
            wait_for(lambda: "/slow" in other.paths)
            crawl.send_signal(signal.SIGINT)
        other.routes["/slow"] = page("Slow")
        other.log.clear()
        with running(tmp_path, "serve", "--refresh=0.1s") as (client, printed):
            wait_for(lambda: "Warning" in printed() or (tmp_path / "output/generations/2").exists())
            assert (total(client, "heron"), total(client, "avocet"), other.paths) == (1, 0, [])
