"""Statistics from a generation's journal: outcomes by host, the busiest rules, and broken links."""

from collections import Counter, defaultdict
from pathlib import Path

import msgspec

from index_builder.collection.journal import JOURNAL, RECORDS, Outcome, Reason, Visit, read_visits
from index_builder.collection.manifest import checked
from index_builder.records import read_pages
from index_builder.rules import UrlRules


class BrokenLink(msgspec.Struct):
    url: str
    status: int  # 0 if there was no answer
    detail: str
    pages: list[str]  # that link to it


class CrawlStats(msgspec.Struct):
    """Every mapping has its largest count first."""

    outcomes: dict[str, dict[str, int]]  # host: outcome: URLs
    left_out: dict[str, int]  # reason: links
    rules: dict[str, int]  # "file:line: entry": the URLs that it kept out
    broken_links: list[BrokenLink]
    kept: int  # pages that failed in a refresh, and kept their last good copy
    unread_scans: list[str]  # the URLs of the files with scanned pages that were not read


def crawl_stats(generation: Path, blocked: UrlRules) -> CrawlStats:
    checked(generation, JOURNAL)
    outcomes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    left_out, rules, failed, kept = Counter[str](), Counter[str](), [], 0
    unread_scans = []
    for visit in read_visits(generation):
        outcome, detail = visit.outcome, visit.detail
        if rule := blocked.match(visit.url) or (visit.final_url and blocked.match(visit.final_url)):
            outcome, detail = Outcome.BLOCKED, str(rule)
        outcomes[visit.url.split("/", 3)[2]][outcome.value] += 1
        kept += visit.change == "kept"
        if outcome is Outcome.BLOCKED:
            rules[detail] += 1
        elif outcome is Outcome.FAILED:
            failed.append(visit)
        elif outcome is Outcome.STORED and visit.traits and visit.traits.unread_scans:
            unread_scans.append(visit.page_url)
        for link in visit.left_out:
            left_out[link.reason.value] += 1
            if link.reason is Reason.BLOCKED:
                rules[str(blocked.match(link.url) or link.detail)] += 1  # lines may have moved since
    hosts = sorted(outcomes, key=lambda host: -outcomes[host].total())
    return CrawlStats(
        {host: dict(outcomes[host].most_common()) for host in hosts},
        dict(left_out.most_common()),
        dict(rules.most_common()),
        _broken_links(generation, failed, blocked) if failed else [],
        kept,
        unread_scans,
    )


def _broken_links(generation: Path, failed: list[Visit], blocked: UrlRules) -> list[BrokenLink]:
    sources = {visit.url: dict.fromkeys(filter(None, [visit.parent])) for visit in failed}
    for page in read_pages(checked(generation, RECORDS)):
        for url in sources.keys() & [link.url for link in page.links]:
            sources[url][page.url] = None
    links = [
        BrokenLink(
            visit.url,
            visit.status,
            visit.detail,
            [url for url in sources[visit.url] if not blocked.match(url)],
        )
        for visit in failed
    ]
    return sorted(links, key=lambda link: -len(link.pages))
