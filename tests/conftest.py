import os
import signal
from pathlib import Path

import pytest

os.environ["ORBWEB_MEANING"] = "off"  # only the tests of meaning download a model and embed
# A shell's background job ignores Ctrl-C, and so would the commands that the tests stop with it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def publish(tmp_path):
    """Builds and publishes a collection of some pages, given as records or dicts, and returns its folder."""
    from tests.publishing import publish_pages

    return lambda pages, urls="", words="": publish_pages(tmp_path, pages, urls, words)


@pytest.fixture
def outside_data():
    if not (folder := os.environ.get("ORBWEB_TEST_DATA")):
        pytest.skip("ORBWEB_TEST_DATA does not name a folder of outside test data")
    return Path(folder)


@pytest.fixture(scope="session")
def model():
    """The default model, which is downloaded the first time."""
    from index_builder.meaning.model import ModelError
    from index_builder.meaning.model_files import find_model
    from index_builder.meaning.settings import MeaningSettings

    try:
        return find_model(MeaningSettings(), [], print)
    except ModelError as error:
        pytest.skip(str(error))
