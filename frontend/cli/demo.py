"""`orbweb demo`."""

import shlex
import shutil
from contextlib import ExitStack, chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from frontend.cli.background_crawl import running_command, until_stopped
from frontend.cli.embedding import MEANING_FLAG
from frontend.cli.job_runner import administering
from frontend.cli.options import collection_options
from frontend.cli.terminal import say
from frontend.demo import BLACKLISTS, hosted_site
from frontend.web.listening import listen, local_url
from frontend.web.server import run_server
from frontend.web.settings import ServeSettings
from index_builder.collection import Collection


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", default=8000, help="[default: 8000]")
@MEANING_FLAG
@collection_options
def demo(
    port: int, meaning: bool | None, output: Path | None, blacklists: Path | None, ignore: Path | None
) -> None:
    """Crawl a small bundled site, and serve its search.

    It uses the site's own blacklists, and a temporary folder unless --output is given. Offline, it searches
    by words alone.
    """
    with (
        until_stopped() as terminated,
        listen("127.0.0.1", port) as listener,
        hosted_site() as site,
        TemporaryDirectory(prefix="orbweb-demo-") as folder,
    ):
        output = (output or Path(folder, "output")).absolute()
        lists = (blacklists or output / "blacklists").absolute()
        if not (blacklists or lists.exists()):  # a copy, since the admin page edits them
            shutil.copytree(BLACKLISTS, lists, copy_function=shutil.copyfile)
        ignore = ignore and ignore.absolute()
        practice = shlex.quote(f"{folder}/practice")
        has_project = Path("scrapy.cfg").exists()
        flags = [] if meaning is None else ["--meaning" if meaning else "--no-meaning"]
        with chdir(folder), ExitStack() as stack:  # away from the user's orbweb.toml
            collection, settings = Collection(output, lists, ignore), ServeSettings(admin=True)
            say("The demo site is a small field guide, served from this machine.")
            with running_command(["crawl", site, *flags], collection) as crawl:
                if status := crawl.wait():
                    raise click.exceptions.Exit(status)

            admin = stack.enter_context(administering(collection, settings, local_url(listener), terminated))
            invitation = [
                "",
                f"Search it at {local_url(listener)} (Ctrl-C stops it)",
                '  Try: spider web, "full moon", winter -bird, hedgehgo, or bird under Images.',
                "  Its blacklists keep out the folder answers/ and one word on the page of myths.",
                "",
                f"Look after it at {admin}",
                "  That page shows what you searched for, and takes complaints, pins, synonyms and more sites.",
                "",
                "The site stays up, so you can crawl it yourself from another terminal"
                + (":" if has_project else ", after `orbweb init`:"),
                f"  scrapy crawl engine -a seed={site} -a X=10 -a Y=100 -a output={practice}",
            ]
            run_server(listener, settings, [output, None, None], partial(say, *invitation))
