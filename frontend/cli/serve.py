"""`orbweb serve`."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click

from frontend.cli.background_crawl import refreshing, until_stopped
from frontend.cli.job_runner import administering
from frontend.cli.options import collection_options
from frontend.cli.terminal import say
from frontend.web.listening import listen, local_url
from frontend.web.server import run_server
from frontend.web.settings import parse_interval, read_settings
from index_builder.collection import Collection


@click.command()
@click.option(
    "--host", metavar="ADDRESS", help="Where to listen; 0.0.0.0 is everywhere.  [default: 127.0.0.1]"
)
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="0 is any free one.  [default: 8000]"
)
@click.option("--workers", type=click.IntRange(1), metavar="N", help="Processes that answer.  [default: 1]")
@click.option("--refresh", metavar="AGE", help="Crawl again when the collection is this old, such as 24h.")
@click.option("--admin", is_flag=True, default=None, help="Add the admin page, and keep a log of searches.")
@click.option("--name", help="The name on every page.  [default: Orbweb]")
@click.option("--logo", metavar="FILE", help="The picture beside the name.")
@click.option("--language", metavar="TAG", help="The pages' language, such as de.  [default: the browser's]")
@click.option("--public-url", metavar="URL", help="The address that visitors use, behind a proxy.")
@click.option(
    "--allow-origin",
    "allow_origins",
    metavar="URL",
    multiple=True,
    help="A site whose pages may use the widget and the API. May be repeated.",
)
@click.option(
    "--allow-host",
    "allow_hosts",
    metavar="NAME",
    multiple=True,
    help="Another name that the server answers to. May be repeated.",
)
@click.option(
    "--guarded-by-proxy",
    is_flag=True,
    default=None,
    help="A proxy makes visitors sign in, so a collection crawled with credentials needs no password.",
)
@click.option(
    "--log",
    type=click.Choice(["errors", "requests", "addresses"]),
    help="Log errors, or requests too, or visitors' addresses too.  [default: errors]",
)
@collection_options
def serve(output: Path | None, blacklists: Path | None, ignore: Path | None, **flags: object) -> None:
    """Serve the web search.

    To keep it private, set ORBWEB_PASSWORD or ORBWEB_TOKEN in the environment. Each option can also be
    set under [serve] in orbweb.toml.
    """
    settings = read_settings(**flags)
    collection = Collection(output, blacklists, ignore)
    with until_stopped() as terminated, ExitStack() as stack:
        listener = stack.enter_context(listen(settings.host, settings.port))
        address, more_lines = local_url(listener), []
        seconds = parse_interval(settings.refresh) if settings.refresh else None
        if settings.admin:
            admin = stack.enter_context(administering(collection, settings, address, terminated))
            more_lines.append(f"Admin page: {admin}")
        elif seconds:
            stack.enter_context(refreshing(collection, seconds))
        if settings.host in ("0.0.0.0", "::"):
            address += " and on this machine's other addresses"
        if settings.public_url:
            address += f" for {settings.public_url}"
        run_server(
            listener,
            settings,
            [collection.output, blacklists, ignore],
            on_ready=partial(say, f"Serving {collection.output} at {address} (Ctrl-C stops it)", *more_lines),
        )
