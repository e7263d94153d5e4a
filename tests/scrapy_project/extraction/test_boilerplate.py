import json

import pytest

from scrapy_project.extraction import extract

STORY = "The robotics club built a rover this term, and drove it all the way across the playing field."
MENU = "".join(f'<li><a href="/{n}">Another story, number {n}</a>' for n in range(3))


def own_lines(page):
    dropped = {line for first, end in page.boilerplate for line in range(first, end)}
    return [line for number, line in enumerate(page.text.split("\n")) if number not in dropped]


def read(html):
    return extract("http://a.test/", html.encode(), "text/html").page


@pytest.mark.parametrize(
    "boilerplate",
    [
        "<nav>Home</nav>",
        "<header>Hill School</header>",
        "<footer>Call us</footer>",
        '<div role="navigation">Home</div>',
        '<div class="mainMenu">Home</div>',
        '<div id="cookie-notice">We use cookies</div>',
        '<aside>Latest<p><a href="/x">Fair</a></aside>',
        f"<div><h2>Read next</h2><ul>{MENU}</ul></div>",
        "<select><option>Deutsch</select>",
        "<p>© 2026 Hill School</p>",
        "<div><h2>Write to us</h2><form>Name</form></div>",
        '<img src="a.png" alt="The field"><p>The field</p>',
        "<p>Welcome</p>",
    ],
)
def test_furniture_is_boilerplate_but_stays_in_the_text(boilerplate):
    page = read(f"{boilerplate}<h1>Rover</h1><p>{STORY}</p>")
    assert own_lines(page) == ["Rover", STORY]
    assert page.text.count("\n") > 1


def test_a_wrapper_with_more_links_than_text_keeps_its_text():
    assert own_lines(read(f"<div><ul>{MENU * 2}</ul><p>{STORY}</div>")) == [STORY]


def test_only_the_title_counts_outside_main():
    page = read(f"<p>Welcome</p><h1>Rover</h1><main><header>By Year 9</header>{STORY}</main><p>Goodbye")
    assert own_lines(page) == ["Rover", "By Year 9", STORY]


@pytest.mark.parametrize(
    "html",
    [
        f"<form><h1>Rover</h1><p>{STORY}</form>",
        f'<p>{STORY}<p>{STORY}<div class="post has-sidebar tag-cookies">Recipe</div>',
        f'<p>{STORY}<p>{STORY}<section id="cookie-objects">Cookie objects</section>',
        f'<p>{STORY}<p>{STORY}<div class="unavailable canvas">Sold out</div>',
        f'<p>{STORY}<p>{STORY}<div class="sidebar">A tip for beginners</div>',
        f'<p>{STORY} See <a href="/a">the long report of the whole journey</a>.',
        f"<h1>Stories</h1><ul>{MENU}</ul>",
        f"<main><p>{STORY}</p><ul>{MENU}</ul></main>",
        f'<p>{STORY}</p><img src="a.png" alt="Ann Lee"><h3>Ann Lee</h3>',
        f"<main>Search</main><p>{STORY}",
        "<figure><figcaption>Ann</figcaption></figure>" * 5,
    ],
)
def test_content_is_not_mistaken_for_it(html):
    assert read(html).boilerplate == []


def test_saved_pages(outside_data):
    """Labels by the authors of trafilatura. Some `without` strings stood in scripts, and are in no text."""
    wanted, unwanted = [], []
    for case in json.loads((outside_data / "pages/index.json").read_bytes()):
        page = extract(case["url"], (outside_data / "pages" / case["file"]).read_bytes(), "text/html").page
        text, own = page.text.replace("\n", " "), " ".join(own_lines(page))
        for label, kept in (("with", wanted), ("without", unwanted)):
            strings = [" ".join(string.split()) for string in case[label]]
            assert label == "without" or [string for string in strings if string not in text] == []
            kept += [string in own for string in strings if string in text]
    assert wanted.count(True) / len(wanted) >= 0.95
    assert unwanted.count(False) / len(unwanted) >= 0.8


@pytest.mark.parametrize(
    "html",
    [
        f'<div class="cookie-banner">{STORY * 3}</div><h1>Pool</h1><p>Closed today.',
        f'<aside id="CookieConsent">{STORY * 3}</aside><h1>Pool</h1><p>Closed today.',
        f'<h1>Pool</h1><p>Closed today.<div id="respond"><h3>Leave a reply</h3><form>{STORY * 5}</form></div>',
        f"<h1>Pool</h1><p>Closed today.</p><form>{STORY}</form>",
    ],
)
def test_a_notice_is_boilerplate_even_if_it_outweighs_the_page(html):
    assert own_lines(read(html)) == ["Pool", "Closed today."]


def test_a_caption_is_content_unless_it_is_a_credit():
    figure = '<div class="mediaobject"><img src="a.png" alt="Before"><div class="caption"><p>{}</div></div>'
    page = read(f"<p>{STORY}" + "".join(map(figure.format, ["Before", "After", "Photo: Ann Lee"])))
    assert own_lines(page) == [STORY, "Before", "After"]
