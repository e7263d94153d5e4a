"""Why a page has no stored copy, as a visitor may be told. `orbweb why` tells an administrator more."""

from contextlib import suppress

from frontend.i18n import N_
from frontend.search.deadline import Deadline, TimeLimitError
from frontend.search.engine import SearchEngine
from index_builder.collection.journal import Outcome, Reason, Trace, trace
from index_builder.urls import host_of

NOT_CRAWLED = N_("The crawl did not come to it, so there is no stored copy.")
_CAUSES: dict[str, list[Outcome | Reason]] = {
    N_("It asks not to be indexed."): [Outcome.NOINDEX],
    N_("The site's robots.txt keeps crawlers from it."): [Outcome.ROBOTS],
    N_("It is outside the sites that are searched."): [Reason.OUT_OF_SCOPE, Outcome.PRIVATE_ADDRESS],
    N_("It is of a type that cannot be read."): [Outcome.UNSUPPORTED, Outcome.SITEMAP, Reason.FILE_TYPE],
    N_("It is too large."): [Outcome.TOO_LARGE],
    N_("It could not be read."): [Outcome.UNREADABLE],
    N_("The site says that there is no such page."): [Outcome.NOT_FOUND],
    N_("The site did not answer."): [Outcome.FAILED],
    N_("The links to it are marked nofollow."): [Reason.NOFOLLOW],
    N_("Fetching it could change the site."): [Reason.ACTION, Reason.SIGN_OUT],
    N_("It is one of an endless series of pages."): [Reason.TRAP, Reason.TOO_LONG],
    N_("The crawl reached its limit before this page."): [Reason.TOO_DEEP, Reason.POOL_FULL, Reason.PAST_Y],
}
_SENTENCES = {cause.value: sentence for sentence, causes in _CAUSES.items() for cause in causes}


def find_trace(engine: SearchEngine, spellings: list[str], deadline: Deadline) -> Trace | None:
    """Each spelling costs a pass over the journal, so those on hosts that were not crawled are skipped."""
    sites = engine.overview().sites
    with suppress(TimeLimitError):
        for url in spellings[:1] + [url for url in spellings[1:] if host_of(url) in sites]:
            deadline.check()
            if found := trace(engine.generation, url):
                return found
    return None


def cause_of(found: Trace | None) -> str:
    """A message of the catalog, which may have the placeholder `status`."""
    if found and found.left_out:
        return _SENTENCES.get(found.left_out.reason, NOT_CRAWLED)
    if not (found and found.visit):
        return NOT_CRAWLED
    if found.visit.outcome is Outcome.FAILED and found.visit.status:
        return N_("The site answered with error %(status)s.")
    return _SENTENCES.get(found.visit.outcome, NOT_CRAWLED)
