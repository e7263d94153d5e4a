"""Who gets into the admin pages, and what a signed-in administrator may not ask for."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.routing import Route

from frontend.operations import jobs
from frontend.web.admin import sessions
from frontend.web.admin.routes import Admin
from frontend.web.service import Service
from frontend.web.settings import ServeSettings, read_settings
from index_builder.collection import Collection
from index_builder.errors import UsageError
from tests.frontend.web.admin.signing_in import PASSWORD, signed_in
from tests.frontend.web.serving import parse, serving, texts

FIELDS = {
    "site": "b.test",
    "page": "a.test/2",
    "entry": "heron",
    "queries": "bird",
    "url": "a.test",
    "phrases": "bird",
    "targets": "heron",
    "to": "1",
}


def guarded_routes():
    service = Service(ServeSettings(admin_password=PASSWORD), None, True)
    routes = [route for route in Admin(service, None).routes() if isinstance(route, Route)]
    assert len(routes) > 20
    return [
        ("POST" if "POST" in route.methods else "GET", route.path)
        for route in routes
        if route.path not in ("/admin/sign-in", "/admin/")
    ]


@pytest.fixture
def server(publish, tmp_path, monkeypatch):
    """A private search that any site may embed. No job is run, so the queue shows what was asked for."""
    monkeypatch.chdir(tmp_path)
    output = publish([{"url": "https://a.test/", "text": "heron"}])
    secrets = {"password": "visitor", "token": "program", "admin_password": PASSWORD}
    with serving(output, admin=True, allow_origins=["*"], **secrets) as client:
        yield client


def changes(folder):
    lists = {path.name: path.read_text() for path in (folder / "blacklists").iterdir()}
    return {name: text for name, text in lists.items() if text}, jobs.list_jobs(Collection())


def test_without_the_flag_none_of_it_exists(client, output):
    for method, path in [*guarded_routes(), ("GET", "/admin/static/admin.css"), ("POST", "/api/opened")]:
        assert client.request(method, path).status_code == 404
    assert client.get("/search?q=lantern").status_code == 200
    assert not (output / "admin").exists()


def test_every_route_refuses_a_visitor(server, tmp_path):
    with signed_in(server) as admin:
        [name], token = admin.cookies, admin.token
    tries = [
        {},
        {"auth": ("", "visitor")},
        {"headers": {"authorization": "Bearer program"}},
        {"params": {"key": "program"}},
        {"headers": {"cookie": f"{name}=visitor"}},
    ]
    for method, path in guarded_routes():
        for credentials in tries:
            answer = server.request(method, path, data=FIELDS | {"token": token}, **credentials)
            assert (answer.status_code, texts(parse(answer), "main button")) == (403, ["Sign in"]), path
    for secret in ("visitor", "program"):
        assert server.post("/admin/sign-in", data={"key": secret}).status_code == 403
    assert changes(tmp_path) == ({}, [])


def test_every_change_refuses_a_forged_request(server, tmp_path):
    with signed_in(server) as admin, signed_in(server) as other:
        for path in [path for method, path in guarded_routes() if method == "POST"]:
            genuine = FIELDS | {"token": admin.token}
            assert admin.get(path, params=genuine).status_code == 405
            assert admin.post(path, data=FIELDS).status_code == 403
            assert admin.post(path, data=FIELDS | {"token": other.token}).status_code == 403
            for origin in ("cross-site", "same-site"):
                assert admin.post(path, data=genuine, headers={"sec-fetch-site": origin}).status_code == 403
        assert changes(tmp_path) == ({}, [])
        admin.act("block", **FIELDS)
        assert changes(tmp_path) == ({"words.txt": "heron\n"}, [])


def test_no_other_site_may_frame_the_pages_or_read_them_signed_in(server):
    with signed_in(server) as admin:
        for client in (admin, server):
            headers = client.get("/admin", headers={"origin": "https://other.test"}).headers
            assert "frame-ancestors 'none'" in headers.get_list("content-security-policy")
            assert (headers["x-frame-options"], headers["cache-control"]) == ("DENY", "no-store")
            assert "access-control-allow-credentials" not in headers
        assert admin.get("/search?q=heron").status_code == 401  # nor is the session a visitor's password


def test_a_session_ends_on_signing_out_with_time_and_with_a_new_secret(server, monkeypatch):
    with signed_in(server) as admin:
        [(name, cookie)] = admin.cookies.items()
        assert not sessions.Sessions(Collection(), "another").is_valid(cookie)
        with monkeypatch.context() as patch:
            patch.setattr(sessions, "time", lambda: 1e12)
            assert admin.get("/admin").status_code == 403
        assert admin.get("/admin").status_code == 200
        admin.act("sign-out")
    assert server.get("/admin", headers={"cookie": f"{name}={cookie}"}).status_code == 403
    cookie = server.post("/admin/sign-in", data={"key": PASSWORD}, headers={"x-forwarded-proto": "https"})
    assert cookie.headers["set-cookie"].split("; ")[1:] == ["HttpOnly", "SameSite=lax", "Secure"]


def test_guesses_are_slowed_even_if_they_come_together(server, monkeypatch):
    now = 1000.0
    monkeypatch.setattr(sessions, "time", lambda: now)

    def guess(key):
        return server.post("/admin/sign-in", data={"key": key})

    with ThreadPoolExecutor(6) as pool:
        assert sorted(each.status_code for each in pool.map(guess, "abcdéf\0hijkl")) == [403] * 5 + [429] * 7
    waits = []
    for _ in range(8):
        waits.append(int(guess(PASSWORD).headers["retry-after"]))  # the right one must wait too
        now += waits[-1]
        assert guess("wrong").status_code == 403
    assert waits == [1, 2, 4, 8, 16, 32, 60, 60]
    assert sessions.Sessions(Collection(), "f" * 48).start("f" * 48)  # a printed link still works
    now += 60
    assert guess(PASSWORD).status_code == 303


@pytest.mark.parametrize("password", ["", "visitor", "program"])
def test_the_admin_password_must_be_one_of_its_own(password, monkeypatch):
    monkeypatch.setenv("ORBWEB_ADMIN_PASSWORD", password)
    with pytest.raises(UsageError, match="admin password"):
        read_settings(admin=True, password="visitor", token="program")


def test_only_a_web_address_reaches_the_crawler(server, tmp_path):
    refused = ["", ".", "./site", "/srv/site", "~/site", "blacklists", "file:///srv/a.html", "ftp://b.test/"]
    refused += ["@seeds.txt", "b.test @seeds.txt", "b.test\n@seeds.txt", "--restart", "-Y.1", "me:pw@b.test"]
    with signed_in(server) as admin:
        for typed in refused:
            for action in ("add-site", "update-page"):
                page = admin.act(action, site=typed, page=typed)
                assert page.css_first("[role=alert]"), typed
        for action in ("refresh", "accept", "remove-site", "schedule", "rollback", "stop"):
            assert admin.act(action, seed="--restart", to="--help", job="x").css_first("[role=alert]")
        assert admin.post("/admin/add-site", data={"site": "a" * 200_000}).status_code == 413
        assert changes(tmp_path) == ({}, [])
        for typed in (" B.test ", "b.test", "HTTP://c.test/a#b", "localhost:81"):
            admin.act("add-site", site=typed)
    queued = [job.target for job in jobs.list_jobs(Collection())]
    assert queued == ["b.test/", "http://c.test/a", "http://localhost:81/"]


def test_two_administrators_editing_at_once_lose_nothing(server, tmp_path):
    (tmp_path / "blacklists/words.txt").write_text("# Agreed with the head\nold1\nold2\n")

    def edit(number):
        with signed_in(server) as admin:
            for step in range(4):
                admin.act("block", entry=f"word{number}x{step}")
                admin.act("pin", queries=f"query{number}x{step}", url="a.test")
            admin.act("unblock", entry=f"old{number}")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(edit, [1, 2]))
    lists, names = changes(tmp_path)[0], [f"{number}x{step}" for number in (1, 2) for step in range(4)]
    assert sorted(lists["words.txt"].splitlines()) == ["# Agreed with the head", *(f"word{n}" for n in names)]
    assert all(f"query{name} = " in lists["pins.txt"] for name in names)
