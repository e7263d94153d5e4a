"""Who may ask, from where, and under which name and path."""

import logging

import pytest

from tests.frontend.web.serving import attributes, parse, serving, texts

PRIVATE = [
    "/",
    "/search?q=comet",
    "/browse",
    "/about",
    "/api/search?q=comet",
    "/api/suggest?q=c",
    "/api/about",
]
PRIVATE += ["/customsearch/v1?q=comet", "/opensearch.xml", "/openapi.json", "/nothing"]


@pytest.fixture(scope="module")
def private(output):
    with serving(
        output, password="pä:ss", token="t0ken", allow_origins=["HTTPS://Docs.test/guide/"]
    ) as client:
        yield client


@pytest.mark.parametrize("path", ["/", "/api/search?q=comet", "/widget.js", "/nothing"])
def test_every_answer_has_the_security_headers(client, path):
    headers = client.get(path).headers
    assert headers["content-security-policy"].startswith(
        "default-src 'none'; script-src 'self'; style-src 'self';"
    )
    assert (headers["referrer-policy"], headers["x-content-type-options"]) == ("no-referrer", "nosniff")
    assert headers["cache-control"] == ("max-age=3600" if path == "/widget.js" else "no-store")


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("LOCALHOST", 200),
        ("[::1]:8000", 200),
        ("127.0.0.2", 200),
        ("rebound.test", 421),
        ("localhost.rebound.test:8000", 421),
        ("127.0.0.1.rebound.test", 421),
    ],
)
def test_a_loopback_server_checks_the_host(client, host, status):
    assert client.get("/api/search?q=comet", headers={"host": host}).status_code == status


def test_other_origins_may_read_only_when_listed(client, private):
    def allowed(server, origin):
        headers = server.get("/api/search?q=comet&key=t0ken", headers={"origin": origin}).headers
        return headers.get("access-control-allow-origin")

    assert allowed(client, "https://docs.test") is None
    assert allowed(private, "https://docs.test") == "https://docs.test"
    assert allowed(private, "https://docs.test.other.test") is None
    preflight = {"access-control-request-method": "GET", "access-control-request-headers": "authorization"}
    assert (
        private.options("/api/search", headers={"origin": "https://docs.test", **preflight}).status_code
        == 200
    )


@pytest.mark.parametrize("path", PRIVATE)
def test_a_private_server_shows_nothing_without_its_secret(private, path):
    response = private.get(path)
    assert response.status_code == 401
    assert response.headers["www-authenticate"].startswith("Basic")
    assert "sky.test" not in response.text
    assert private.get(path, auth=("anyone", "pä:ss")).status_code == (404 if path == "/nothing" else 200)


@pytest.mark.parametrize(
    ("request_parts", "status"),
    [
        ({"headers": {"authorization": "Bearer t0ken"}}, 200),
        ({"headers": {"x-goog-api-key": "t0ken"}}, 200),
        ({"params": {"key": "t0ken"}}, 200),
        ({"params": {"key": "t0ke"}}, 401),
        ({"headers": {"authorization": "Bearer"}}, 401),
        ({"headers": {"authorization": b"Basic \xff="}}, 401),
        ({"headers": {"authorization": "Basic a"}}, 401),
        ({"auth": ("pä:ss", "")}, 401),
    ],
)
def test_ways_to_give_the_secret(private, request_parts, status):
    assert private.get("/api/search", **request_parts).status_code == status


def test_health_and_the_widget_need_no_secret(private):
    assert [private.get(path).status_code for path in ("/healthz", "/widget.js")] == [200, 200]


def test_a_sub_path_works_whether_or_not_the_proxy_strips_it(output):
    with serving(
        output, public_url="https://www.school.test/search", allow_hosts=["Other.test:80"]
    ) as client:
        client.headers["host"] = "www.school.test"
        for path in ("/search/search?q=comet", "/search?q=comet", "/search/?q=comet"):
            tree = parse(client.get(path))
            assert texts(tree, "[data-result]") == ["Comets"]
        links = {
            node.attributes[name] for name in ("href", "src", "action") for node in tree.css(f"[{name}]")
        }
        own = {link for link in links if not link.startswith("https://sky.test/")}
        assert all(link.startswith("/search/") for link in own)
        assert {client.get(link).status_code for link in own} == {200}
        assert 'template="https://www.school.test/search/search?q=' in client.get("/opensearch.xml").text
        assert client.get("/search/api/nothing").json()["error"]["code"] == 404
        assert client.get("/healthz", headers={"host": "other.test"}).status_code == 200


def test_the_name_and_the_logo(output, tmp_path):
    (tmp_path / "crest.png").write_bytes(b"crest")
    with serving(output, name="St <Anne's> & Co", logo=str(tmp_path / "crest.png")) as client:
        tree = parse(client.get("/"))
        logo = client.get(client.base_url.join(attributes(tree, "h1 img", "src")[0]))
    assert texts(tree, "title") == texts(tree, "h1") == ["St <Anne's> & Co"]
    assert (logo.content, logo.headers["content-type"]) == (b"crest", "image/png")


@pytest.mark.parametrize(("level", "start"), [("requests", ""), ("addresses", "127.0.0.1 ")])
def test_the_log_has_addresses_only_when_asked_and_never_a_key(output, caplog, level, start):
    with caplog.at_level(logging.INFO, "frontend.web"), serving(output, log=level, token="t0ken") as client:
        client.get("/api/search?q=a%0Ab&%6Bey=t0ken")
    [line] = [record.getMessage() for record in caplog.records if record.name.startswith("frontend")]
    assert line.startswith(f"{start}GET /api/search?q=a%0Ab 200 ")
