"""`orbweb mcp`: the assistants' tools, on standard input and output."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypeVar

import click

from frontend.assistants import NEEDS_EXTRA
from frontend.cli.opening import open_engine
from frontend.cli.options import pass_collection
from index_builder.collection import Collection
from index_builder.errors import OrbwebError, UsageError

if TYPE_CHECKING:
    from frontend.search.deadline import Deadline
    from frontend.search.engine import SearchEngine

_Result = TypeVar("_Result")


@click.command()
@pass_collection
def mcp(collection: Collection) -> None:
    """Offer the tools `search` and `read` to an AI assistant, by MCP on standard input and output."""
    if not find_spec("mcp"):
        raise OrbwebError(NEEDS_EXTRA)
    engine = open_engine(collection)

    import asyncio

    from frontend.assistants.tools import create_server
    from frontend.search.deadline import NO_DEADLINE
    from frontend.web.settings import ServeSettings
    from index_builder.config import read_section

    async def run(
        context: object, work: "Callable[[SearchEngine, Deadline], _Result]", *, reads_page: bool
    ) -> _Result:
        try:
            return await asyncio.to_thread(work, engine, NO_DEADLINE)
        except OrbwebError as error:  # whoever runs the command may see every cause
            raise UsageError(str(error)) from error

    create_server(read_section("serve", ServeSettings).name, run).run()
