"""The sites, and the crawls and other jobs that change them."""

from frontend.operations import jobs
from frontend.operations.maintenance import other_generations
from frontend.operations.sites import sites
from frontend.web.admin.context import Context, Notice, Values
from frontend.web.admin.progress import progress
from index_builder.errors import NoIndexError, OrbwebError, UsageError

INTERVALS = {
    "": "No automatic refresh",
    "1h": "Refresh every hour",
    "6h": "Refresh every 6 hours",
    "24h": "Refresh every day",
    "7d": "Refresh every week",
}
RECENT_JOBS = 15


def page(context: Context) -> Values:
    """Needs no index, so that a damaged one can be rolled back from here."""
    collection, default = context.collection, context.service.settings.refresh
    live, listed, problems = progress(context), jobs.list_jobs(collection), []
    try:
        found = sites(collection)
    except OrbwebError as error:
        found, problems = [], [str(error)]
    try:
        problems += context.engine.problems
    except NoIndexError:
        pass
    except OrbwebError as error:
        problems.append(str(error))
    ended = sorted((job for job in listed if not job.is_pending), key=lambda job: -job.ended)
    return {
        "live": live,
        "sites": found,
        "pending": [job for job in listed if job.is_pending],
        "ended": ended[:RECENT_JOBS],
        "has_draft": bool(collection.unfinished()),
        "generation": jobs.current_generation(collection),
        "earlier": other_generations(collection),
        "intervals": {site.seed: default for site in found} | jobs.intervals(collection),
        "choices": _intervals(context),
        "problems": list(dict.fromkeys(problems)),
    }


def add(context: Context) -> None:
    jobs.submit(context.collection, "add", jobs.web_address(context["site"]))


def update_page(context: Context) -> None:
    jobs.submit(context.collection, "page", jobs.web_address(context["page"]))


def refresh(context: Context) -> None:
    """One site or, with no seed, all of them."""
    jobs.submit(context.collection, "refresh", context["seed"] and _seed(context))


def accept(context: Context) -> None:
    jobs.submit(context.collection, "accept", _seed(context))


def remove(context: Context) -> None:
    jobs.submit(context.collection, "remove", _seed(context))


def schedule(context: Context) -> Notice:
    seed, interval = _seed(context), context["interval"]
    if interval not in (choices := _intervals(context)):
        raise UsageError("Choose how often from the list.")
    jobs.set_interval(context.collection, seed, interval)
    return Notice(f"Saved for {seed}: {choices[interval].lower()}.")


def stop(context: Context) -> None:
    jobs.stop(context.collection, context.number("job"))


def retry(context: Context) -> None:
    for job in jobs.list_jobs(context.collection):
        if job.id == context.number("job"):
            jobs.submit(context.collection, job.kind, job.target, job.before)


def index(context: Context) -> None:
    """Makes the pages of a stopped crawl searchable."""
    jobs.submit(context.collection, "index")


def rollback(context: Context) -> None:
    jobs.submit(context.collection, "rollback", str(context.number("to")), before=context["from"])


def _intervals(context: Context) -> dict[str, str]:
    """With that of --refresh, which holds for a site until it is given its own."""
    default = context.service.settings.refresh
    return INTERVALS | {default: INTERVALS.get(default, f"Refresh every {default}")}


def _seed(context: Context) -> str:
    if context["seed"] not in [site.seed for site in sites(context.collection)]:
        raise UsageError("That site is no longer in the collection.")
    return context["seed"]
