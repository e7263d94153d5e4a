"""A private collection in Chromium, behind a proxy that does HTTPS and mounts it at /find/."""

import http.client
import ssl
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest
import trustme
from playwright.sync_api import expect, sync_playwright

from tests.frontend.web.serving import chromium_path, serving
from tests.publishing import publish_pages

PUBLIC = "https://school.test/find/"
PASSWORD = "sésame: ouvre"
PICTURE = b'<svg xmlns="http://www.w3.org/2000/svg" width="80" height="80"><circle r="80"/></svg>'
# Both sites were crawled by http. Only the first also answers by https.
PAGES = [
    {
        "url": f"http://{host}/",
        "text": f"A heron at {host}.",
        "images": [{"url": f"http://{host}/a.svg", "alt": "heron"}],
    }
    for host in ("both.test", "plain.test")
]


class Handler(BaseHTTPRequestHandler):
    """Passes /find/ on to the search server, and answers all else with a picture."""

    def do_GET(self):
        status, headers, body = 200, [("content-type", "image/svg+xml")], PICTURE
        if self.path.startswith("/find"):
            forwarded = {**self.headers, "X-Forwarded-Proto": "https", "X-Forwarded-For": "127.0.0.1"}
            with closing(http.client.HTTPConnection("127.0.0.1", self.server.upstream)) as upstream:
                upstream.request("GET", self.path, headers=forwarded)
                answer = upstream.getresponse()
                status, headers, body = answer.status, answer.getheaders(), answer.read()
        else:
            self.server.picture_requests.append(self.headers)
        self.send_response_only(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        """The browser tries https on the plain server too."""


class Server(ThreadingHTTPServer):
    def handle_error(self, request, client_address):
        """A browser drops connections that it has opened ahead of need."""


@contextmanager
def listening(upstream=None, tls=None):
    with Server(("127.0.0.1", 0), Handler) as server:
        server.upstream, server.picture_requests = upstream, []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    output = publish_pages(tmp_path_factory.mktemp("proxied"), PAGES)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("school.test", "both.test").configure_cert(tls)
    with (
        serving(output, password=PASSWORD, public_url=PUBLIC, query_seconds=30) as client,
        listening(client.base_url.port, tls) as proxy,
    ):
        yield proxy


@pytest.fixture(scope="module")
def browser(proxy):
    """Every name leads to one of this module's servers, or nowhere."""
    if not chromium_path():
        pytest.skip("Chromium is not installed, so the pages are not tried in a browser")
    with listening() as plain, sync_playwright() as playwright:
        ports = {
            "school.test": proxy.server_port,
            "both.test:443": proxy.server_port,
            "plain.test": plain.server_port,
        }
        rules = ", ".join(
            [*(f"MAP {name} 127.0.0.1:{port}" for name, port in ports.items()), "MAP * ~NOTFOUND"]
        )
        flags = [f"--host-resolver-rules={rules}", "--ignore-certificate-errors", "--no-proxy-server"]
        with closing(playwright.chromium.launch(executable_path=chromium_path(), args=flags)) as browser:
            yield browser


def sign_in(tab, password):
    return tab.goto(PUBLIC.replace("//", f"//anyone:{quote(password, safe='')}@").rstrip("/"))


def test_a_wrong_password_shows_nothing(browser):
    with browser.new_page(http_credentials={"username": "anyone", "password": "wrong"}) as tab:
        assert tab.goto(f"{PUBLIC}search?q=heron").status == 401
        assert "private" in tab.content() and "both.test" not in tab.content()


def test_one_sign_in_serves_a_whole_visit(tab):
    sign_in(tab, PASSWORD)
    answers = []
    tab.on("response", answers.append)
    tab.get_by_role("combobox").press_sequentially("her")
    tab.get_by_role("option", name="heron").first.click()
    tab.locator("[data-copy]").first.click()
    expect(tab.locator("article")).to_contain_text("A heron at")
    assert {answer.status for answer in answers} == {200}
    assert all(answer.url.startswith("https://") for answer in answers)
    documents = "async (path) => (await fetch(location.origin + '/find/' + path)).text()"
    for path in ("opensearch.xml", "openapi.json", "customsearch/v1?q=heron"):
        assert PUBLIC.rstrip("/") in tab.evaluate(documents, path)


def test_a_picture_from_an_http_site_loads_by_https_or_leaves_a_tile_that_leads_to_its_page(tab, proxy):
    sign_in(tab, PASSWORD)
    tab.goto(f"{PUBLIC}search?q=heron&type=images")
    expect(tab.locator("img[src*='both.test']")).to_have_js_property("naturalWidth", 80)
    expect(tab.locator("img[src*='plain.test']")).to_be_hidden()
    assert proxy.picture_requests
    assert not any(headers["authorization"] or headers["referer"] for headers in proxy.picture_requests)
    tab.locator("a[data-result]:has(img[src*='plain.test'])").click()
    tab.wait_for_url("http://plain.test/**")
