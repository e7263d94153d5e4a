"""A collection that was crawled with credentials is served only to people who have some."""

import shutil
import socket

import pytest
from click.testing import CliRunner

from frontend.cli import main
from frontend.web.app import ROUTES
from index_builder.collection import Collection
from tests.frontend.web.serving import running, serving, wait_for
from tests.publishing import publish_pages

SHOW_NO_CONTENT = ["/opensearch.xml", "/openapi.json"]
EXPOSED = [
    {"on_loopback": False},
    {"public_url": "https://www.school.test/find/"},
    {"allow_hosts": ["search.school.test"]},
    {"allow_origins": ["https://docs.school.test"]},
    {"allow_origins": ["*"]},
]


def publish_private(folder):
    """The newest generation is private, and the one before it is not."""
    source = publish_pages(
        folder / "source", [{"url": "https://a.test/", "title": "Salaries", "text": "pay"}]
    )
    collection = Collection(publish_pages(folder, [{"url": "https://a.test/", "text": "open day"}]))
    with collection.lock():
        shutil.copytree(source / "current", collection.draft(), dirs_exist_ok=True)
        collection.publish(collection.draft(), pages=1, private=True)
    return collection


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    return publish_private(tmp_path_factory.mktemp("private")).output


def statuses(client, **options):
    parameters = {"q": "pay", "url": "https://a.test/"}
    responses = [
        client.get(route, params=parameters, **options) for route in ROUTES if route not in SHOW_NO_CONTENT
    ]
    assert not any("Salaries" in each.text for each in responses if each.status_code != 200)
    return {200 if each.is_redirect else each.status_code for each in responses}  # /picture redirects


@pytest.mark.parametrize("settings", EXPOSED, ids=str)
def test_an_exposed_server_needs_a_secret_or_a_guarding_proxy(private, settings, caplog):
    with serving(private, **settings) as client:
        assert statuses(client) == {403}
    assert caplog.text.count("crawled with credentials") == 1
    with serving(private, token="t0ken", **settings) as client:
        assert statuses(client, headers={"authorization": "Bearer t0ken"}) == {200}
    with serving(private, guarded_by_proxy=True, **settings) as client:
        assert statuses(client, headers={"x-forwarded-for": "192.0.2.1"}) == {200}


def test_it_is_served_to_this_machine_but_not_through_a_proxy(private):
    with serving(private, allow_origins=["http://localhost:3000"]) as client:
        assert statuses(client) == {200}
        for header in ("X-Forwarded-For", "Forwarded", "Via", "X-Real-IP"):
            assert statuses(client, headers={header: "192.0.2.1"}) == {403}
        with socket.create_connection((client.base_url.host, client.base_url.port)) as connection:
            connection.sendall(b"GET /api/search?q=pay HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
            assert b" 403 " in connection.recv(100)


@pytest.mark.parametrize("has_index", [True, False])
def test_a_running_server_follows_what_is_private(tmp_path, has_index):
    def switch_to(number):
        with collection.lock():
            collection.roll_back(number)

    def status():
        response = client.get("/api/search?q=pay")
        assert "Salaries" not in response.text
        return response.status_code

    collection = publish_private(tmp_path)
    switch_to(1)
    if not has_index:
        (collection.output / "current").unlink()
    with serving(collection.output, on_loopback=False) as client:
        assert status() == (200 if has_index else 503)
        switch_to(2)
        wait_for(lambda: status() == 403)
        assert statuses(client) == {403}
        switch_to(1)
        wait_for(lambda: status() == 200)


def test_the_command_refuses_to_start(private, tmp_path):
    arguments = ["serve", f"--output={private}", "--public-url=https://www.school.test/"]
    result = CliRunner().invoke(main, [*arguments, "--port=0"])
    assert result.exit_code == 2
    assert "crawled with credentials, and the server has the public URL" in result.output
    assert "ORBWEB_PASSWORD" in result.output
    (tmp_path / "orbweb.toml").write_text("[serve]\nguarded_by_proxy = true\n")
    with running(tmp_path, *arguments) as (client, _):
        assert statuses(client) == {200}
