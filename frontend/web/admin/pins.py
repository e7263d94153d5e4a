"""Pins and synonyms. Given a query, the page offers both as ways to mend it."""

from frontend.operations import pins, synonyms
from frontend.operations.searches import LONGEST_QUERY
from frontend.web.admin.context import Context, Notice, Undo, Values
from index_builder.rules.phrases import split_phrases

CANDIDATES = 5


def page(context: Context) -> Values:
    engine, query = context.engine, " ".join(split_phrases(context["q"]))  # a comma would make two of it
    sought = (context["find"] or query)[:LONGEST_QUERY]
    found = engine.search(sought, limit=CANDIDATES, match="auto") if query else None
    return {
        "query": query,
        "candidates": found.results if found else [],
        "suggestion": context["find"] or (found and (found.corrected or found.suggestion)),
        "pins": pins.list_pins(context.collection, engine)[::-1],
        "synonyms": synonyms.list_synonyms(context.collection)[::-1],
        "problems": engine.problems,
    }


def add_pin(context: Context) -> Notice:
    queries = split_phrases(context["queries"])
    entry = pins.add_pin(context.collection, queries, context["url"])
    undo = Undo("unpin", [("entry", entry)])
    if problem := context.engine.pin_problem(context["url"]):
        return Notice(f"The pin is saved, but it is not shown: {problem}.", undo, is_error=True)
    return Notice(f"That page now comes first for {_quoted(queries)}.", undo)


def remove_pin(context: Context) -> Notice:
    for pin in pins.list_pins(context.collection):
        if pin.entry == context["entry"] and pins.remove_pin(context.collection, pin.entry):
            fields = [("queries", ", ".join(pin.phrases)), ("url", pin.url)]
            return Notice(f"The pin for {_quoted(pin.phrases)} is removed.", Undo("pin", fields))
    return Notice("That pin had already been removed.")


def add_synonyms(context: Context) -> Notice:
    phrases, targets = split_phrases(context["phrases"]), split_phrases(context["targets"])
    if context["both_ways"]:
        entry = synonyms.add_synonyms(context.collection, phrases + targets)
        text = f"Each of {_quoted(phrases + targets)} now finds the rest."
    else:
        entry = synonyms.add_synonyms(context.collection, phrases, targets)
        text = f"A search for {_quoted(phrases)} now finds {_quoted(targets)} too."
    return Notice(text, Undo("remove-synonyms", [("entry", entry)]))


def remove_synonyms(context: Context) -> Notice:
    for each in synonyms.list_synonyms(context.collection):
        if each.entry == context["entry"] and synonyms.remove_synonyms(context.collection, each.entry):
            fields = [("phrases", ", ".join(each.phrases))]
            fields.append(("targets", ", ".join(each.targets)) if each.targets else ("both_ways", "on"))
            return Notice(
                f"The synonyms of {_quoted(each.phrases)} are removed.", Undo("add-synonyms", fields)
            )
    return Notice("Those synonyms had already been removed.")


def _quoted(phrases: list[str]) -> str:
    return ", ".join(f"“{phrase}”" for phrase in phrases)
