"""Why a page is not found, which links are broken, and which files have no text."""

from frontend.operations import why
from frontend.operations.unread import unread_files
from frontend.web.admin.context import Context, Values
from index_builder.collection.crawl_stats import crawl_stats
from index_builder.errors import UsageError

LISTED = 200


def page(context: Context) -> Values:
    engine, answer, ranked, problem = context.engine, None, None, ""
    try:
        answer = why.why(engine, context["url"]) if context["url"] else None
        if isinstance(answer, why.Indexed) and context["q"]:
            ranked = why.rank(engine, answer.page.url, context["q"])
    except UsageError as error:
        problem = str(error)
    blocked = engine.blacklists.urls
    return {
        "indexed": answer if isinstance(answer, why.Indexed) else None,
        "not_indexed": answer if isinstance(answer, why.NotIndexed) else None,
        "is_blocked": bool(context["url"] and blocked.match(context["url"])),
        "ranked": ranked,
        "problem": problem,
        "broken_links": crawl_stats(engine.generation, blocked).broken_links,
        "unread": unread_files(engine.generation, blocked),
        "most": LISTED,
    }
