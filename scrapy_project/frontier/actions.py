"""Links that change something on the site when they are followed. A crawl only reads, so it follows none.

A signed-in crawl can do more harm, so weaker evidence is enough there.
"""

import re
from itertools import starmap
from urllib.parse import parse_qsl, unquote

from index_builder.urls import origin_of, path_of
from scrapy_project.extraction import is_document

LABELLED = "it is labelled"

# Each of these removes something or tells somebody, and is seldom the name of a page.
_STRONG_VERBS = frozenset(
    """approve ban cancel deactivate decline del delete destroy disapprove erase expunge purge reject remove
    revoke spam subscribe trash unapprove unblock unenrol unenroll unfollow unpublish unspam unsubscribe untrash
    unwatch borrar eliminar entfernen loeschen löschen supprimer""".split()  # noqa: SIM905
)
_VERBS = _STRONG_VERBS | frozenset(
    """accept activate add archive block checkin checkout clear clone close confirm copy create disable dismiss
    downvote duplicate edit empty enable enrol enroll flag flush follow hide install join leave like lock
    logoff logout mark markpatrolled move publish react recover register rename renew reset restore revert
    rollback run save send set signout submit toggle undelete undo unflag unhide uninstall unlike unlock update
    upgrade upvote vote watch""".split()  # noqa: SIM905
)
_VERB_START = re.compile(r"(?:delete|remove|unsubscribe|approve)(?!d$|s$|r)")  # as in `deletecomment`

_TOKEN_NAME = re.compile(
    r".*(?:(?<!an)nonce|[cx]srf.*|(?:authenticity|form|verification|request|security|module|session|atl)[_-]?token)"
    r"|_?token|_authenticator|form_key|my_post_key|sectok|sesc|sesskey|wpedittoken|t",
    re.IGNORECASE,
)
_XENFORO_TOKEN = re.compile(r"\d{10},[0-9a-f]{32}")
_RANDOM_HEX = re.compile(r"[0-9a-f]{32}")  # Joomla's token is the parameter's name
_ACTION_NAME = re.compile(r"(?:.*[_.-])?(?:action\d?|act|cmd|command|do|mode|op|operation|sa|task)|_method")
_ROUTE_NAMES = ("q", "r", "route")  # they hold the path where a site has no URL rewriting

_ID = re.compile(r"\d+(?:-[\w-]+)?|(?=.*\d)[\w-]{16,}")
_RECORD = re.compile(r"s/\d+/[^/]+/?$")  # as in /help/tickets/7/delete
_DATE = re.compile(r"/[12]\d{3}/[01]?\d(?:/[0-3]?\d)?(?=/)")  # what follows is a post's title
_SCRIPT = re.compile(r"\.(?:action|as[hp]x|asp|cfm|cgi|do|jspa?|php\d?|pl)$")
_STATIC = re.compile(r"\.(?:x?html?|md|txt|m?js)$")
_HELP_FOLDER = re.compile(
    r"/(?:cli|commands?|docs?|documentation|faqs?|functions?|guides?|handbook|help|how-?tos?|kb|man|manuals?"
    r"|reference|support|tutorials?|wiki)/"
)
_ADMIN_SOFTWARE = re.compile(
    r"/(?:wp-admin|typo3|umbraco)(?:/|$)|/administrator/index\.php|/(?:wp-)?cron\.php"
)
_ADMIN_FOLDER = re.compile(
    r"(?<!/author)(?<!/users)(?<!/user)(?<!/tag)(?<!/category)/(?:adm|admin|admincp|administrator|backend)(?:/|\.php|$)"
)

_SIGN_OUT_URL = re.compile(r"(?<![a-z])(?:log|sign)[-_]?(?:out|off)(?![a-z])|abmelden|deconnexion")
_SIGN_OUT_TEXT = re.compile(
    r"\W*(?:(?:log|sign)[- ]?(?:me )?(?:out|off)|abmelden|(?:se )?déconne\w+|cerrar sesión|выйти)\W*",
    re.IGNORECASE,
)
_BUTTON_TEXT = re.compile(r"\W*(?:move to |mark as )?(\w+)(?: all| now| permanently| this(?: \w+)?)?\W*")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W\d_]+")


