"""`orbweb crawl`: the spider, set to cover whole sites."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click

from frontend.cli.embedding import add_vectors, meaning_options
from frontend.cli.options import collection_options
from frontend.operations.embed import embedding_draft
from index_builder.collection import Collection
from index_builder.errors import OrbwebError
from index_builder.meaning.settings import choose_settings, remember_settings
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
@meaning_options
@click.option("--serve", "then_serve", is_flag=True, help="Serve the search once the crawl is done.")
@click.option("-v", "--verbose", is_flag=True, help="Print a line for each URL, with its count of keywords.")
@collection_options
def crawl(
    seed: tuple[str, ...],
    cluster: str | None,
    meaning: bool | None,
    model: str | None,
    then_serve: bool,
    output: Path | None,
    blacklists: Path | None,
    ignore: Path | None,
    **options: object,
) -> None:
    """Crawl and index sites. With no URL, resume or refresh the collection.

    A URL may lack its scheme, and @FILE names a file of them.
    """
    collection = Collection(output, blacklists, ignore)
    settings = choose_settings(collection.output, meaning, model)
    if not cluster:
        FORKS.start()  # it loads Numba while this process loads Scrapy
    from scrapy_project.launch import run_crawl

    places = {"output": output, "blacklists": blacklists, "ignore": ignore}
    named = {name: str(path) for name, path in places.items() if path}
    if then_serve:
        os.environ["ORBWEB_SERVING"] = "1"  # the summary need not say how to start a server
    vectors = partial(add_vectors, collection, settings, cluster)
    before = collection.generations()
    try:
        with embedding_draft(collection, settings):
            run_crawl({**options, **named, "cluster": cluster, "seed": list(seed) or None, "whole": True})
    except OrbwebError:
        if collection.generations() != before:  # a refresh that held some sites back has published the rest
            remember_settings(collection.output, meaning, model)
            vectors()
        raise
    remember_settings(collection.output, meaning, model)
    FORKS.stop()
    if not then_serve:
        vectors()
        return
    from frontend.cli.serve import serve
    from frontend.web.child import Child

    with ExitStack() as stack:
        if settings.enabled is not False:
            stack.callback(Child(partial(_in_child, vectors)).stop)
        click.get_current_context().invoke(serve, **places)


def _in_child(task: Callable[[], None], _parent: object) -> None:
    task()
