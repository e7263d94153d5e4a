"""Blocks an address or a word after a preview, and undoes that."""

import re

from frontend.operations import block as blocking
from frontend.operations import lists
from frontend.web.admin.context import Context, Notice, Undo, Values
from index_builder.errors import OrbwebError, UsageError
from index_builder.rules.list_files import Kind
from index_builder.wording import counted

LISTED = 100  # of each kind of entry
KINDS: tuple[Kind, ...] = ("urls", "words")

_ADDRESS = re.compile(r".*://.*|\S*(?:/|\w[.:]\w)\S*")


def page(context: Context) -> Values:
    preview, problem = None, ""
    if context["entry"]:
        try:
            preview = blocking.block(
                context.collection, context["entry"], word=_is_word(context), dry_run=True
            )
        except UsageError as error:
            problem = str(error)
    rules = {
        kind: [rule for found in lists.load(context.collection, kind) for rule in found.rules]
        for kind in KINDS
    }
    return {
        "preview": preview,
        "problem": problem,
        "is_word": _is_word(context),
        "entries": {kind: [rule.text for rule in reversed(rules[kind])][:LISTED] for kind in KINDS},
        "most": LISTED,
    }


def block(context: Context) -> Notice:
    is_word = _is_word(context)
    blocked = blocking.block(context.collection, context["entry"], word=is_word)
    if not (added := [("entry", entry) for entry, is_new in blocked.entries.items() if is_new]):
        return Notice(f"“{context['entry']}” was already blocked.")
    pages = counted(len(blocked.pages), "page")
    effect = f"That hides it on {pages}." if is_word else f"That takes {pages} out of the search."
    undo = Undo("unblock", [("kind", "words" if is_word else "urls"), *added])
    return Notice(f"“{context['entry']}” is blocked. {blocked.error or effect}", undo)


def unblock(context: Context) -> Notice:
    if not blocking.unblock(context.collection, context.all("entry"), word=_is_word(context)):
        raise OrbwebError(
            "That entry is not in this collection's own lists. It may have been removed already."
        )
    entry = context.all("entry")[0]
    return Notice(f"“{entry}” is no longer blocked. If a refresh has left it out meanwhile, refresh again.")


def _is_word(context: Context) -> bool:
    return context["kind"] == "words" if context["kind"] else not _ADDRESS.fullmatch(context["entry"])
