import pytest

from index_builder.meaning.model import ModelError
from index_builder.meaning.model_files import find_model
from index_builder.meaning.settings import SWITCH, MeaningSettings


@pytest.fixture(scope="session")
def model():
    """The default model, which is downloaded the first time."""
    try:
        return find_model(MeaningSettings(), [], print)
    except ModelError as error:
        pytest.skip(str(error))


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv(SWITCH, raising=False)
