from contextlib import ExitStack

import pytest

from tests.site import Site


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Starts loopback sites, and moves into an empty folder to crawl them from."""
    monkeypatch.chdir(tmp_path)
    with ExitStack() as sites:
        yield lambda *args, **options: sites.enter_context(Site(*args, **options))
