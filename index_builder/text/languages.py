"""Which stemmer a page gets, and stemming itself."""

import re
from functools import cache, lru_cache

import Stemmer

from index_builder.text.plurals import SINGULARS

# A language is known in the index by its place here, so only add at the end.
LANGUAGES = (
    *("en", "de", "fr", "es", "ru", "it", "pt", "nl", "sv", "da", "no", "fi", "hu", "ro", "tr", "ca"),
    *("el", "ar", "id", "eu", "ga", "hi", "hy", "lt", "ne", "sr", "ta", "yi", "et", "eo", "pl", "cs"),
)
_NUMBERS = {code: number for number, code in enumerate(LANGUAGES)}
_NUMBERS |= {"nb": _NUMBERS["no"], "nn": _NUMBERS["no"]}

_TELLING_WORDS = {
    word: code
    for code, words in {
        "en": "the and of to with that this for from are",
        "de": "der die das und ist nicht mit von für ein eine auf sich den im",
        "fr": "le les et est une dans pour sur pas du au avec sont qui",
        "es": "el los las y por como más pero están muy sus",
        "it": "il che di è per sono della gli più nel",
        "pt": "não uma são também com os em ao",
        "nl": "het een van niet zijn voor ook op",
        "ru": "и в не на что это с по как для",
    }.items()
    for word in words.split()
}
_TELLING_SCRIPTS = {"ja": "[\u3040-\u30ff]", "ko": "[\uac00-\ud7af]", "zh": "[\u4e00-\u9fff]", "ru": "[а-я]"}


def guess_language(text: str) -> str:
    """The language of a page that declares none, from its opening. English unless there are signs of another."""
    opening = text[:400].lower()
    if not opening.isascii():
        for code, script in _TELLING_SCRIPTS.items():
            if len(re.findall(script, opening)) * 6 > len(opening):
                return code
    telling = _TELLING_WORDS.keys() & opening.split()
    votes = ["en", *sorted(map(_TELLING_WORDS.__getitem__, telling))]
    return max(dict.fromkeys(votes), key=votes.count)


@lru_cache(maxsize=1024)
def language_number(tag: str) -> int:
    """English stands in where there is no stemmer: it suits the Latin words in a Chinese page."""
    return _NUMBERS.get(tag.partition("-")[0], 0)


@cache
def _stemmer(language: int) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(LANGUAGES[language], 0)


def stems_of(folded: list[str], language: int) -> list[str]:
    words = [word.removesuffix("'s") for word in folded]
    if LANGUAGES[language] == "en":
        words = [*map(SINGULARS.get, words, words)]
    stems: list[str] = _stemmer(language).stemWords(words)
    if LANGUAGES[language] == "fr":  # without its accent, the ending of `mangées` takes two rounds
        stems = _stemmer(language).stemWords(stems)
    return stems


def page_language(declared: str, text: str) -> str:
    return declared.strip().lower().replace("_", "-") or guess_language(text)
