import pytest

from index_builder.typed_urls import guess_url, spellings


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" Example.EDU/a b#top ", "https://example.edu/a%20b"),
        ("example.edu:443", "https://example.edu/"),
        ("example.edu:8080/a", "http://example.edu:8080/a"),
        ("localhost", "http://localhost/"),
        ("[::1]", "http://[::1]/"),
        ("HTTP://me:secret@example.edu?utm_source=a", "http://me:secret@example.edu/?utm_source=a"),
        ("bücher.test", "https://xn--bcher-kva.test/"),
        *((text, None) for text in ("", "two words", "ftp://a.test/", "javascript:alert(1)", "a*b.test")),
    ],
)
def test_a_typed_url_is_completed_as_a_browser_would(typed, url):
    assert guess_url(typed) == url


def test_spellings_start_with_the_likeliest_and_keep_only_a_route():
    urls = spellings("a.test/docs?p=1&utm_source=mail#top")
    assert urls[0] == "https://a.test/docs?p=1"
    assert {"http://www.a.test/docs/?p=1", "https://a.test/docs/index.html?p=1"} < set(urls)
    assert spellings("a.test/#/news?id=1")[0] == "https://a.test/#/news?id=1"
    assert spellings("two words") == []
