"""A project that has been copied or moved."""

import json
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import pytest
import xxhash

from tests.commands import exported, found, on_disk, orbweb, write_records


@pytest.fixture
def project(school):
    """The school, in the folder `project`. Gives the site's URL."""
    Path("project").mkdir()
    for name in ("output", "blacklists"):
        shutil.move(name, "project")
    with chdir("project"):
        orbweb("index")
    return school


def write_as_released(output):
    """Orbweb 0.1 did not save where the collection itself was."""
    path = Path(output, "blacklists.json")
    saved = json.loads(path.read_text())["content"]
    content = json.dumps({"blacklists": saved["blacklists"], "ignore": None})
    path.write_text(f'{{"content":{content},"xxh3":"{xxhash.xxh3_64_hexdigest(content.encode())}"}}')


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("flags", ["-r", "-a", "-rL"])
def test_a_copy_obeys_and_edits_its_own_lists(project, flags, released):
    if released:
        write_as_released("project/output")
    subprocess.run(["cp", flags, "project", "copy"], check=True)
    Path("copy/blacklists/words.txt").write_text("purrs\n")
    with chdir("copy"):
        orbweb(f"block {project}dogs/")
    assert found("purrs OR barks", "--output copy/output") == []
    assert len(found("purrs OR barks", "--output project/output")) == 2
    assert Path("project/blacklists/urls.txt").read_text() == "*/banned/*\n"


def test_an_output_folder_that_is_copied_alone_keeps_its_lists(project):
    shutil.copytree("project/output", "backups/output", symlinks=True)
    Path("project/blacklists/words.txt").write_text("purrs\n")
    assert found("purrs OR barks", "--output backups/output") == [f"{project}dogs/"]


def test_a_link_to_the_output_folder_is_no_copy(project):
    Path("other/blacklists").mkdir(parents=True)
    Path("other/output").symlink_to("../project/output")
    Path("project/blacklists/words.txt").write_text("purrs\n")
    assert found("purrs", "--output other/output") == []


@pytest.fixture
def without_links(project, monkeypatch):
    subprocess.run(["cp", "-rL", "project", "copy"], check=True)
    monkeypatch.chdir("copy")
    return project


@pytest.mark.parametrize("first", ["status", "prune", "rollback"])
def test_a_blocked_page_leaves_the_disk_of_a_copy_without_links(without_links, first):
    assert "generation 2." in orbweb("status")
    orbweb(first)
    orbweb(f"block {without_links}cats")
    assert "replaces" not in orbweb("index")
    assert "Would delete Orbweb's copies" in orbweb("prune --dry-run")
    assert on_disk("purrs")
    orbweb("prune")
    assert (on_disk("purrs"), list(Path("output").glob("*.kept"))) == ([], [])
    assert (found("barks"), len(exported("visits"))) == ([f"{without_links}dogs/"], 10)


def test_a_users_own_files_outlive_the_copies_around_them(without_links):
    for name in ("current/notes.txt", "index/notes.txt", "notes.1.kept", "index.1.kept"):
        Path("output", name).write_text("mine")
    with Path("output/pages.jsonl").open("a") as records:
        records.write('{"url": "http://a.test/", "text": "mine"}\n')
    assert "It is yours, so it is never deleted" in orbweb("index")
    assert orbweb("prune").count("stays, since Orbweb did not write it") == 4
    assert len([path for path in on_disk("mine") if ".kept" in str(path)]) == 5
    assert [path.name for path in Path("output").glob("*.kept/**/*")] == ["notes.txt"] * 2
    assert (found("mine"), len(exported("visits"))) == (["http://a.test/"], 12)


def test_a_users_file_is_kept_even_if_it_equals_the_records():
    orbweb(
        f"index --output first {write_records(Path('in.jsonl'), {'url': 'http://a.test/', 'text': 'cat'})}"
    )
    Path("output").mkdir()
    shutil.copyfile("first/pages.jsonl", "output/pages.jsonl")
    orbweb("index")
    orbweb("prune")
    assert len(list(Path("output").glob("pages.jsonl.*.kept"))) == 1
