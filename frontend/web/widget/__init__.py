"""`/widget.js`: the scripts of this folder as one, with their style sheet and their words in every language."""

import json
import re
from pathlib import Path

from rcssmin import cssmin
from rjsmin import jsmin

from frontend.i18n import CATALOGS, LANGUAGES, read_catalog

FOLDER = Path(__file__).parent
SCRIPTS = "settings.js", "elements.js", "results.js", "searching.js", "events.js"  # they share one scope

_MESSAGE = re.compile(r'(?<=gettext\()"([^"]+)"')


def widget_script(language: str, counts_searches: bool) -> str:
    """`language` is the server's setting, if it has one."""
    code = jsmin("\n".join((FOLDER / name).read_text("utf-8") for name in SCRIPTS))
    code = _MESSAGE.sub(_in_every_language, code)
    style = cssmin((FOLDER / "style.css").read_text("utf-8"))
    served = {"language": language, "languages": LANGUAGES, "countsSearches": counts_searches, "style": style}
    plurals = ["n!=1", *(read_catalog(tag).plural_expr for tag in CATALOGS)]  # gettext's are also JavaScript
    return f"((SERVED,pluralForms)=>{{{code}}})({_json(served)},n=>[{','.join(plurals)}]);"


def _in_every_language(message: re.Match[str]) -> str:
    entries = (read_catalog(tag).get(message[1]) for tag in CATALOGS)
    return _json([message[1], *(entry and entry.string for entry in entries)])


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
