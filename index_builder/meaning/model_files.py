"""Finds the model that the settings name: in a folder, in the hub's cache, in the collection, or on the hub."""

import json
import logging
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from index_builder.errors import OrbwebError
from index_builder.meaning.model import Model, ModelCard, ModelError
from index_builder.meaning.settings import DEFAULT_MODEL, MeaningSettings, Pooling
from index_builder.meaning.vector_file import read_vectors, stored_model
from index_builder.wording import file_size

_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_HUB_SECONDS = 3

# Smallest first. The hub's exporters use these names.
_WEIGHTS = [
    folder + name
    for name in ("model_quantized.onnx", "model_int8.onnx", "model_quint8_avx2.onnx", "model.onnx")
    for folder in ("onnx/", "")
]
_TOKENIZER, _README = "tokenizer.json", "README.md"
_POOLING, _PROMPTS = "1_Pooling/config.json", "config_sentence_transformers.json"


def expected_card(settings: MeaningSettings) -> ModelCard:
    """What is known of the model before it is fetched. Another than the default may know any language."""
    name = settings.model or DEFAULT_MODEL
    return _overridden(ModelCard(name, ["en"] if name == DEFAULT_MODEL else []), settings)


def find_model(settings: MeaningSettings, generations: list[Path], announce: Callable[[str], None]) -> Model:
    """The model, loaded. `announce` is given a sentence before any download."""
    name = settings.model or DEFAULT_MODEL
    if Path(name).is_absolute():
        model = _in_folder(name, Path(name))
    else:
        repository, _, revision = name.partition("@")
        revision = revision or (_DEFAULT_REVISION if repository == DEFAULT_MODEL else "main")
        model = (
            _in_cache(name, repository, revision)
            or _in_collection(name, generations)
            or _in_folder(name, _download(repository, revision, announce))
        )
    model.card = _overridden(model.card, settings)
    return model.load()


def _overridden(card: ModelCard, settings: MeaningSettings) -> ModelCard:
    given = {name: getattr(settings, name) for name in ("pooling", "query_prefix", "passage_prefix")}
    given["languages"] = None if settings.languages is None else _language_codes(settings.languages)
    return replace(card, **{name: value for name, value in given.items() if value is not None})


def _language_codes(tags: list[Any]) -> list[str]:
    # YAML reads Norwegian's `no` as False.
    names = ("no" if tag is False else str(tag).strip().lower().replace("_", "-") for tag in tags)
    return sorted({name.partition("-")[0] for name in names} - {"multilingual"})


def _weights_among(name: str, files: Collection[str]) -> str:
    if _TOKENIZER not in files or not (weights := next((each for each in _WEIGHTS if each in files), None)):
        raise ModelError(
            f"The model {name} needs {_TOKENIZER}, and weights in model.onnx or onnx/model.onnx."
        )
    return weights


def _in_folder(name: str, folder: Path) -> Model:
    weights = _weights_among(name, [each for each in (*_WEIGHTS, _TOKENIZER) if (folder / each).is_file()])
    try:
        return Model(_read_card(name, folder), folder / weights, folder / _TOKENIZER)
    except Exception as error:  # the files are anyone's JSON and YAML
        raise ModelError(f"The files that describe the model {name} cannot be read: {error}.") from error


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _read_card(name: str, folder: Path) -> ModelCard:
    from huggingface_hub import metadata_load

    modes, prompts = _read_json(folder / _POOLING), _read_json(folder / _PROMPTS)
    pooling: Pooling = "mean"
    if modes.get("pooling_mode_cls_token") or modes.get("pooling_mode") == "cls":
        pooling = "cls"
    elif modes.get("pooling_mode_lasttoken") or modes.get("pooling_mode") == "lasttoken":
        pooling = "last"
    prefixes = prompts.get("prompts") or {}
    metadata = ((folder / _README).exists() and metadata_load(folder / _README)) or {}
    tags = metadata.get("language") or ("multilingual" if "multilingual" in Path(name).name.lower() else "en")
    languages = _language_codes(tags if isinstance(tags, list) else [tags])
    passage_prefix = prefixes.get("document") or prefixes.get("passage") or ""
    return ModelCard(name, languages, pooling, prefixes.get("query") or "", passage_prefix)


def _in_cache(name: str, repository: str, revision: str) -> Model | None:
    from huggingface_hub import try_to_load_from_cache

    with suppress(ModelError, OSError, ValueError):  # a download was cut short, or the name is not valid
        if isinstance(path := try_to_load_from_cache(repository, _TOKENIZER, revision=revision), str):
            return _in_folder(name, Path(path).parent)
    return None


def _in_collection(name: str, generations: list[Path]) -> Model | None:
    for generation in reversed(generations):
        with suppress(OrbwebError, OSError):
            if (stored := read_vectors(generation)) and stored[0].card.name == name:
                return stored_model(generation, stored[0].card)
    return None


def _download(repository: str, revision: str, announce: Callable[[str], None]) -> Path:
    from huggingface_hub import HfApi, constants, errors, hf_hub_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    constants.HF_HUB_DISABLE_TELEMETRY = True
    disable_progress_bars()
    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)  # it logs the errors that are told here
    try:
        info = HfApi().model_info(repository, revision=revision, files_metadata=True, timeout=_HUB_SECONDS)
        sizes = {file.rfilename: file.size or 0 for file in info.siblings or []}
        # The tokenizer comes last, so a cache that has it has the rest.
        wanted = [_README, _POOLING, _PROMPTS, _weights_among(repository, sizes), _TOKENIZER]
        files = [name for name in wanted if name in sizes]
        size = sum(sizes[name] for name in files)
        announce(
            f"Downloading the model for search by meaning, once: {repository} at revision {str(info.sha)[:7]}"
            f"{f' ({file_size(size)})' if size else ''}, from {constants.ENDPOINT}."
        )
        paths = [hf_hub_download(repository, name, revision=revision) for name in files]
    except ModelError:
        raise
    except errors.HfHubHTTPError as error:
        raise ModelError(
            f"{constants.ENDPOINT} did not give the model {repository} (HTTP {error.response.status_code})."
        ) from error
    except Exception as error:  # the hub's client lets its HTTP library's errors through
        cause = getattr(error, "strerror", None) or f"{constants.ENDPOINT} cannot be reached"
        raise ModelError(f"The model {repository} was not downloaded: {cause}.") from error
    return Path(paths[-1]).parent
