"""Reads the version and the language out of a URL, as in `/docs/v2/de/install`."""

import re

import msgspec

_DEVELOPMENT = ("dev", "devel", "develop", "development", "main", "master", "next", "nightly", "beta")
_RELEASED = ("latest", "current", "stable")  # in rising order of preference
# Four digits are a year, and a leading zero marks a month or a chapter.
_NUMBER = (
    r"(?:(?:v|ver|version|release)[-_]?)?(?:0|[1-9]\d{0,2})"
    r"(?:(?:\.(?:\d{1,3}|x)){1,3}(?:[-.]?(?:a|alpha|b|beta|rc|dev)\d*)?|(?:alpha|beta)\d*)?"
)
_VERSION = re.compile(rf"/({'|'.join((_NUMBER, *_DEVELOPMENT, *_RELEASED))})(?=/)", re.IGNORECASE | re.ASCII)
_LANGUAGE = re.compile(
    r"(?:^|/|[._-](?=[\w-]+\.\w+$)|[?&](?:lang|language|locale|hl)=)([a-z]{2,3})(?:[-_](?:[a-z]{2}|han[st]))?(?=[/&.]|$)",
    re.IGNORECASE | re.ASCII,
)


class Edition(msgspec.Struct, frozen=True, gc=False):
    parent: str  # what stands before the version
    version: str
    rest: str

    @property
    def path(self) -> str:
        """What a page's address has in common with those of its other versions."""
        return self.parent + self.rest


def split_version(address: str) -> Edition:
    """`address` has no scheme. The first folder that is named like a version counts."""
    found = _VERSION.search(address.partition("?")[0])
    if not found:
        return Edition(address, "", "")
    return Edition(address[: found.start()], found[1].lower(), address[found.end() :])


def without_language(address: str, language: str) -> str:
    """Only the page's own language counts, so an English page's `/it/` is a department and stays."""
    primary = language.partition("-")[0]
    if primary in address:
        for found in _LANGUAGE.finditer(address):
            if found[1].lower() == primary:
                before, after = address[: found.start()], address[found.end() :]
                if not before:
                    return after.removeprefix(".")
                return before + (after.replace("&", "?", 1) if found[0][0] == "?" else after)
    return address


def newness(version: str) -> tuple[int, ...]:
    """A sort key. No version counts as the current one, and what is not yet released comes last."""
    if version in _RELEASED or not version:
        return 3, _RELEASED.index(version) if version else len(_RELEASED)
    if version in _DEVELOPMENT:
        return (0,)
    is_prerelease = re.search(r"\d[-.]?[abrd]", version)
    return 1 if is_prerelease else 2, *map(int, re.findall(r"\d+", version))
