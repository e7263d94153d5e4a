"""An embedding model: turns a text into a vector, on onnxruntime."""

import os
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
import xxhash

from index_builder.arrays import Array
from index_builder.collection.manifest import sum_file
from index_builder.errors import OrbwebError
from index_builder.meaning.settings import Pooling

_MOST_TOKENS = 192  # the rest of a text is not read
_MOST_CHARACTERS = 16 * _MOST_TOKENS
_UNRELATED = (
    "how to bake rye bread",
    "the orbit of a comet",
    "appeal against a parking fine",
    "symptoms of a sprained ankle",
    "reset the router's firmware",
    "medieval wool trade",
    "tuning a violin",
    "interest on a savings account",
)


class ModelError(OrbwebError):
    """The model cannot be fetched or run."""


class ModelCard(msgspec.Struct, frozen=True):
    """How to use a model's weights."""

    name: str
    languages: list[str]  # such as "en"; empty if it knows all
    pooling: Pooling = "mean"
    query_prefix: str = ""
    passage_prefix: str = ""

    def knows(self, language: str) -> bool:
        return not self.languages or language.partition("-")[0] in self.languages


class Model:
    """Any number of threads may use it. Pickled, it carries its files, so a cluster's workers need no copy.

    Texts are run one at a time. On one core that is as fast as a batch, and a quantized model would make each
    vector depend on the other texts of its batch.
    """

    def __init__(self, card: ModelCard, weights: Path, tokenizer: Path) -> None:
        self.card, self.weights, self.tokenizer = card, weights, tokenizer
        self._contents: tuple[bytes, str] | None = None

    def __getstate__(self) -> dict[str, object]:
        contents = self._contents or (self.weights.read_bytes(), self.tokenizer.read_text("utf-8"))
        return {"card": self.card, "_contents": contents}

    @cached_property
    def fingerprint(self) -> str:
        """The same for models that give a passage the same vector."""
        sums = sum_file(self.weights), sum_file(self.tokenizer)
        return xxhash.xxh3_64_hexdigest(
            msgspec.json.encode([sums, self.card.pooling, self.card.passage_prefix])
        )

    @cached_property
    def dimensions(self) -> int:
        return len(self.embed_query("a"))

    @cached_property
    def baseline(self) -> float:
        """The mean cosine of a query and a passage on another topic. Models differ: it is 0.05 or 0.75."""
        passages = [self._embed(self.card.passage_prefix + text) for text in _UNRELATED]
        cosines = np.array([*map(self.embed_query, _UNRELATED)]) @ np.transpose(passages)
        return float(cosines.mean(where=~np.eye(len(cosines), dtype=bool)))

    def load(self) -> Self:
        """Reads the files now, and raises ModelError if they are not an embedding model's."""
        try:
            self.dimensions  # noqa: B018
        except Exception as error:  # both libraries raise plain exceptions
            raise ModelError(f"The model {self.card.name} cannot be run: {str(error)[:200]}.") from error
        return self

    def embed_query(self, query: str) -> Array:
        """A unit vector of float32."""
        return self._embed(self.card.query_prefix + query)

    def has_word(self, word: str) -> bool:
        """Whether its vocabulary has the word whole."""
        encode = self._runtime[3]
        return len(encode(word[:_MOST_CHARACTERS]).ids) <= len(encode("a").ids)

    def embed_passages(self, texts: list[str]) -> Array:
        return quantized(np.array([self._embed(self.card.passage_prefix + text) for text in texts]))

    def _embed(self, text: str) -> Array:
        session, inputs, output, encode = self._runtime
        text = text[:_MOST_CHARACTERS].encode(errors="replace").decode()  # a query may hold lone surrogates
        ids = np.array([encode(text).ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector: Array = session.run([output], {name: known[name] for name in inputs})[0][0]
        if vector.ndim > 1:  # one row for each token
            pooling = self.card.pooling
            vector = vector.mean(axis=0) if pooling == "mean" else vector[0 if pooling == "cls" else -1]
        return np.asarray(vector / np.linalg.norm(vector), np.float32)

    @cached_property
    def _runtime(self) -> tuple[Any, list[str], str, Any]:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or onnxruntime reports its use to its makers
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        weights, vocabulary = self._contents or (self.weights, self.tokenizer.read_text("utf-8"))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        outputs = [output.name for output in session.get_outputs()]
        tokenizer = Tokenizer.from_str(vocabulary).compile()
        return (
            session,
            [each.name for each in session.get_inputs()],
            "sentence_embedding" if "sentence_embedding" in outputs else outputs[0],
            partial(tokenizer.encode, padding=None, truncation=Truncation(_MOST_TOKENS)),
        )


def quantized(vectors: Array) -> Array:
    """Each row as int8, scaled to fill that range."""
    scaled: Array = np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-9)))
    return scaled.astype(np.int8)
