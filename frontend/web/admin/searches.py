"""What people search for, and which searches fail."""

from frontend.operations.searches import KEPT_DAYS, summary
from frontend.search.engine import SearchEngine
from frontend.web.admin.context import Context, Values
from frontend.web.search_counter import full_matches
from index_builder.errors import UsageError

PERIODS = {"7": 7, "30": 30, str(KEPT_DAYS): KEPT_DAYS}
LISTED = 25


def page(context: Context) -> Values:
    engine, days = context.engine, PERIODS.get(context["days"], 30)
    assert context.service.counter
    context.service.counter.write()
    found = summary(context.collection, engine.blacklists, days, LISTED)
    mended = {each.query for each in found.failed if _has_results(engine, each.query)}
    return {"summary": found, "mended": mended, "periods": PERIODS.values()}


def _has_results(engine: SearchEngine, query: str) -> bool:
    try:
        return bool(full_matches(engine.search(query, limit=1, match="all", snippets=False)))
    except UsageError:  # the limits on queries may have been lowered since
        return False
