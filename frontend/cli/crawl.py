"""`orbweb crawl`: the spider, set to cover whole sites."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import click

from frontend.cli.embedding import add_vectors, meaning_options
from frontend.cli.options import collection_options
from frontend.cli.terminal import say
from frontend.operations.embed import embedding_draft
from index_builder.collection import Collection
from index_builder.config import output_option
from index_builder.errors import OrbwebError, UsageError
from index_builder.meaning.settings import choose_settings, remember_settings
from index_builder.wording import counted, listed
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
@click.option("--only", multiple=True, metavar="SEED", help="Refresh only this site of the collection.")
@click.option("--page", multiple=True, metavar="URL...", help="Fetch and publish only these pages.")
@click.option("--remove", multiple=True, metavar="SEED", help="Take this site out of the collection.")
@click.option("--restart", is_flag=True, help="Start again, and fetch every page whole.")
@click.option("--force", is_flag=True, help="Publish a refresh even if it loses most pages.")
@click.option("--render", metavar="auto|always|never", help="When to run a page's scripts.  [default: auto]")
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
    remove: tuple[str, ...],
    cluster: str | None,
    meaning: bool | None,
    model: str | None,
    then_serve: bool,
    output: Path | None,
    blacklists: Path | None,
    ignore: Path | None,
    **options: Any,
) -> None:
    """Crawl and index sites. With no URL, resume or refresh the collection.

    A URL may lack its scheme, and @FILE names a file of them.
    """
    collection = Collection(output, blacklists, ignore)
    settings = choose_settings(collection.output, meaning, model)
    places = {"output": output, "blacklists": blacklists, "ignore": ignore}
    if then_serve:
        os.environ["ORBWEB_SERVING"] = "1"  # the summary need not say how to start a server
    vectors = partial(add_vectors, collection, settings, cluster)
    before = collection.generations()
    try:
        if remove:
            _remove(collection, [*remove, *seed], options)
        else:
            named = {name: str(path) for name, path in places.items() if path}
            with embedding_draft(collection, settings):
                _crawl(list(seed), options | named | {"cluster": cluster})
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


def _crawl(urls: list[str], options: dict[str, Any]) -> None:
    if not options["cluster"]:
        FORKS.start()  # it loads Numba while this process loads Scrapy
    from scrapy_project.launch import run_crawl

    # In `--page A B`, click takes B for an argument.
    owner = "seed" if options["add"] else "page" if options["page"] else "only" if options["only"] else "seed"
    lists = {
        name: [*options.get(name, ()), *urls * (name == owner)] or None for name in ("seed", "page", "only")
    }
    run_crawl(options | lists | {"whole": True})


def _remove(collection: Collection, typed: list[str], options: dict[str, Any]) -> None:
    from frontend.operations.sites import remove_sites

    if any(value for name, value in options.items() if name not in ("verbose", "force")):
        raise UsageError("--remove fetches nothing, so it takes no options for a crawl.")
    removed, where = remove_sites(collection, typed), output_option(collection.output)
    say(
        f"Removed {listed(removed.seeds)}, with {counted(removed.pages, 'page')}. `orbweb rollback{where}` undoes it."
    )
    for seed in removed.still_covered:
        say(f"{seed} lies within another site, whose crawl may reach it. `orbweb block` keeps it out.")
    if removed.ended_crawl:
        say("An unfinished crawl of the earlier sites was dropped.")


def _in_child(task: Callable[[], None], _parent: object) -> None:
    task()
