"""Orbweb's default model at full precision, as fastembed runs it on one thread."""

from collections.abc import Callable

from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType

from benchmarks.harness.work import WORK
from index_builder.meaning.settings import DEFAULT_MODEL

_DIMENSIONS = 384


def embedder() -> Callable[[list[str]], object]:
    source = ModelSource(hf=DEFAULT_MODEL)
    TextEmbedding.add_custom_model(
        DEFAULT_MODEL, PoolingType.MEAN, True, source, _DIMENSIONS, "onnx/model.onnx"
    )
    model = TextEmbedding(DEFAULT_MODEL, str(WORK / "fastembed"), threads=1)
    return lambda texts: [*model.embed(texts)]
