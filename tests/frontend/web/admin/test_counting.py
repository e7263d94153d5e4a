from tests.commands import exported
from tests.frontend.web.serving import serving


def test_only_new_whole_searches_are_counted(publish, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    output = publish([{"url": "https://a.test/", "text": "grey heron"}], words="turnip")
    with serving(output, admin=True, admin_password="shh") as client:
        for route in ("/search", "/api/search", "/customsearch/v1"):
            client.get(route, params={"q": "Heron"}).raise_for_status()
        for parameters in ("prefix=1", "page=2", "sort=date", "filetype=pdf", "explain=1", "type=images"):
            client.get(f"/search?q=heron&{parameters}").raise_for_status()
        client.get("/search?q=heron", headers={"cache-control": "max-age=0"})
        for path in ("/api/suggest?q=her", "/healthz", "/", "/search?q=turnip", f"/search?q={'a' * 121}"):
            client.get(path).raise_for_status()
        for _ in range(2):
            client.get("/search?q=grey+zebra")
        for parameters in ("q=grey+zebra", "q=heron&page=2", "q=never"):
            assert client.post(f"/api/returned?{parameters}").status_code == 204
        for parameters in ("q=heron", "q=gre&prefix=1", "q=grey&prefix=1"):
            assert client.post(f"/api/opened?{parameters}").status_code == 204
    rows = [tuple(row.values())[1:] for row in exported("searches")]  # stopping has written the last counts
    assert rows == [("heron", 3, 1, 1, 1), ("grey", 1, 1, 1, 1), ("grey zebra", 1, 0, 0, 0)]
