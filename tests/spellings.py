"""Random spellings of one URL or one word, which a blacklist must all treat alike."""

import unicodedata
from random import Random

_ACCENTED = {"a": "áâä", "e": "éèë", "i": "íï", "o": "óôö", "u": "úü", "n": "ñ", "c": "ç"}


def respell_path(path: str, random: Random) -> str:
    """`path` starts with a slash, and has no query."""

    def character(letter: str) -> str:
        letter = letter.upper() if random.random() < 0.3 else letter
        return "".join(f"%{byte:02x}" for byte in letter.encode()) if random.random() < 0.2 else letter

    slashes = ["/", "/", "/", "//", "/./", "/x/../", "/%2e/", "/y/%2E%2e/"]
    return "".join(random.choice(slashes) + "".join(map(character, name)) for name in path.split("/")[1:])


def respell_url(host: str, path: str, random: Random) -> str:
    host = random.choice([host, host.upper(), host.encode("idna").decode(), host.replace("a", "%61")])
    scheme, port = random.choice(
        [("http", ""), ("https", ""), ("HTTP", ":80"), ("https", ":443"), ("http", ":")]
    )
    user, www, dot = (random.choice(["", "", part]) for part in ("me:pass@", "www.", "."))
    return f"{scheme}://{user}{www}{host}{dot}{port}{respell_path(path, random)}{random.choice(['', '#top'])}"


def respell_word(word: str, random: Random) -> str:
    def character(letter: str) -> str:
        if letter == " ":
            return random.choice([" ", "  ", "\u00a0", "-", "_"])
        chance = random.random()
        if chance < 0.15:
            letter = random.choice(_ACCENTED.get(letter, letter))
        elif chance < 0.2:
            letter = chr(ord(letter) + 0xFEE0)  # full width
        elif chance < 0.25:
            letter += "\u00ad"
        return letter.upper() if random.random() < 0.3 else letter

    spelled = "".join(map(character, word)) + random.choice(["", "", "s", "es", "'s", "’s", "ed", "ING"])
    return unicodedata.normalize(random.choice(["NFC", "NFD"]), spelled)
