import random
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from index_builder.build.interning import Interner
from index_builder.format.codecs.strings import Strings
from index_builder.keywords import count_keywords
from index_builder.records import Image, Page
from index_builder.rules import Blacklists
from index_builder.text import chunks
from index_builder.text.analysis import analyze, image_words, words_of
from index_builder.text.chunks import LETTER, chunks_of, class_of
from index_builder.text.folding import fold
from index_builder.text.languages import guess_language

repeatable = settings(derandomize=True, database=None, deadline=None, max_examples=300)
awkward_text = st.text(st.sampled_from("ab C1 _.-'’+#\n\0é\u0301\u00ad猫ก้😀") | st.characters(codec="utf-8"))


@repeatable
@given(awkward_text)
def test_chunks_spell_the_text_exactly(text):
    spelled, after_word = "", False
    for chunk in chunks_of(text):
        is_word = class_of(chunk) == LETTER
        spelled += " " * (is_word and after_word) + chunk
        after_word = is_word
    assert spelled == text


def test_a_text_is_cut_the_same_in_windows(monkeypatch):
    chance = random.Random(2)
    texts = [
        "".join(chance.choices([*"ab  .,é猫😀\n", "e\u0301", "C++", "word "], k=400)) for _ in range(200)
    ]
    whole = [*map(chunks_of, texts)]
    monkeypatch.setattr(chunks, "_WINDOW", 50)
    assert [*map(chunks_of, texts)] == whole


def test_a_long_run_of_marks_is_normalised_in_short_pieces(monkeypatch):
    lengths, normalize = [], unicodedata.normalize
    monkeypatch.setattr(
        unicodedata, "normalize", lambda form, text: lengths.append(len(text)) or normalize(form, text)
    )
    assert fold("É" + "\u0301\u0316" * 5000 + "t") == "et"
    assert max(lengths) < 100


@repeatable
@given(awkward_text)
def test_every_extra_stands_at_an_atom(text):
    for atoms, extras in map(analyze, chunks_of(text)):
        assert all(atoms)
        assert all(word and 0 <= place < len(atoms) for place, word in extras)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("os.path.join()", "os path join os.path.join"),
        ("client.max_retries", "client max retries max_retries client.max_retries"),
        ("HashMap HTTPServer", "hashmap hash map httpserver http server"),
        ("URLs", "urls"),
        ("C++, C# and a+b", "c++ c c# and a b"),
        ("Driver’s l'univers", "driver's l univers l'univers"),
        ("__init__", "init __init__"),
        ("Silben\u00adtrennung", "silbentrennung"),
        ("铁路12306", "铁 路 12306"),
    ],
)
def test_words_of_a_text(text, words):
    assert words_of(text) == words.split()


def test_an_image_has_the_words_of_its_alt_and_file_name_only():
    image = Image("http://a.test/photos/Black%20cat.jpg?size=big", "On a mat")
    assert image_words(image) == ["on", "a", "mat", "black", "cat"]


def test_keywords_are_stems_that_are_neither_noise_nor_blocked(tmp_path):
    (tmp_path / "words.txt").write_text("turnip\n")
    page = Page(url="http://a.test/", title="Cats", text="The cat runs, running to turnips and dogs.")
    assert count_keywords(page, Blacklists.load(tmp_path)) == len(["cat", "run", "dog"])


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The packages are built from source.", "en"),
        ("Die Pakete werden mit der Quelle gebaut und sind nicht groß.", "de"),
        ("Les paquets sont construits avec le code source.", "fr"),
        ("Los paquetes se construyen por el equipo y sus amigos.", "es"),
        ("Пакеты собираются из исходного кода.", "ru"),
        ("パッケージはソースから作られます。", "ja"),
        ("软件包由源代码构建。", "zh"),
        ("12 34", "en"),
    ],
)
def test_an_undeclared_language_is_guessed(text, language):
    assert guess_language(text) == language


@repeatable
@given(
    st.lists(st.lists(st.text("ab\0", max_size=3).map(lambda text: text * 9) | st.text("ab\0"), max_size=30))
)
def test_interning_numbers_strings_as_a_dict_does(batches):
    interner, plain = Interner(capacity=2), {}
    for batch in batches:
        assert interner.add(Strings.of(batch)).tolist() == [
            plain.setdefault(text, len(plain)) for text in batch
        ]
    assert interner.strings.as_text() == list(plain)


def test_runs_of_plain_words_are_cut_as_a_pattern_cuts_them():
    chance = random.Random(1)
    for _ in range(500):
        text = "".join(
            chance.choices(["a", "Bc", " ", ",", "é"], [30, 30, 15, 1, 1], k=chance.randrange(200))
        )
        assert chunks_of(text) == re.findall(r"\w+|[ ,]+", re.sub(r"(?<=\w) (?=\w)", "|", text)), text
