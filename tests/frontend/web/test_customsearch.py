from contextlib import closing

import httplib2
import pytest
from googleapiclient.discovery import build
from googleapiclient.errors import HttpError

from tests.frontend.web.serving import serving


@pytest.fixture(scope="module")
def cse(output):
    """Google's own client, in which only the address and the key differ."""
    with serving(output, token="open sesame") as client, closing(httplib2.Http(proxy_info=None)) as http:
        options = {"api_endpoint": str(client.base_url)}
        yield build("customsearch", "v1", http=http, developerKey="open sesame", client_options=options).cse()


def all_items(cse, **parameters):
    items, start = [], 1
    while True:
        answer = cse.list(cx="any", start=start, **parameters).execute()
        items += answer.get("items", [])
        if "nextPage" not in answer["queries"]:
            assert answer["searchInformation"]["totalResults"] == str(len(items))
            return items
        start = answer["queries"]["nextPage"][0]["startIndex"]


def test_it_pages_through_web_results(cse, client):
    ranked = client.get("/api/search?q=lantern&limit=100").json()["results"]
    assert [item["link"] for item in all_items(cse, q="lantern", num=7)] == [hit["url"] for hit in ranked]
    assert len(ranked) == 45


def test_it_pages_through_images(cse):
    items = all_items(cse, q="lantern", searchType="image")
    assert {item["link"] for item in items} == {f"https://notes.test/{number}.png" for number in range(1, 46)}
    [item] = all_items(cse, q="halley", searchType="image")
    assert (item["title"], item["mime"], item["displayLink"]) == ("Halley", "image/png", "sky.test")
    assert item["image"] == {"contextLink": "https://sky.test/comet", "thumbnailLink": item["link"]}


def test_an_item_has_googles_fields(cse):
    assert all_items(cse, q="lantern 9") == [
        {
            "kind": "customsearch#result",
            "title": "Note 9",
            "htmlTitle": "Note 9",
            "link": "https://notes.test/9.pdf",
            "displayLink": "notes.test",
            "snippet": "A lantern, number 9.",
            "htmlSnippet": "A <b>lantern</b>, number <b>9</b>.",
            "formattedUrl": "https://notes.test/9.pdf",
            "htmlFormattedUrl": "https://notes.test/9.pdf",
            "mime": "application/pdf",
            "fileFormat": "application/pdf",
        }
    ]


@pytest.mark.parametrize(
    ("parameters", "total"),
    [
        ({"siteSearch": "library.test"}, 9),
        ({"siteSearch": "library.test", "siteSearchFilter": "e"}, 36),
        ({"fileType": "pdf", "safe": "active"}, 5),
        ({"exactTerms": "number 12"}, 1),
        ({"excludeTerms": "12 13"}, 43),
        ({"orTerms": "12 13"}, 2),
        ({"hq": "12"}, 1),
        ({"lr": "lang_fr"}, 0),
    ],
)
def test_parameters_narrow_the_query(cse, parameters, total):
    assert len(all_items(cse, q="lantern", **parameters)) == total


def test_no_hits_means_no_items_and_a_correction(cse):
    answer = cse.siterestrict().list(q="lantren", siteSearch="notes.test").execute()
    assert "items" not in answer
    assert answer["spelling"]["correctedQuery"] == "lantern"


def test_the_client_understands_an_error(cse):
    with pytest.raises(HttpError, match='"num" must be a number of results'):
        cse.list(q="lantern", num=0).execute()
