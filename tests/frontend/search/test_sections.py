from frontend import SearchEngine

LINES = ["Kit", "Red boots.", "Walks", "Wear red boots.", "Hats", "Red ones.", "Red boots", "In the shop."]
PAGE = {
    "url": "https://a.test/kit",
    "title": "Kit",
    "text": "\n".join(LINES),
    "headings": [{"text": LINES[line], "level": 2 if line else 1, "line": line} for line in (0, 2, 4, 6)],
    "anchors": [{"fragment": f"s{line}", "line": line} for line in (0, 2, 4, 6)],
}


def sections(output, query):
    (hit,) = SearchEngine.open(output).search(query).results
    return [(section.url.partition("#")[2], section.title) for section in hit.sections]


def test_sections_that_have_the_whole_query_are_listed_best_first(publish):
    output = publish([PAGE])
    assert sections(output, "the red boots") == [("s6", "Red boots"), ("s2", "Walks")]
    assert sections(output, "hats") == []
    (output.parent / "blacklists/words.txt").write_text("walks")
    assert sections(output, "red") == [("s6", "Red boots"), ("s4", "Hats")]


def test_the_pages_of_a_pdf_are_sections(publish):
    anchors = [{"fragment": f"page={line + 1}", "line": line} for line in range(3)]
    output = publish([{"url": "https://a.test/a.pdf", "text": "boots\nhats\nboots", "anchors": anchors}])
    assert sections(output, "boots") == [("page=1", "Page 1"), ("page=3", "Page 3")]
