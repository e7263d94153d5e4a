import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from msgspec.structs import asdict

from frontend.cli import COMMANDS
from frontend.cli.init import SETTINGS_TEMPLATE
from frontend.web.settings import ServeSettings
from index_builder.config import TABLES, Folders, read_folders, read_section
from index_builder.errors import UsageError
from scrapy_project.options import WHOLE_SITES, Access
from tests.commands import found, orbweb, write_records
from tests.settings_tables import STRUCTS


def uncommented(examples):
    lines = [
        line for line in SETTINGS_TEMPLATE.read_text().splitlines() if examples or "# example" not in line
    ]
    return re.sub(r"(?m)^# (\w+ = )", r"\1", "\n".join(lines))


def test_the_template_names_every_setting_and_each_is_valid():
    Path("orbweb.toml").write_text(uncommented(examples=True))
    settings = tomllib.loads(uncommented(examples=True))
    assert tuple(STRUCTS) == TABLES
    assert set(settings) == {*Folders.__struct_fields__, *TABLES}
    assert read_folders().output == "output"
    for name, struct in STRUCTS.items():
        assert set(settings[name]) == set(struct.__struct_fields__)
        assert asdict(read_section(name, struct)) == settings[name]


def test_the_template_shows_the_true_defaults():
    settings = tomllib.loads(uncommented(examples=False))
    for name, struct in STRUCTS.items():
        defaults = asdict(WHOLE_SITES) | asdict(Access()) if name == "crawl" else asdict(struct())
        assert settings[name] == {key: defaults[key] for key in settings[name]}


def test_init_writes_a_project_and_never_overwrites():
    assert orbweb("init").count("Wrote") == 8
    ours = Path(__file__).parents[3]
    for name in ("scrapy.cfg", "blacklists/urls.txt", "blacklists/words.txt", "blacklists/ignore.txt"):
        assert Path(name).read_text() == (ours / name).read_text()
    Path("blacklists/urls.txt").write_text("mine.test")
    assert orbweb("init").count("Kept") == 8
    assert Path("blacklists/urls.txt").read_text() == "mine.test"


def test_folders_given_to_init_hold_for_later_commands():
    orbweb("init --output 'my data' --blacklists lists")
    Path("lists/urls.txt").write_text("b.test")
    write_records(
        Path("in.jsonl"), {"url": "http://a.test/", "text": "cat"}, {"url": "http://b.test/", "text": "cats"}
    )
    orbweb("index in.jsonl")
    assert found("cat") == ["http://a.test/"]
    assert sorted(path.name for path in Path().iterdir() if path.is_dir()) == ["lists", "my data"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[serve]\nprot = 1", "no setting 'prot' under .serve.* port"),
        ("[serve]\nport = 'x'", "Expected `int`, got `str` - at `port`"),
        ("[sreve]\nport = 1", r"no setting 'sreve' .*\[serve\]"),
        ("serve = 1", "Expected `object`"),
        ("[serve\n", "not valid TOML.*line 1"),
    ],
)
def test_a_wrong_setting_is_named(text, message):
    Path("orbweb.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_folders(), read_section("serve", ServeSettings)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_may_be_saved_by_notepad(encoding):
    Path("orbweb.toml").write_text('[serve]\nname = "École"\n', encoding=encoding, newline="\r\n")
    assert read_section("serve", ServeSettings).name == "École"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_takes_the_three_paths(command):
    text = orbweb(f"{command} --help")
    assert [name for name in ("--output", "--blacklists", "--ignore") if name not in text] == []


def test_help_loads_nothing_heavy():
    script = """
import sys
from frontend.cli import COMMANDS, main
for command in COMMANDS:
    main([command, "--help"], standalone_mode=False)
assert not {"numba", "numpy", "scrapy", "starlette"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.DEVNULL)


@pytest.mark.parametrize(
    "line",
    ["search a", "lookup", "export pages", "why a.test", "status", "index", "rollback", "prune"],
)
def test_a_missing_index_is_one_sentence_and_leaves_no_trace(line):
    assert (
        orbweb(line, status=1)
        == "Error: There is no index in output yet. Make one with `orbweb crawl URL`.\n"
    )
    assert list(Path().iterdir()) == []


def test_a_mistyped_command_gets_a_suggestion():
    assert "Did you mean 'search'?" in orbweb("serach cat", status=2)


def test_a_downloaded_list_can_be_checked_before_the_first_crawl():
    orbweb("init")
    Path("blacklists/urls.d/hosts").write_text("0.0.0.0 a.test\n<html>\n</html>\n<p a=b>")
    Path("blacklists/urls.d/failed").touch()
    report = orbweb("verify", status=1)
    assert "hosts, line 2: skipped '<html>'" in report
    assert "urls.d/failed is empty" in report
    assert "Blacklists: 1 URL rule, 0 words." in report
