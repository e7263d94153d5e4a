import fnmatch
from random import Random

import pytest

from index_builder.rules import site_ranges, url_key
from tests.spellings import respell_url

WHOLE_HOST = (
    "abc.test/ www.abc.test/a a.b.abc.test/?q abc.test:8080/",
    "myabc.test/ abc.test.org/ x.test/abc.test",
)
# entry: (what it blocks, what it leaves alone)
FORMS = {
    "http://www.abc.test/index.html": (
        "abc.test abc.test/?a=1 abc.test/index.html?b",
        "abc.test/a a.abc.test/",
    ),
    "http://abc.test/dir/": (
        "abc.test/dir abc.test/dir/index.html abc.test/dir/?a",
        "abc.test/dir/a abc.test/",
    ),
    "http://abc.test/a.html": (
        "abc.test/a.html?x abc.test/a.html;jsessionid=1",
        "abc.test/a.html5 abc.test/b/a.html",
    ),
    "http://www.abc.test/?p=123": (
        "abc.test/?p=123 abc.test?x=1&P=%3123 abc.test/index.html?p=123&y",
        "abc.test/ abc.test/?p=1234 abc.test/?xp=123 abc.test/a?p=123",
    ),
    "abc.test/a?x=1&y=2": ("abc.test/a?y=2&z&x=1", "abc.test/a?x=1 abc.test/a/b?x=1&y=2"),
    "http://www.abc.test/weapon/*": (
        "abc.test/weapon abc.test/weapon/ abc.test/weapon?a abc.test/weapon/a/b abc.test/weapon%2Fa",
        "abc.test/weapons abc.test/a/weapon/ x.abc.test/weapon/ myabc.test/weapon/",
    ),
    **dict.fromkeys(
        [
            *("abc.test", "https://abc.test/", "*.abc.test", "||abc.test^", "*://*.abc.test/*", ".abc.test"),
            *("WWW.ABC.test.", "||abc.test^$important", "http://abc.test/*", '"abc.test"', "abc.test  # why"),
        ],
        WHOLE_HOST,
    ),
    **dict.fromkeys(
        ["0.0.0.0 abc.test", "127.0.0.1\tother.test  abc.test # ads", ":: abc.test", '"0.0.0.0 abc.test"'],
        ("abc.test/a www.abc.test/", "a.abc.test/ myabc.test/ 0.0.0.0/ 127.0.0.1/"),
    ),
    **dict.fromkeys(
        ["abc.test/#/news/1", "https://abc.test/#!/news/1/", "abc.test#!news/1", "abc.test/#/news/1 # why"],
        (
            "abc.test/#/news/1 abc.test/index.html?a#!/News/%31?b abc.test#/news/1#top",
            "abc.test/ abc.test/a abc.test/news/1 abc.test/#/news/10 abc.test/#/news/1/a abc.test/a#/news/1",
        ),
    ),
    "abc.test/app/#/item?id=1": ("abc.test/app#/item?x&id=1", "abc.test/app/ abc.test/app/#/item?id=2"),
    "abc.test/#/news/*": ("abc.test/#/news abc.test/#/news/1/a", "abc.test/ abc.test/#/newsroom"),
    "/#/admin": ("a.test/#/admin", "a.test/ a.test/admin"),
    **dict.fromkeys(
        ["https://abc.test/#top", "abc.test/#", "abc.test/#/", "abc.test/#!/"],
        ("abc.test/ abc.test/?a#top abc.test/#/", "abc.test/a abc.test/#/news a.abc.test/"),
    ),
    "http://abc.test/a#top": ("abc.test/a abc.test/a#end abc.test/a#/b", "abc.test/ abc.test/a/b"),
    **dict.fromkeys(["abc.test#ads", "abc.test/#no ads", "abc.test #/news/1"], WHOLE_HOST),
    "abc.test/games#why": ("abc.test/games/a", "abc.test/"),
    "abc.test/games": ("abc.test/games abc.test:81/games/a", "abc.test/gamesroom abc.test/"),
    "*.abc.test/games": ("abc.test/games a.abc.test/games/b", "myabc.test/games x.test/a.abc.test/games"),
    "*/logout*": ("a.test/logout a.test:81/b/logout.php?c", "a.test/nologout logout.test/"),
    "*?print=*": ("a.test/?print=1 a.test/b?c=1&print=", "a.test/xprint=1 a.test/?reprint=1"),
    "*/ipfs/*": ("a.test/ipfs/x a.test/b/ipfs/ a.test/ipfs", "a.test/ipfsx/ a.test/myipfs/"),
    "/private": ("a.test/private/x b.test/private", "a.test/privateer"),
    "192.0.2.4:8080/*": (
        "192.0.2.4:8080/a 0xC0.0.2.4:8080/ 3221225988:08080/",
        "192.0.2.4/ 192.0.2.4:80801/",
    ),
    "192.0.2.*": ("192.0.2.77/a", "192.0.21.7/ a.test/192.0.2.1"),
    "[2001:db8::1]": ("[2001:DB8:0::1]:81/a", "[2001:db8::2]/"),
    "*.pdf": ("a.test/b.PDF a.test/b.pdf?x", "a.test/b.pdfx a.test/pdf"),
    "*.zip": ("a.zip/ a.test/b.zip", "a.test/zip zipper.test/"),
    "*casino*": ("bigcasino.test/ a.test/Casinos", "a.test/casio"),
    "ads*.test": ("ads1.test/x www.ads.test/", "loads.test/ ads.example/a.test"),
    "abc.test/docs/*.html": (
        "abc.test/docs/a/b.html abc.test/docs/index.html",
        "abc.test/docs/a.pdf abc.test/b.html",
    ),
    "*/old/index.html": ("a.test/old/ a.test/b/old/index.html", "a.test/old/b a.test/"),
    "*/index.php?action=edit*": ("a.test/w/index.php?title=A&action=edit", "a.test/w/index.php?action=view"),
    "*/genindex*": ("a.test/genindex-A.html", "a.test/ a.test/index.html"),
    "abc.test/a+b(c)[d].html": ("abc.test/a+b(c)%5Bd%5D.html", "abc.test/aabcd.html"),
    "http://abc.test/my file.pdf": ("abc.test/my%20file.pdf", "abc.test/my"),
    "bücher.test/Straße": ("xn--bcher-kva.test/stra%C3%9Fe/1", "bucher.test/straße"),
}


