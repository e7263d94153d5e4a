"""Signing in, private certificate authorities and proxies."""

import socket
import ssl
from base64 import b64encode
from pathlib import Path

import pytest
import trustme

from index_builder.errors import OrbwebError, UsageError
from scrapy_project.download.credentials import load_credentials
from scrapy_project.frontier.actions import signs_out
from tests.scrapy_project.crawling import crawl
from tests.site import page, redirect


def tls_for(name):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name).configure_cert(context)
    authority.cert_pem.write_to_path("ca.pem")
    return context


def test_credentials_reach_their_host_only_and_are_never_stored(serve, monkeypatch, capfd, caplog):
    other = serve({"*": page("Other")})
    home = (
        page("Home", other.url, "go", "bye", "/account/logout?x=1", "a") + '<a href="/do?it=9"> Sign out </a>'
    )
    site = serve(
        {
            "/": home,
            "/go": redirect(other.url + "x"),
            "/bye": redirect("/signout"),
            "/a": page("A", "/do?it=9"),
        }
    )
    Path("keys.txt").write_text(
        f"# Ours\r\n{site.host} Cookie session=s3cret1\r\n{site.url} basic me:s3cret2\r\n", "utf-16"
    )
    monkeypatch.setenv("ORBWEB_CREDENTIALS", f"{site.host} header X-Token: s3cret3")
    caplog.set_level("DEBUG")
    crawled = crawl(site.url, {"LOG_LEVEL": "DEBUG"}, scope="web", credentials="keys.txt")
    crawl()  # a refresh signs in again

    def sent(server):
        return {
            tuple(request.headers[name] for name in ("Cookie", "Authorization", "X-Token"))
            for request in server.log
        }

    basic = b64encode(b"me:s3cret2").decode()
    assert (sent(site), sent(other)) == (
        {("session=s3cret1", f"Basic {basic}", "s3cret3")},
        {(None, None, None)},
    )
    assert set(site.paths) == {"/", "/go", "/bye", "/a"}
    assert crawled.left_out == {"/account/logout?x=1": "sign_out", "/do?it=9": "sign_out"}
    written = [path.read_text("latin-1") for path in Path("output").rglob("*") if path.is_file()]
    assert [
        text for text in [*written, *capfd.readouterr(), caplog.text] if "s3cret" in text or basic in text
    ] == []


@pytest.mark.parametrize(
    "line", ["s3cret", "a.test cookie s3cret", "a.test basic s3cret", "*.a.test cookie a=s3cret"]
)
def test_a_bad_credential_is_refused_without_being_quoted(monkeypatch, line):
    monkeypatch.setenv("ORBWEB_CREDENTIALS", f"\n{line}")
    with pytest.raises(UsageError, match="Line 2 of ORBWEB_CREDENTIALS") as error:
        load_credentials("", [])
    assert "s3cret" not in str(error.value)


def test_pages_about_logging_are_no_sign_out_links():
    assert not any(
        map(signs_out, ["http://logout.test/", "http://a.test/blogoutline", "http://a.test/log-output"])
    )


def test_certificates_are_verified_and_a_private_authority_can_be_trusted(serve, monkeypatch):
    plain = serve({"/plain": page("Plain")})
    site = serve({"/": page("Home", plain.url + "plain")}, tls=tls_for("127.0.0.1"))
    with pytest.raises(OrbwebError, match=r"certificate is not trusted .*--ca-bundle"):
        crawl(site.url)
    assert site.log == []
    monkeypatch.setenv("ORBWEB_CREDENTIALS", "127.0.0.1 cookie a=b")
    assert crawl(site.url, ca_bundle="ca.pem", scope="domain").stored == ["/", "/plain"]
    assert (site.log[-1].headers["Cookie"], plain.log[-1].headers["Cookie"]) == ("a=b", None)


def test_a_certificate_for_another_name_is_refused(serve):
    site = serve({"/": page("Home")}, tls=tls_for("other.test"))
    with pytest.raises(OrbwebError, match=r"not trusted \(it is for another name"):
        crawl(site.url, ca_bundle="ca.pem")


@pytest.fixture
def no_dns(monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "unknown")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)


@pytest.mark.parametrize("from_environment", [False, True])
def test_a_proxy_carries_every_request(serve, monkeypatch, no_dns, from_environment):
    proxy = serve({"http://a.test/": page("Home", "b"), "http://a.test/b": page("B")})
    address = proxy.origin.replace("//", "//me:s3cret@")
    monkeypatch.setenv("http_proxy", address if from_environment else "")
    monkeypatch.setenv("no_proxy", "")
    crawled = crawl("http://a.test/", proxy=None if from_environment else address)
    assert [p.url for p in crawled.pages] == ["http://a.test/", "http://a.test/b"]
    assert {request.headers["Proxy-Authorization"] for request in proxy.log} == {"Basic bWU6czNjcmV0"}
    assert "s3cret" not in (crawled.generation / "options.json").read_text()


def test_a_seed_without_a_scheme_falls_back_to_http_when_https_is_closed(serve, no_dns):
    proxy = serve({"http://a.test/": page("Home")})  # it refuses to open a tunnel
    assert [p.url for p in crawl("a.test", proxy=proxy.origin).pages] == ["http://a.test/"]
    assert proxy.log[0].path == "a.test:443"


def test_an_unknown_host_is_named(serve, monkeypatch, no_dns):
    monkeypatch.setenv("no_proxy", "*")
    with pytest.raises(OrbwebError, match=r"https://a.test/ failed \(no such host was found\)"):
        crawl("a.test")
