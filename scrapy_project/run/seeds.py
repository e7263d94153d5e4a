"""Seeds as people type them: with or without a scheme, several at once, `@FILE`, or a local folder."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from index_builder.config import read_text
from index_builder.errors import OrbwebError, UsageError
from index_builder.typed_urls import guess_url, has_scheme, route_of
from index_builder.urls import host_of, origin_of, path_of, tidy


class Seeds(NamedTuple):
    urls: list[str]
    guessed: list[str]
    folders: dict[str, str]


def parse_seeds(typed: str | list[str], public_url: str | None, keeps_routes: bool = False) -> Seeds:
    if public_url is not None:
        return _folder_seed(typed, public_url)
    words = [word for item in ([typed] if isinstance(typed, str) else typed) for word in _words(item)]
    urls = {word: _parse_url(word, where) for word, where in words}
    if keeps_routes:
        urls = {word: url + route_of(word) for word, url in urls.items()}
    if not urls:
        raise UsageError("No seed was given. Give the URL to start from, such as https://www.example.edu/.")
    guessed = [url for word, url in urls.items() if url.startswith("https:") and not has_scheme(word)]
    return Seeds(list(dict.fromkeys(urls.values())), guessed, {})


def _words(item: str) -> Iterator[tuple[str, str]]:
    """Each seed, with where it was written."""
    for word in [item] if item.startswith("@") and Path(item[1:]).is_file() else item.split():
        if not word.startswith("@"):
            yield word.strip(",;"), ""
            continue
        for number, line in enumerate(read_text(Path(word[1:]).expanduser(), "seeds").splitlines(), 1):
            for listed in re.sub(r"(^|\s)#.*", "", line).split():
                if listed := listed.strip(",;\"'<>"):
                    yield listed, f" (line {number} of {word[1:]})"


def _parse_url(word: str, where: str = "") -> str:
    if not has_scheme(word) and (
        word.startswith((".", "/", "~")) or ("." not in word and Path(word).is_dir())
    ):
        raise UsageError(f"The seed {word!r}{where} is a path. To crawl a folder, give its --public-url too.")
    url = guess_url(word)
    if url and "@" in host_of(url):
        raise UsageError(
            f"A seed{where} has a user name in it, which would be stored with every page. "
            "Put it in a file for --credentials, or in ORBWEB_CREDENTIALS."
        )
    if not url or not re.search(r"[.:/]|^localhost$", word):
        raise UsageError(
            f"The seed {word!r}{where} is not an http or https URL. Write it like https://example.edu/."
        )
    return tidy(url)


def _folder_seed(typed: str | list[str], public_url: str) -> Seeds:
    names = [typed] if isinstance(typed, str) else typed
    if len(names) != 1 or not (folder := Path(names[0]).expanduser()).is_dir():
        raise UsageError(f"--public-url goes with one local folder, and {' '.join(names)!r} is not one.")
    if not any(folder.iterdir()):
        raise OrbwebError(f"The folder {folder} is empty. Build the site into it first.")
    url = _parse_url(public_url.strip())
    url = origin_of(url) + path_of(url).removesuffix("index.html").removesuffix("/") + "/"
    return Seeds([url], [], {url: str(folder.resolve())})
