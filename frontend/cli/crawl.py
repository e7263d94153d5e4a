"""`orbweb crawl`: the spider, set to cover whole sites."""

import os
from pathlib import Path

import click

from frontend.cli.options import collection_options
from scrapy_project.workers.forks import FORKS


@click.command()
@click.argument("seed", nargs=-1, metavar="[URL]...")
@click.option("-X", "X", metavar="N", help="The pool holds at most N URLs.  [default: no limit]")
@click.option("-Y", "Y", metavar="N", help="Stop when N URLs are processed.  [default: no limit]")
@click.option("--order", metavar="breadth|depth", help="The order of the visit.  [default: breadth]")
@click.option("--depth", metavar="N", help="Follow at most N links from a seed.  [default: no limit]")
@click.option("--scope", metavar="site|domain|web", help="How far links may lead.  [default: site]")
@click.option("--sitemaps/--no-sitemaps", default=None, help="Also take URLs from sitemaps.  [default: on]")
@click.option("--public-url", metavar="URL", help="Crawl a local folder as if it were published at URL.")
@click.option("--add", is_flag=True, help="Join these seeds to the collection, rather than replace it.")
@click.option("--restart", is_flag=True, help="Start again, and fetch every page whole.")
@click.option("--force", is_flag=True, help="Publish a refresh even if it loses most pages.")
@click.option("--user-agent", metavar="TEXT", help="How the crawler names itself to servers.")
@click.option("--credentials", metavar="FILE", help="Cookies, headers or passwords for named hosts.")
@click.option("--ca-bundle", metavar="FILE", help="Also trust the certificate authorities in this PEM file.")
@click.option("--proxy", metavar="URL", help="Send every request through this proxy.")
@click.option("--cluster", metavar="ADDRESS", help="Fetch and build on the Dask cluster with this scheduler.")
@click.option("--serve", "then_serve", is_flag=True, help="Serve the search once the crawl is done.")
@click.option("-v", "--verbose", is_flag=True, help="Print a line for each URL, with its count of keywords.")
@collection_options
def crawl(
    seed: tuple[str, ...],
    then_serve: bool,
    output: Path | None,
    blacklists: Path | None,
    ignore: Path | None,
    **options: object,
) -> None:
    """Crawl and index sites. With no URL, resume or refresh the collection.

    A URL may lack its scheme, and @FILE names a file of them.
    """
    if not options["cluster"]:
        FORKS.start()  # it loads Numba while this process loads Scrapy
    from scrapy_project.launch import run_crawl

    places = {"output": output, "blacklists": blacklists, "ignore": ignore}
    named = {name: str(path) for name, path in places.items() if path}
    if then_serve:
        os.environ["ORBWEB_SERVING"] = "1"  # the summary need not say how to start a server
    run_crawl({**options, **named, "seed": list(seed) or None, "whole": True})
    if then_serve:
        from frontend.cli.serve import serve

        FORKS.stop()
        click.get_current_context().invoke(serve, **places)
