"""Windows code pages, which older formats name by number."""

import codecs

_NAMES = {1200: "utf-16-le", 10000: "mac-roman", 65001: "utf-8"}


def decode(text: bytes, code_page: int) -> str:
    try:
        return codecs.decode(text, _NAMES.get(code_page, f"cp{code_page}"), "ignore")
    except LookupError:
        return text.decode("cp1252", "ignore")