@pytest.mark.parametrize("entry", FORMS)
def test_each_form_blocks_what_it_names_and_no_more(load, entry):
    lists = load(f"# first\n{entry}\n")
    blocked, spared = ([f"http://{url}" for url in urls.split()] for urls in FORMS[entry])
    assert lists.problems == []
    assert [url for url in blocked + spared if lists.urls.match(url)] == blocked
    assert {lists.urls.match(url).line for url in blocked} == {2}
    keys = sorted(map(url_key, blocked + spared))
    assert [keys[place] for place in lists.urls.blocked_keys(keys)] == sorted(map(url_key, blocked))


def test_a_second_column_is_pointed_out(load):
    lists = load("http://a.test/1,rude words\nhttp://a.test/Paris,_Texas\nhttp://a.test/?ids=a,b\n")
    assert [problem.partition(", line ")[2][:25] for problem in lists.problems] == [
        "1: what follows the comma"
    ]
    assert len(lists.urls) == 3


def test_a_hosts_file_header_blocks_nothing(load):
    lists = load(
        "127.0.0.1 localhost\n127.0.0.1 localhost.localdomain\n255.255.255.255 broadcasthost\n"
        "::1 localhost ip6-loopback\nfe80::1%lo0 localhost\nff02::1 ip6-allnodes\n0.0.0.0 0.0.0.0\n"
        "[Adblock Plus 2.0]\n! Title: a list\n"
    )
    assert (len(lists.urls), lists.problems) == (0, [])


