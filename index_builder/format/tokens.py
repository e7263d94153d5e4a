"""What each token of the stored text spells, and which words it holds.

A chunk takes a token for each of its positions, or one if it has none. The first token spells the whole chunk,
and the others are *silent*: they only say which words stand at their place.
"""

from typing import NamedTuple, Self

from index_builder.format.container import Container, ContainerWriter
from index_builder.format.groups import Groups
from index_builder.format.strings import Strings
from index_builder.format.token_code import TokenCode
from index_builder.kernels import Array


class WordTokens(NamedTuple):
    offsets: Array  # by word
    tokens: Array
    first_bytes: Array  # by token

    @classmethod
    def read(cls, container: Container, name: str, code: TokenCode, words: int) -> Self:
        return cls(*read_token_words(container, name).inverted(words), code.first_bytes())


def read_token_words(container: Container, name: str) -> Groups:
    return Groups.read(container, f"{name}.words")


def read_spellings(container: Container, name: str) -> Strings:
    return Strings.read(container, f"{name}.spellings")


def write_tokens(writer: ContainerWriter, name: str, spellings: Strings, words: Groups) -> None:
    spellings.write(writer, f"{name}.spellings")
    words.write(writer, f"{name}.words")