def action_of(url: str, signed_in: bool) -> str | None:
    """Why requesting this URL could change something, or None if it looks like a plain read."""
    path = unquote(path_of(url))
    if "?" not in url and (_STATIC.search(path) or is_document(url)):
        return None
    parameters = parse_qsl(url.partition("?")[2].replace(";", "&"), keep_blank_values=True)
    if any(starmap(_is_token, parameters)) and not is_document(url):  # a signed link to a file has one too
        return "it carries an anti-forgery token"
    for name, value in parameters:
        if verb := _parameter_verb(name, value):
            return f"it asks the site to {verb}"
    routes = [f"/{value}" for name, value in parameters if name in _ROUTE_NAMES and "/" in value]
    actions = (_path_action(each, bool(parameters), signed_in) for each in (path, *routes))
    return next(filter(None, actions), None)


def button_action(url: str, text: str) -> str | None:
    """The same for a link that is labelled like a button, and that names what it would act on."""
    label = _BUTTON_TEXT.fullmatch(text.lower())
    if not label or label[1] not in _STRONG_VERBS or is_document(url):
        return None
    path = path_of(url).lower()
    is_its_page = label[1] in unquote(url).lower() or _HELP_FOLDER.search(path) or _STATIC.search(path)
    has_object = "?" in url or any(map(_ID.fullmatch, path.split("/")))
    return f"{LABELLED} {label[1]}" if has_object and not is_its_page else None


def signs_out(url: str, text: str = "") -> bool:
    address = _WORD_START.sub("-", url[len(origin_of(url)) :]).lower()
    return bool(_SIGN_OUT_URL.search(address) or _SIGN_OUT_TEXT.fullmatch(text))


def _is_token(name: str, value: str) -> bool:
    if name == "t":
        return bool(_XENFORO_TOKEN.fullmatch(value))
    return bool(_TOKEN_NAME.fullmatch(name) or (value == "1" and _RANDOM_HEX.fullmatch(name)))


def _parameter_verb(name: str, value: str) -> str | None:
    """As in `action=delete`, `task=articles.trash`, `remove_item=7` or `add-to-cart=7`."""
    if _ACTION_NAME.fullmatch(name.lower()):
        words = _words(value)
        verb = "open its administration" if words == ["admin"] else _first_verb(words, _VERBS)
        return verb if verb != "archive" else None  # far more often a list of old posts
    words = _words(name)
    return "add to a cart" if words[:2] == ["add", "to"] else _first_verb(words[:1], _STRONG_VERBS)


def _path_action(path: str, has_query: bool, signed_in: bool) -> str | None:
    lower = path.lower()
    is_help = bool(_HELP_FOLDER.search(lower))
    *folders, last = _DATE.sub("/date", path).rstrip("/").split("/")
    is_script = bool(_SCRIPT.search(lower))
    is_dynamic = has_query or is_script
    if _ADMIN_SOFTWARE.search(lower) or (
        _ADMIN_FOLDER.search(lower) and not is_help and (signed_in or is_dynamic)
    ):
        return "it leads into an administration area"
    name, _, _ = last.partition(".")
    words, parent = _words(name), folders[-1].lower() if folders else ""
    is_record = _RECORD.search(lower) and not _HELP_FOLDER.search(
        "/".join(["", *folders[-2:]])
    )  # not /docs/15/
    if is_help and not (is_record or (is_dynamic and "/wiki/" not in lower)):
        verb = None
    elif _ID.fullmatch(parent) and len(words) <= 2:  # /node/7/delete, /issues/7/mark_done
        verb = _first_verb(words[:1], _VERBS if len(words) == 1 or "-" not in name else _STRONG_VERBS)
    elif _ID.fullmatch(name):  # /comment/delete/7, /flag/unflag/bookmarks/7
        verbs = _STRONG_VERBS | {"edit", "flag", "unflag", "vote"}
        verb = next((folder for folder in map(str.lower, folders[-2:]) if folder in verbs), None)
    elif is_script and has_query:  # /delete_post.php?id=7
        verb = _first_verb(words, _STRONG_VERBS | {"edit"})
    elif (
        len(words) == 1 and (is_dynamic or signed_in) and "date" not in folders and not _STATIC.search(lower)
    ):
        verb = _first_verb(words, _STRONG_VERBS)
    else:
        verb = None
    return verb and f"it asks the site to {verb}"


def _words(text: str) -> list[str]:
    return _WORD.findall(_WORD_START.sub(" ", text).lower())


def _first_verb(words: list[str], verbs: frozenset[str]) -> str | None:
    for word in words:
        if word in verbs:
            return word
        if start := _VERB_START.match(word):
            return start[0]
    return None
