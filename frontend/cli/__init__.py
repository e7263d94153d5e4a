"""The `orbweb` command. Each subcommand is the module of its name, which is loaded only when it is run."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module

import click

from frontend.cli.terminal import say
from index_builder.errors import OrbwebError

COMMANDS = {
    "demo": "Crawl a small bundled site, and serve its search.",
    "init": "Write the settings file and the blacklists here.",
    "crawl": "Crawl and index sites, or refresh the collection.",
    "index": "Build the index from JSON lines.",
    "serve": "Serve the web search.",
    "search": "Answer one query.",
    "lookup": "Answer one query a line, at a prompt.",
    "mcp": "Let an AI assistant search, by MCP.",
    "export": "Print pages, visits, words, images or links.",
    "why": "Say why a page is or is not in the index.",
    "inspect": "Show a word's stem, number and posting list.",
    "block": "Add a rule to the blacklists.",
    "status": "Sum up the collection.",
    "verify": "Check every stored byte.",
    "rollback": "Go back to an earlier generation.",
    "prune": "Delete the generations that are not current.",
}


class _Orbweb(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            raise click.NoSuchCommand(args[0], possibilities=COMMANDS, ctx=ctx)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
            if getattr(sys, name) is None:  # closed, as a daemon's may be
                setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115, PTH123
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # pages have characters that a terminal's locale lacks
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except OrbwebError as error:
            message, status = str(error), error.exit_status
        except BrokenPipeError:  # the reader, such as `head`, has closed the pipe
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise click.exceptions.Exit from None
        except OSError as error:
            message, status = (
                f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.",
                1,
            )
        else:
            return result
        say(*f"Error: {message}".split("\n"), err=True)
        raise click.exceptions.Exit(status)


@click.group(cls=_Orbweb, context_settings={"max_content_width": 110})
@click.version_option(package_name="orbweb", prog_name="orbweb")
def main() -> None:
    """Orbweb, a search engine that you run yourself. Start with `orbweb demo` or `orbweb crawl URL`."""
    # Numba creates so many objects that garbage collection, at startup and at exit, outlasts a search.
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)
    # Orbweb does not use BLAS, and each BLAS thread that NumPy starts spins for a tenth of a second.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
