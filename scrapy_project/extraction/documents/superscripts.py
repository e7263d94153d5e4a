"""Raised text. A footnote's mark is no part of the word before it, but the end of "4th" or "m2" is."""

import re

# Readers put raised text between these two noncharacters.
START, END = "\ufdd0", "\ufdd1"

_RAISED = re.compile(f"{START}([^{START}{END}]*){END}")
_MARK = re.compile(r"(?:\d{1,3}|[a-z]|[ivx]{2,4}|[*†‡§¶]+)(?:[,–-] ?(?:\d{1,3}|[a-z]))*\)?")
_BASE = re.compile(r"(?<![^\W\d])(?:[A-Za-zα-ω]|[cdkmµ]m|ft|yd|mc)\Z")  # a variable or a unit
_ORDINAL = re.compile(r"(?<![^\W\d])[IVX]+\Z")  # as in the French "XIXe"


def raised(text: str) -> str:
    return f"{START}{text}{END}"


def resolve_superscripts(text: str) -> str:
    if START in text or END in text:
        return _RAISED.sub(_resolve, text.replace(END + START, "")).replace(START, "").replace(END, "")
    return text


def _resolve(match: re.Match[str]) -> str:
    text, before = match[1], match.string[max(match.start() - 6, 0) : match.start()]
    if not _MARK.fullmatch(text.strip()):
        return text
    if before[-1:].isalpha():
        if _BASE.search(before) or (text == "e" and _ORDINAL.search(before)):
            return text
        after = match.string[match.end() : match.end() + 1]
        return " " if text != text.strip() or (after.isascii() and after.isalnum()) else ""
    return text if before[-1:].isdigit() and text.isalpha() else f" {text} "