@pytest.mark.parametrize(
    "entry",
    [
        *(
            "*",
            "http://",
            "/",
            "@@||abc.test^",
            "abc.test##.advert",
            "||abc.test^$third-party",
            r"^https?://.*\.test",
        ),
        *(
            "10.0.0.0/8",
            "abc.test other.test",
            "abc.test,games",
            "ftp://abc.test/",
            "search.html",
            "a<b.test",
        ),
        *("address=/abc.test/0.0.0.0", "abc.test:port", "*#top", "/#/"),
    ],
)
def test_a_line_that_is_not_understood_is_reported_and_the_rest_apply(load, folder, entry):
    lists = load(f"one.test\n\n{entry}\ntwo.test\n")
    [problem] = lists.problems
    assert problem.startswith(f"{folder / 'urls.txt'}, line 3: skipped {entry!r}: ")
    assert len(lists.urls) == 2


@pytest.mark.parametrize(
    ("entry", "host", "path"),
    [
        ("bad.test", "bad.test", "/any/page"),
        ("0.0.0.0 bäd.test", "bäd.test", "/"),
        ("http://www.bad.test/café/menu.html", "bad.test", "/café/menu.html"),
        ("bad.test/weapon/*", "bad.test", "/weapon/axe"),
        ("*/log/out*", "bad.test", "/my/log/outside"),
    ],
)
def test_no_spelling_gets_past_a_rule_and_near_misses_all_do(load, entry, host, path):
    rules, random = load(entry).urls, Random(entry)
    near_host, near_path = (host, path.replace("/log", "/blog")) if entry[0] == "*" else (f"so{host}", path)
    for _ in range(300):
        url = respell_url(host, path, random)
        assert rules.match(url), url
        assert url_key(url) == url_key(f"http://{host}{path}")
        assert not rules.match(respell_url(near_host, near_path, random))


def test_wildcards_agree_with_a_plain_glob(load):
    random = Random(1)

    def some(letters, most):
        return "".join(random.choices(letters, k=random.randint(1, most)))

    paths = ["/" + "/".join(some("ab", 3) for _ in range(random.randint(1, 3))) for _ in range(200)]
    for _ in range(60):
        globs = ["/" + "/".join(some("aab*", 3) for _ in range(random.randint(1, 2))) + "b" for _ in range(3)]
        rules = load("\n".join(f"http://x.test{glob}" for glob in globs)).urls
        expected = [any(fnmatch.fnmatchcase(path, glob) for glob in globs) for path in paths]
        assert [bool(rules.match(f"http://x.test{path}")) for path in paths] == expected, globs


def test_many_stars_do_not_make_matching_hang(load):
    rules = load("*" + "a*" * 40 + "b\n*/" + "a*" * 40 + "c?" + "a*" * 20 + "d").urls
    assert not rules.match(f"http://x.test/b/{'a' * 2000}?{'a' * 2000}")


@pytest.mark.parametrize(
    "url", ["", "doc 1", "cran:12", "file:///a", "http://[", "http://a:b:c/\n", "//", "\ud800"]
)
def test_any_string_has_a_key_of_one_line(load, url):
    assert url_key(url).isprintable()
    assert load("abc.test\n*/x").urls.match(url) is None


SITE = (
    "a.test/ a.test/news a.test/news/1 a.test/news?p a.test/newsroom a.test:81/news/2 b.a.test/news ba.test/"
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a.test", SITE.removesuffix(" ba.test/")),
        ("test", SITE),
        ("https://WWW.a.test/news/", "a.test/news a.test/news/1 a.test/news?p a.test:81/news/2"),
        ("a.test:81", "a.test:81/news/2"),
        ("a.test:81/news", "a.test:81/news/2"),
        ("b.a.test", "b.a.test/news"),
        ("[::", ""),
    ],
)
def test_site_ranges(text, expected):
    urls = sorted(SITE.split(), key=url_key)
    ranges = site_ranges(text, [url_key(url) for url in urls])
    assert sorted(url for start, end in ranges for url in urls[start:end]) == sorted(expected.split())
