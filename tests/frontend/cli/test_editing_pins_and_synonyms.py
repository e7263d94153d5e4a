"""The operations that the admin page edits `pins.txt` and `synonyms.txt` with."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from frontend.operations.pins import add_pin, list_pins, remove_pin
from frontend.operations.synonyms import add_synonyms, list_synonyms, remove_synonyms
from index_builder.collection import Collection
from index_builder.errors import UsageError
from index_builder.rules.list_files import SHIPPED

URL = "https://a.test/?p=1"


@pytest.fixture
def collection(tmp_path):
    (tmp_path / "lists").mkdir()
    return Collection(tmp_path / "output", tmp_path / "lists")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_an_edit_leaves_the_rest_of_the_file_as_it_was(collection, tmp_path, encoding, newline):
    path, rest = tmp_path / "lists/synonyms.txt", f"# Café{newline}{newline}a => b  # why{newline}"
    path.write_bytes(f"x, y{newline}{rest}".encode(encoding))
    entry = add_synonyms(collection, ["hols"], ["holidays", "half term"])
    assert [(it.phrases, it.targets) for it in list_synonyms(collection)][1:] == [
        (["a"], ["b"]),
        (["hols"], ["holidays", "half term"]),
    ]
    assert remove_synonyms(collection, entry) and remove_synonyms(collection, "x, y")
    assert not remove_synonyms(collection, entry)
    assert path.read_bytes() == rest.encode(encoding)


@pytest.mark.parametrize(
    "between", ["\n", "\r\n", "\u2028", "\t", ", ", " = ", "=>", " # ", ' "#', "://", ";"]
)
def test_typed_text_never_becomes_syntax(collection, between):
    add_pin(collection, [f"term{between}dates", "c#"], URL)
    add_synonyms(collection, [f"#term{between}dates", "c#"])
    assert [(pin.phrases, pin.url) for pin in list_pins(collection)] == [(["term dates", "c#"], URL)]
    assert [(it.phrases, it.targets) for it in list_synonyms(collection)] == [(["term dates", "c#"], [])]


def test_what_means_nothing_is_refused(collection, tmp_path):
    for phrases, url in [([], URL), (["?"], URL), (["a"], ""), (["a"], f"{URL}\nb = {URL}"), (["a\0"], URL)]:
        with pytest.raises(UsageError):
            add_pin(collection, phrases, url)
    for phrases, targets in [(["a"], []), (["a", "a"], []), ([], ["a"]), (["a", "b"], ["=>"])]:
        with pytest.raises(UsageError):
            add_synonyms(collection, phrases, targets)
    assert not any((tmp_path / "lists").iterdir())


def test_editors_who_act_at_once_lose_nothing(collection, tmp_path):
    def edit(number):
        entry = add_pin(collection, [f"word{number}"], URL)
        assert number % 2 or remove_pin(collection, entry)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(edit, range(12)))
    assert {pin.phrases[0] for pin in list_pins(collection)} == {f"word{n}" for n in range(1, 12, 2)}
    assert (tmp_path / "lists/pins.txt").read_text().startswith((SHIPPED / "pins.txt").read_text())
