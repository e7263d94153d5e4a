"""The docs name every command, option, setting, route and field, and none of their links is dead."""

import re
import tomllib

import click
import pytest

from frontend.cli import COMMANDS, main
from frontend.cli.export import COLUMNS
from frontend.web.app import ROUTES
from index_builder.records import Page
from tests.docs.reading import DOCS, PROJECT, code_spans, name_of, prose, table_under

# Where each command's own options are described; the rest are in commands.md.
HOMES = {"crawl": "crawling", "serve": "deploying", "block": "blacklists", "prune": "collections"}
SHARED = {"--output", "--blacklists", "--ignore"}


def named_in(page, section=None):
    text = prose(PROJECT / f"docs/{page}.md")
    if section and f"\n## {section}\n" in text:
        text = text.partition(f"\n## {section}\n")[2].partition("\n## ")[0]
    return set(re.findall(r"[\w./-]+", " ".join(code_spans(text))))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_documented(name):
    options = [option for option in main.get_command(None, name).params if isinstance(option, click.Option)]
    flags = {flag for option in options for flag in option.opts + option.secondary_opts}
    assert {name, *SHARED} <= named_in("commands")
    assert flags - SHARED - named_in(HOMES.get(name, "commands"), name) == set()


def test_every_route_and_field_is_documented():
    assert {route for route in ROUTES if not route.endswith("siterestrict")} - named_in("api") == set()
    assert set(Page.__struct_fields__) - named_in("collections", "Records") == set()
    for [what], _, fields in table_under(PROJECT / "docs/commands.md", "export")[1:]:
        assert set(COLUMNS[what].split()) <= set(fields)


def anchors(doc):
    headings = re.findall(r"(?m)^#+ (.*)", prose(doc))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(doc):
    """Each link within the project, as its file and its fragment."""
    text = re.sub(r"`[^`]*`", "", prose(doc))
    for link in re.findall(r"\]\(([^)\s]+)", text) + re.findall(r'(?:src|href|srcset)="([^"]+)"', text):
        if "://" not in link:
            path, _, fragment = link.partition("#")
            yield (doc.parent / path).resolve() if path else doc, fragment


@pytest.mark.parametrize("doc", DOCS, ids=name_of)
def test_no_link_is_dead(doc):
    dead = [
        (path, part) for path, part in links(doc) if not path.exists() or (part and part not in anchors(path))
    ]
    assert dead == []


@pytest.mark.parametrize("doc", DOCS, ids=name_of)
def test_every_source_path_exists(doc):
    spans = code_spans(prose(doc))
    paths = [
        span for span in spans if re.fullmatch(r"(frontend|index_builder|scrapy_project|tests)/[\w/.]*", span)
    ]
    assert [path for path in paths if not (PROJECT / path).exists()] == []


def test_the_readme_leads_to_every_page():
    assert set(PROJECT.glob("docs/*.md")) - {path for path, _ in links(PROJECT / "README.md")} == set()


def test_the_changelog_starts_with_the_version_of_the_package():
    """Pip does not upgrade from a wheel or a git URL that has the installed version's number."""
    version = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["version"]
    assert re.findall(r"(?m)^## (.*)", prose(PROJECT / "CHANGELOG.md"))[0] == version
