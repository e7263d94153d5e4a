import json
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest

from scrapy_project.extraction import extract

STORY = (
    "<p>" + "The robotics club built a rover this term, and drove it across the playing field. " * 4 + "</p>"
)
POST = f"<h1>Rover</h1>{STORY}"
TODAY, SOON = (f"{day:%d %B %Y}" for day in (date.today(), date.today() + timedelta(30)))


def date_of(html, url="http://a.test/rover", lang="en-GB"):
    return extract(
        url, f"<html lang={lang}><title>Rover | School</title>{html}".encode(), "text/html"
    ).page.date


def json_ld(*nodes):
    return f'<script type="application/ld+json">{json.dumps({"@graph": nodes})}</script>'


def items(template):
    return "".join(template.format(n=n) for n in (3, 4))


@pytest.mark.parametrize(
    "html",
    [
        json_ld(
            {"@type": "ImageObject", "datePublished": "2019-01-01"},
            {"@type": "BlogPosting", "dateModified": "2025-01-01", "datePublished": "2024-03-09"},
        )
        + POST,
        '<meta property="article:modified_time" content="2025-01-01">'
        f'<meta property="article:published_time" content="2024-03-09T10:00:00+01:00">{POST}',
        f'<meta name="DC.date.issued" content="2024-03-09">{POST}',
        f'<script type="application/ld+json">{{broken</script><meta name=date content="9 March 2024">{POST}',
        f'{POST}<p><span itemprop="datePublished" content="2024-03-09">last spring</span>',
        f'{POST}<abbr class="published" title="2024-03-09">Saturday</abbr>',
        f'<h1>Rover</h1><time datetime="2024-03-09">Saturday</time>{STORY}',
        f"<h1>Rover</h1><p>By Ann Lee | Saturday, March 9th, 2024{STORY}",
        f"<h1>Rover</h1><p>Posted by Ann Lee on 09/03/2024. Updated 1 May 2024{STORY}",
        f"<h1>Rover</h1><dl><dt>Published<dd>9 March 2024<dt>Next review:<dd>1 May 2025</dl>{STORY}",
        f"<p>9 Mar 2024</p>{POST}",
        f"<h1>Rover</h1><p>Submitted by Ann on Sat, 09/03/2024 - 10:00{STORY}",
        f"{POST}<i class=revision-date>9 March 2024</i> <i class=revision-date>1 May 2020</i>",
        f"{POST}<footer>© 2020 School. Last updated on Mar 09, 2024.</footer>",
        f"<header>{TODAY}</header>{POST}<p>This page was last edited on 9 March 2024, at 10:00.",
        '<article class="status-publish"><h1>Rover</h1><p>It is on 1 May 2024.</article><p>Published 9.3.2024',
        f"<h1>Rover</h1><p>9 March 2024{STORY}<div id=comments><p>Posted on 10 March 2024</div>",
        '<meta property="article:published_time" content="2024-03-10T03:00:00Z">'
        f'<h1>Rover</h1><time datetime="2024-03-09T22:00:00-05:00">Saturday</time>{STORY}',
        '<meta name=generator content="MediaWiki"><meta name=dc.issued content=2001-01-02>'
        f"{POST}<p id=footer-info-lastmod>Whatever the words, 9 March 2024 is the day.",
    ],
)
def test_a_page_states_its_date_in_many_ways(html):
    assert date_of(html)[:10] == "2024-03-09"


@pytest.mark.parametrize(
    ("lang", "byline"),
    [
        ("en-US", "03/09/2024"),
        ("de", "Samstag, 9. März 2024, 10:30 Uhr"),
        ("en", "Veröffentlicht am 9. März 2024"),
        ("fr", "Publié le 9 mars 2024"),
        ("es", "9 de marzo de 2024"),
        ("pl", "9 marca 2024"),
        ("ru", "9 марта 2024 г."),
        ("ja", "2024年3月9日"),
    ],
)
def test_a_byline_is_read_in_the_language_of_the_page(lang, byline):
    assert date_of(f"<h1>Rover</h1><p>{byline}<p>Rover", lang=lang) == "2024-03-09"


@pytest.mark.parametrize(
    "html",
    [
        f"<div class=date>{TODAY}</div>{POST}",
        f"<h1>Rover</h1><p>The race is on 9 March 2024.{STORY}",
        f"<h1>Rover</h1><p>The rules were published on 9 March 2024.{STORY}",
        f"<h1>Rover</h1><p>Date: 9 March 2024<p>Venue: the field{STORY}",
        f"<h1>Rover</h1><p>{SOON}{STORY}",
        f'<h1>Rover</h1><time itemprop="startDate" datetime="2024-03-09">Saturday</time>{STORY}',
        json_ld({"@type": "Event", "datePublished": "2024-03-09"}) + POST,
        f'{POST}<ol class="comment-list"><li><time class="published" datetime="2024-03-09">Then</time></ol>',
        f'{POST}<div class="biblioentry"><p>A Book. <span class="pubdate">9 March 2024</span></div>',
        "<h1>Rover</h1><p>Ours.<aside><h2>News</h2><a href=/b>Fair</a> <i class=post-date>9 March 2024</i>",
        f"{POST}<footer><h3>From the blog</h3><a href=/b>Fair</a><br>Posted on 9 March 2024",
        f"<h1>Rover</h1><table><tr><td>Term starts<td>9 March 2024</table>{STORY}",
        f'{POST}<div class="related"><a href="/b">Fair</a><p>Published 9 March 2024</div>',
        "<h1>Rover</h1>" + items("<article><h2><a href=/{n}>Fair</a></h2><p>Posted {n} March 2024</article>"),
        "<h1>Rover</h1><ul>" + items("<li><a href=/{n}>Fair</a> | {n} March 2024"),
        f"<h1>Rover</h1><h2><a href=/b>The only post</a></h2><p>Posted 9 March 2024{STORY}",
        json_ld({"@type": "BlogPosting", "url": "http://a.test/b", "datePublished": "2024-03-09"})
        + f"{POST}<a href=/b>Fair</a>",
        f'<meta http-equiv="last-modified" content="Sat, 09 Mar 2024 10:00:00 GMT">{POST}',
        f'<meta name=date content="1970-01-01T00:00:00Z">{POST}',
    ],
)
def test_other_dates_are_not_the_pages(html):
    assert date_of(html) == ""


def test_the_present_time_is_no_date():
    assert date_of(f'<meta name=date content="{datetime.now(UTC).isoformat()}">{POST}') == ""


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        *(("2024/03/09/rover/", "2024-03-09"), ("news/2024-03-09-rover.html", "2024-03-09")),
        *(("2024/03/09/", ""), ("2024/03/09/page/2/", ""), ("2024/03/rover", "")),
    ],
)
def test_a_url_dates_a_post_but_not_an_archive(path, expected):
    assert date_of(POST, f"http://a.test/{path}") == expected


def test_saved_pages(outside_data):
    """The dates are model-labelled."""
    labels = dict(map(str.split, Path(__file__).with_name("saved_page_dates.tsv").read_text().splitlines()))
    dated = []
    for case in json.loads((outside_data / "pages/index.json").read_bytes()):
        page = extract(case["url"], (outside_data / "pages" / case["file"]).read_bytes(), "text/html").page
        if labels[case["file"]] == "none":
            assert page.date == "", case["file"]
        else:
            dated.append(page.date[:10] == labels[case["file"]])
    assert dated.count(True) / len(dated) >= 0.9
