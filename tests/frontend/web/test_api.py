from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import pytest

from frontend import SearchEngine
from frontend.web.app import ROUTES
from frontend.web.settings import ServeSettings
from tests.frontend.web.serving import serving, wait_for


def search(client, **parameters):
    return client.get("/api/search", params=parameters).json()


def test_the_answer_is_the_engines(client, output):
    answer = search(client, q="tail sun")
    expected = msgspec.json.decode(msgspec.json.encode(SearchEngine.open(output).search("tail sun")))
    assert list(answer) == [
        *("query", "total", "page", "cached", "took_ms", "suggestion", "notices", "results"),
        *("corrected", "total_all"),
    ]
    assert answer["results"] == expected["results"]
    [hit] = answer["results"]
    assert hit["section_url"] == "https://sky.test/comet#tails"
    assert [hit["snippet"][start:end] for start, end in hit["highlights"]][-2:] == ["tail", "Sun"]
    assert search(client, q="sun tail")["cached"]


def test_pages_cover_every_hit_once(client):
    pages = [search(client, q="lantern", page=page, limit=20) for page in (1, 2, 3, 4)]
    assert [(page["page"], page["total"], len(page["results"])) for page in pages] == [
        (1, 45, 20),
        (2, 45, 20),
        (3, 45, 5),
        (4, 45, 0),
    ]
    assert len({hit["url"] for page in pages for hit in page["results"]}) == 45


@pytest.mark.parametrize(
    ("parameters", "total"),
    [
        ({}, 0),
        ({"q": "lantern comet"}, 0),
        ({"q": "lantern comet", "match": "any"}, 46),
        ({"q": "halley", "type": "images"}, 1),
        ({"q": "lantern", "site": "library.test"}, 9),
        ({"q": 'OR "lantern', "site": "library.test"}, 9),
        ({"q": "lantern comet", "site": "library.test", "match": "any"}, 9),
        ({"q": "lantern", "site": "library.test", "filetype": "pdf"}, 1),
        ({"q": "lantern", "page": "", "limit": "", "explain": "", "unknown": "x"}, 45),
    ],
)
def test_parameters(client, parameters, total):
    assert search(client, **parameters)["total"] == total


def test_an_explanation_sums_to_the_score(client):
    [hit] = search(client, q="comet", explain=1)["results"]
    assert sum(hit["explanation"].values()) == pytest.approx(hit["score"], abs=0.01)


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/api/search?limit=101", 400, 'The parameter "limit" must be a number of results, from 1 to 100.'),
        ("/api/search?page=two", 400, 'The parameter "page" must be a page number, from 1.'),
        ("/api/search?page=0", 400, 'The parameter "page" must be a page number, from 1.'),
        ("/api/search?type=video", 400, 'The parameter "type" must be web or images.'),
        ("/api/search?q=a&page=1001", 400, "Only the first 10,000 results"),
        ("/api/search?q=a&page=" + "9" * 30, 400, "Only the first 10,000 results"),
        ("/api/search?q=" + "a" * 2049, 400, "the limit is 2,048"),
        ("/api/suggest?q=" + "a" * 2049, 400, "the limit is 2,048"),
        ("/customsearch/v1?q=a&searchType=video", 400, 'The parameter "searchType" must be image'),
        ("/api/nothing", 404, "There is no such page."),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_name_their_cause(client, path, status, message):
    response = client.get(path)
    assert response.status_code == response.json()["error"]["code"] == status
    assert message in response.json()["error"]["message"]


def test_only_get_and_head_are_allowed(client):
    assert client.head("/api/search?q=a").status_code == 200
    response = client.post("/api/search")
    assert (response.status_code, response.json()["error"]["code"]) == (405, 405)


@pytest.mark.parametrize("route", ["/api/search", "/api/suggest", "/search", "/browse", "/customsearch/v1"])
def test_bytes_that_are_not_text_get_an_answer(client, route):
    assert client.get(f"{route}?q=%ff%00%ed%a0%80%&url=%00%ff").status_code == 200


def test_suggestions_have_the_opensearch_shape(client):
    response = client.get("/api/suggest?q=lant")
    assert response.headers["content-type"] == "application/x-suggestions+json"
    query, completions = response.json()
    assert (query, completions[0]) == ("lant", "lantern")


def test_typing_is_understood_under_a_filter(client):
    assert client.get("/api/suggest?q=lant&site=sky.test").json() == ["lant", []]
    assert client.get("/api/suggest?q=hal&type=images").json() == ["hal", ["Halley"]]
    assert [search(client, q=typed, prefix=1, site="sky.test")["total"] for typed in ("com", "com ")] == [
        1,
        0,
    ]
    found = search(client, q="latnern", match="auto")
    assert (found["corrected"], found["total"]) == ("lantern", 45)
    assert search(client, q="latnern", match="auto", spell=0)["suggestion"] == "lantern"


def test_opensearch_names_routes_that_answer(client):
    description = ElementTree.fromstring(client.get("/opensearch.xml").text)
    urls = {url.get("type"): url.get("template") for url in description.iterfind("{*}Url")}
    assert urls["text/html"] == f"{client.base_url}search?q={{searchTerms}}"
    for media_type, template in urls.items():
        assert client.get(template.format(searchTerms="comet")).headers["content-type"].startswith(media_type)


def test_openapi_describes_the_real_answers(client):
    document = client.get("/openapi.json").json()
    schemas = document["components"]["schemas"]
    parameters = [parameter["name"] for parameter in document["paths"]["/api/search"]["get"]["parameters"]]
    assert set(parameters) == {
        *("q", "type", "page", "match", "prefix", "spell", "explain", "site", "filetype"),
        *("after", "before", "sort", "lang", "limit"),
    }
    for schema, answer in [
        ("Results", search(client, q="tail")),
        ("PageHit", search(client, q="tail", explain=1)["results"][0]),
        ("ImageHit", search(client, q="halley", type="images")["results"][0]),
        ("Overview", client.get("/api/about").json()),
        ("Problem", search(client, page=0)["error"]),
    ]:
        assert set(schemas[schema]["required"]) <= set(answer) <= set(schemas[schema]["properties"])
    for path, operations in document["paths"].items():
        assert client.get(path).headers["content-type"] in operations["get"]["responses"]["200"]["content"]


def test_no_request_fails_while_generations_are_published(publish):
    def edition(size):
        return publish([{"url": f"https://a.test/{n}", "text": f"heron {n}"} for n in range(size)])

    def ask_until_the_last(route):
        totals = []
        while totals[-1:] != [4]:
            client.get(route).raise_for_status()
            totals.append(search(client, q="heron")["total"])
            seen.add(totals[-1])
        return totals

    seen = set()
    with serving(edition(1)) as client, ThreadPoolExecutor() as pool:
        askers = pool.map(ask_until_the_last, ["/search?q=heron", "/browse?url=a.test/0", "/api/suggest?q=h"])
        for size in (2, 3, 4):
            edition(size)
            wait_for(lambda size=size: size in seen)
        assert all(totals == sorted(totals) for totals in askers)


def test_the_docs_name_every_route_and_setting():
    docs = Path(__file__).parents[3] / "docs"
    api, deploying = ((docs / name).read_text("utf-8") for name in ("api.md", "deploying.md"))
    assert [route for route in ROUTES if f"`{route}" not in api] == []
    assert [name for name in ServeSettings.__struct_fields__ if f"`{name}`" not in deploying] == []
