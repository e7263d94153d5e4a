"""What the frontier needs of a page: its filtered record, its fingerprints, and the links that may be followed."""

import msgspec
from xxhash import xxh3_64_intdigest

from index_builder.collection.journal import LeftOut, Reason, Traits
from index_builder.records import Link, Page, encode_page
from index_builder.rules import Blacklists
from scrapy_project.frontier.actions import button_action, signs_out
from scrapy_project.frontier.jobs import PageSummary

_MARKED_ACTION = "its markup says that it changes something"


def summarize(page: Page, traits: Traits, blacklists: Blacklists, signed_in: bool) -> PageSummary:
    filtered = blacklists.filter_page(page)
    if filtered is None:
        return PageSummary(error="it was blacklisted when the crawl began")
    title = filtered.title.encode()
    content = title + b"\n" + filtered.text.encode()
    traits = msgspec.structs.replace(
        traits,
        content=xxh3_64_intdigest(content),
        wording=xxh3_64_intdigest(content.translate(None, b"0123456789 \n")),
        rules=blacklists.version,
        masked=filtered.masked,
    )
    links = page.links + [Link(translation.url) for translation in filtered.alternates]
    return PageSummary(encode_page(filtered), *sort_links(links, signed_in), traits)


def sort_links(links: list[Link], signed_in: bool) -> tuple[list[str], list[LeftOut]]:
    """The distinct links that may be followed, and the others with their reasons.

    A URL that one link marks is followed if another does not: in Rails, a post and its Delete button share one.
    """
    followed = dict.fromkeys([link.url for link in links if not (link.nofollow or link.acts)])
    withheld = {
        link.url: LeftOut(link.url, Reason.ACTION, _MARKED_ACTION)
        if link.acts
        else LeftOut(link.url, Reason.NOFOLLOW)
        for link in links
        if link.url not in followed
    }
    for link in links if signed_in else ():
        if signs_out(link.url, link.text):
            withheld[link.url] = LeftOut(link.url, Reason.SIGN_OUT)
        elif not link.acts and (action := button_action(link.url, link.text)):
            withheld[link.url] = LeftOut(link.url, Reason.ACTION, action)
    return [url for url in followed if url not in withheld], list(withheld.values())
