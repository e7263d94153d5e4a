"""What is extracted can be found."""

import json
import re

from frontend import SearchEngine
from scrapy_project.extraction import extract


def test_text_and_lazy_images_are_found_but_markup_is_not(publish):
    html = b"""<h1><tt class="docutils">random</tt> &amp; co</h1><dt>Foo</dt><dd>Bar</dd><strong>M</strong>obile
        <img src="data:image/gif;base64,R0lG" data-src="/c.jpg" alt="cat">"""
    engine = SearchEngine.open(publish([extract("http://a.test/", html, "text/html").page]))
    words = ["random", "foo", "bar", "mobile", "docutils", "amp", "obile"]
    assert [word for word in words if engine.search(word).total] == words[:4]
    assert [hit.image_url for hit in engine.search("cat", type="images").results] == ["http://a.test/c.jpg"]


def test_the_main_text_of_the_saved_pages_is_found(publish, outside_data):
    folder = outside_data / "pages"
    cases = json.loads((folder / "index.json").read_bytes())
    pages = [extract(case["url"], (folder / case["file"]).read_bytes(), "text/html").page for case in cases]
    engine = SearchEngine.open(publish(pages))
    missed = []
    for case, page in zip(cases, pages, strict=True):
        for string in case["with"]:
            # The labels start and stop anywhere, so a word that one cuts is completed from the page.
            words = re.search(r"\w*" + r"\s+".join(map(re.escape, string.split())) + r"\w*", page.text)[0]
            phrase = '"' + re.sub('["“”„«»]', " ", words) + '"'
            if page.url not in [hit.url for hit in engine.search(phrase, limit=100).results]:
                missed.append(phrase)
    assert missed == []
