import numpy as np
import pytest

from index_builder.format.codecs import token_code
from index_builder.format.container import FILE_NAME, Container, ContainerWriter
from index_builder.format.lines import LINE_KINDS, OPENING_KINDS
from index_builder.format.stored_text import StoredText, rest_of, takes_position, token_at, write_text
from index_builder.jit.kernels import kernel


@kernel
def read_each(text, numbers, are_words):
    for at in range(len(numbers)):
        numbers[at], are_words[at] = token_at(text, at, rest_of(text, at)), takes_position(text, at)


@pytest.mark.parametrize(
    ("tokens", "separator_share", "most_longest"),
    [(1, 0, 48), (1, 1, 48), (200, 0.1, 48), (20_000, 0.05, 48), (90_000, 0.9, 48), (150_000, 0.01, 1)],
)
def test_any_token_reads_back_from_any_place(tmp_path, monkeypatch, tokens, separator_share, most_longest):
    monkeypatch.setattr(token_code, "_MOST_LONGEST", most_longest)
    random = np.random.default_rng(tokens)
    counts = 10**6 // random.permutation(np.arange(1, tokens + 1))
    words = np.where(random.random(tokens) < separator_share, -1, random.integers(0, 5000, tokens))
    code, order = token_code.plan_code(counts, words)
    assert sorted(order) == list(range(tokens))
    assert code.sizes.max() == (3 if most_longest == 1 else 2)

    numbers = random.permutation(np.arange(LINE_KINDS + tokens))
    codes = [value.to_bytes(4, "little") for value in code.codes()[numbers].tolist()]
    firsts = np.array([value[0] for value in codes], np.uint8)
    rests = np.frombuffer(b"".join(value[1 : 1 + code.sizes[value[0]]] for value in codes), np.uint8)
    pieces = np.split(firsts, np.sort(random.integers(0, len(firsts), 20)))
    with (tmp_path / FILE_NAME).open("wb") as file:
        writer = ContainerWriter(file)
        write_text(writer, "text", code, pieces, [rests], np.array([len(numbers)]))
        writer.finish()

    read, are_words = np.empty_like(numbers), np.empty(len(numbers), bool)
    read_each(StoredText.read(Container(tmp_path), "text"), read, are_words)
    assert read.tolist() == numbers.tolist()
    assert (
        are_words.tolist()
        == np.append(np.arange(LINE_KINDS) < OPENING_KINDS, words[order] >= 0)[numbers].tolist()
    )


def test_the_commonest_tokens_take_one_byte():
    counts = 10**6 // np.arange(1, 30_001)
    code, order = token_code.plan_code(counts, np.arange(len(counts))[::-1])
    sizes = np.empty_like(counts)
    sizes[order] = code.sizes[code.first_bytes()[LINE_KINDS:]]
    assert sizes.tolist() == sorted(sizes)
    assert [sizes[100], sizes[5000], sizes[-1]] == [0, 1, 2]
