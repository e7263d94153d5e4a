import os
import pickle
import time

import pytest

from index_builder.collection.list_editing import add_entries
from index_builder.errors import OrbwebError, UsageError
from index_builder.rules import Blacklists, Rule, rule_list
from index_builder.rules.editing import rules_of

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "marked-utf-16-be"]


def save(path, text, encoding):
    path.write_bytes(
        ("\ufeff" * encoding.startswith("marked") + text).encode(encoding.removeprefix("marked-"))
    )


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_read_and_grow_alike_however_they_were_saved(load, folder, encoding, newline):
    clean = load("abc.test\nbücher.test/a\nnew.test", 'café\n"hell"\nneu')
    save(folder / "urls.txt", newline.join([" abc.test,,", "", '"# a, b",,', "bücher.test/a\t"]), encoding)
    save(folder / "words.txt", newline.join(["café;;", '"""hell"""', ""]), encoding)
    assert add_entries(folder, "urls", ["abc.test", "new.test"]) == (folder / "urls.txt", ["new.test"])
    add_entries(folder, "words", ["neu"])
    saved = Blacklists.load(folder)
    assert (saved.version, saved.problems) == (clean.version, [])
    assert saved.urls.match("http://new.test/").line == 5


def test_an_entry_in_an_unknown_encoding_is_an_error_but_a_comment_is_not(folder):
    (folder / "words.txt").write_bytes("# é\nhell\n".encode("cp1252"))
    assert len(Blacklists.load(folder).words) == 1
    (folder / "words.txt").write_bytes("hell\ncafé\n".encode("cp1252"))
    with pytest.raises(OrbwebError, match=r"Line 2 of .*words\.txt is not UTF-8"):
        Blacklists.load(folder)


def test_missing_files_mean_the_shipped_defaults_and_a_missing_folder_is_an_error(folder):
    lists = Blacklists.load(folder)
    assert {"the", "of"} <= lists.noise
    assert (lists.version, lists.problems) == (Blacklists.load(None).version, [])
    with pytest.raises(OrbwebError, match="Cannot read the blacklists folder"):
        Blacklists.load(folder / "gone")
    with pytest.raises(OrbwebError, match="Cannot read the list"):
        Blacklists.load(folder, folder / "gone.txt")


def test_more_lists_are_found_in_folders_and_under_windows_names(folder):
    (folder / "urls.d/adult").mkdir(parents=True)
    (folder / "words.d").mkdir()
    for name, text in {
        "URLs.txt.txt": "a.test",
        "urls.d/adult/domains": "b.test",
        "urls.d/hosts~": "c.test",
        "urls.d/.DS_Store": "\0",
        "words.d/more.csv": "hell",
        "noise": "Él\nLa",
    }.items():
        (folder / name).write_text(text, encoding="utf-8")
    lists = Blacklists.load(folder, folder / "noise")
    assert lists.urls.match("http://b.test/") == Rule("b.test", str(folder / "urls.d/adult/domains"), 1)
    assert (len(lists.urls), len(lists.words), lists.noise) == (2, 1, {"el", "la"})


@pytest.mark.parametrize(
    "entry", ["", "a.test\nb.test", "# a.test", "a.test # b", "*", "not a url", "127.0.0.1 localhost"]
)
def test_an_entry_that_would_not_work_cannot_be_added(entry):
    with pytest.raises(UsageError, match="Cannot block"):
        rules_of("urls", [entry])


FORMS = [
    "h{}.test",
    "0.0.0.0 h{}.test",
    "||h{}.test^",
    "WWW.h{}.test # x",
    "h{}.test/a",
    "# h{}.test",
    "h{} ?",
    "*.h{}.test",
]
LONG = "".join(FORMS[number % len(FORMS)].format(number // 2) + "\n" for number in range(400)) + "last.test"


def verdicts(lists):
    urls = [
        f"http://{sub}h{number}.test/{path}"
        for number in range(205)
        for sub in ("", "s.")
        for path in ("", "a")
    ]
    return [bool(lists.urls.match(url)) for url in urls], lists.problems, lists.urls.match("last.test")


@pytest.fixture
def compilations(monkeypatch):
    """Makes a few hundred lines a long list, and counts how often one is compiled."""
    calls, compile_list = [], rule_list._compile
    monkeypatch.setattr(rule_list, "_compile", lambda *given: calls.append(1) or compile_list(*given))

    def start():
        monkeypatch.setattr(rule_list, "LONG_LIST", 500)
        return calls

    return start


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_long_list_means_what_a_short_one_would(load, folder, compilations, encoding):
    expected = verdicts(load(LONG))
    calls = compilations()
    save(folder / "urls.txt", LONG.replace("\n", "\r\n"), encoding)
    assert verdicts(Blacklists.load(folder)) == expected
    assert verdicts(pickle.loads(pickle.dumps(Blacklists.load(folder)))) == expected
    assert Blacklists.load(folder).urls.match("http://a.h1.test/") in [
        Rule("h1.test", str(folder / "urls.txt"), line) for line in (3, 4)
    ]
    assert len(calls) == 1


def test_a_long_list_is_compiled_again_only_if_it_changes_above_its_end(load, folder, compilations):
    calls = compilations()
    version = load(LONG).version
    add_entries(folder, "urls", ["new.test"])
    grown = Blacklists.load(folder)
    assert (grown.urls.match("new.test").line, len(calls)) == (402, 1)
    assert grown.version != version
    assert load(LONG.replace("h0.", "x0.")).urls.match("x0.test").line == 1
    assert len(calls) == 2


def test_a_damaged_or_unwritable_cache_changes_no_verdict(load, tmp_path, compilations):
    compilations()
    expected = verdicts(load(LONG))
    [cache] = (tmp_path / "cache/lists").iterdir()
    cache.write_bytes(cache.read_bytes()[:100] + bytes(200) + cache.read_bytes()[300:])
    assert verdicts(load(LONG)) == expected
    cache.unlink()
    cache.parent.rmdir()
    cache.parent.touch()
    assert verdicts(load(LONG)) == expected


def test_old_entries_leave_the_cache(load, tmp_path, compilations):
    compilations()
    (tmp_path / "cache/lists").mkdir(parents=True)
    for name, age in {"old": 100, "recent": 10}.items():
        (tmp_path / "cache/lists" / name).touch()
        os.utime(tmp_path / "cache/lists" / name, (time.time() - age * 86400,) * 2)
    load(LONG)
    assert [(tmp_path / "cache/lists" / name).exists() for name in ("old", "recent")] == [False, True]
