"""The catalogs, and the choice among them."""

import re
from pathlib import Path

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.frontend import parse_mapping_cfg

import frontend
from frontend.i18n import CATALOGS, read_catalog
from frontend.web.settings import read_settings
from index_builder.errors import UsageError
from tests.frontend.web.serving import attributes, parse, serving, texts

SOURCE = Path(frontend.__file__).parent


@pytest.fixture(scope="module")
def messages():
    with (SOURCE / "locales/babel.cfg").open() as mapping:
        return {message for _, _, message, *_ in extract_from_dir(SOURCE, *parse_mapping_cfg(mapping))}


def forms(text):
    return [text] if isinstance(text, str) else [each for each in text if each is not None]


def placeholders(text):
    return set(re.findall(r"%(?:\(\w+\)s)?", text))


@pytest.mark.parametrize("tag", ["de", "es", "fr"])
def test_a_catalog_has_every_message_and_no_other(messages, tag):
    entries = [entry for entry in read_catalog(tag) if entry.id]
    assert {tuple(forms(entry.id)) for entry in entries} == {tuple(forms(each)) for each in messages}
    assert "Model-translated" in CATALOGS[tag].read_text("utf-8")
    for entry in entries:
        for translation in forms(entry.string):
            assert translation and not entry.fuzzy, entry.id
            assert placeholders(translation) == placeholders(forms(entry.id)[0]), entry.id
            assert not set(translation) & set('<>&"'), "one with placeholders goes into HTML as it is"


@pytest.mark.parametrize(
    ("browser", "lang", "expected"),
    [
        ("", "", ("en", "45 results")),
        ("it, de-CH;q=0.8, fr;q=0.5", "", ("de", "45 Ergebnisse")),
        ("de;q=0.2, es-MX", "", ("es", "45 resultados")),
        ("de", "fr", ("fr", "45 résultats")),
        ("de", "ja", ("de", "45 Ergebnisse")),
        ("*;;;=", "../x", ("en", "45 results")),
    ],
)
def test_the_parameter_comes_before_the_browsers_languages(client, browser, lang, expected):
    tree = parse(
        client.get("/search", params={"q": "lantern", "lang": lang}, headers={"accept-language": browser})
    )
    assert (*attributes(tree, "html", "lang"), *texts(tree, "h1")) == expected


def test_a_chosen_language_stays_through_every_link_and_form(client):
    tree = parse(client.get("/search?q=lantern&lang=fr"))
    assert all("lang=fr" in href for href in attributes(tree, "a[href^='./']", "href"))
    assert attributes(tree, "form [name=lang]", "value") == ["fr"]


def test_the_setting_comes_before_the_browser_and_covers_notices_and_errors(output):
    with serving(output, language="DE") as client:
        client.headers["accept-language"] = "fr"
        assert texts(parse(client.get("/search?q=%2B")), ".notice")[0].startswith(
            "Die Suchanfrage enthält keine"
        )
        assert "2.049 Zeichen, erlaubt sind 2.048" in client.get("/search", params={"q": "a" * 2049}).text
        assert '"language":"de"' in client.get("/widget.js").text
        assert client.get("/api/search?q=%2B").json()["notices"] == ["The query has no words to search for."]
    with pytest.raises(UsageError, match="one of en, de, es, fr"):
        read_settings(language="klingon")
