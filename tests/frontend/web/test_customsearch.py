from contextlib import closing

import httplib2
import pytest
from googleapiclient.discovery import build
from googleapiclient.errors import HttpError

from frontend.search.query.periods import days_ago
from tests.frontend.web.serving import serving
from tests.publishing import publish_pages

LANGUAGES = ["he", "iw", "nb-NO", "nn", "no", "zh", "zh-CN", "zh-Hans", "zh-TW", "zh-Hant-HK", "fr"]
AGES = [3, 400, 10, 40]  # days


@pytest.fixture(scope="module")
def cse(output):
    yield from googles_client(output)


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    pages = [
        {"url": f"https://{n}.test/", "title": tag, "text": f"tea {n}", "lang": tag}
        for n, tag in enumerate(LANGUAGES)
    ]
    pages += [
        {"url": f"https://news.test/{age}", "title": str(age), "text": f"news {age}", "date": days_ago(age)}
        for age in AGES
    ]
    folder = tmp_path_factory.mktemp("varied")
    output = publish_pages(folder, pages)
    (folder / "blacklists/pins.txt").write_text("coffee = https://0.test/\n")
    yield from googles_client(output)


def googles_client(output):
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
        ({"orTerms": '"number 12" "13 number" 14'}, 2),
        ({"orTerms": "12, 13|14 OR (15"}, 4),
        ({"excludeTerms": '"number 12" "13 number"'}, 44),
        ({"excludeTerms": "灯 " * 250 + "12"}, 44),  # so long that the client sends it by POST
        ({"hq": "12"}, 1),
        ({"lr": "lang_fr"}, 0),
    ],
)
def test_parameters_narrow_the_query(cse, parameters, total):
    assert len(all_items(cse, q="lantern", **parameters)) == total


def test_a_slip_is_corrected_and_no_hits_means_no_items(cse):
    assert "items" not in cse.list(q="qqqq").execute()
    answer = cse.siterestrict().list(q="lantren", siteSearch="notes.test").execute()
    assert answer["items"]
    assert answer["spelling"]["correctedQuery"] == "lantern"


def test_the_client_understands_an_error(cse):
    with pytest.raises(HttpError, match='"num" must be a number of results'):
        cse.list(q="lantern", num=0).execute()


@pytest.mark.parametrize(
    ("lr", "tags"),
    [
        ("lang_iw", "he iw"),
        ("lang_no", "nb-NO nn no"),
        ("lang_zh-CN", "zh zh-CN zh-Hans"),
        ("lang_zh-TW", "zh-TW zh-Hant-HK"),
        ("lang_fr|lang_iw", "fr he iw"),
        ("-(lang_no|lang_zh)", "fr he iw"),
    ],
)
def test_googles_names_for_languages(varied, lr, tags):
    assert {item["title"] for item in all_items(varied, q="tea", lr=lr)} == set(tags.split())


@pytest.mark.parametrize(
    ("parameters", "ages"),
    [
        ({"sort": "date"}, [3, 10, 40, 400]),
        ({"sort": "date:a"}, [400, 40, 10, 3]),
        ({"sort": "date", "dateRestrict": "w2"}, [3, 10]),
        ({"sort": "date", "dateRestrict": "y1"}, [3, 10, 40]),
        ({"sort": f"date,date:r:{days_ago(40)}:{days_ago(10)}".replace("-", "")}, [10, 40]),
    ],
)
def test_dates_sort_and_narrow(varied, parameters, ages):
    assert [int(item["title"]) for item in all_items(varied, q="news", num=3, **parameters)] == ages


def test_a_query_is_read_as_on_the_search_page_but_added_terms_are_required(varied):
    assert {item["title"] for item in all_items(varied, q="40 400")} == {"40", "400"}
    assert all_items(varied, q="40", orTerms="400") == all_items(varied, q="40", hq="400") == []


def test_a_pinned_item_is_labelled(varied):
    [item] = all_items(varied, q="coffee")
    assert (item["title"], item["labels"][0]["name"]) == ("he", "recommended")


def test_a_request_by_post_needs_the_key_and_has_a_limit(output):
    with serving(output, token="sesame") as client:
        bodies = ["q=tea&key=sesame", "q=tea", "q=" + "a" * 70_000]
        override = {"x-http-method-override": "GET"}
        answers = [client.post("/customsearch/v1", content=body, headers=override) for body in bodies]
        assert [answer.status_code for answer in answers] == [200, 401, 413]
