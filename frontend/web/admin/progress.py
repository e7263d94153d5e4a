"""How far the running job has got. The page of sites asks for this over and over."""

from zlib import crc32

import msgspec

from frontend.operations import jobs
from frontend.web.admin.context import Context
from index_builder.errors import NoIndexError, OrbwebError
from index_builder.wording import counted


class Live(msgspec.Struct):
    version: int  # when this changes, the page loads itself again
    is_opening: bool  # the first index is published, but this worker cannot search it yet
    job: int = 0  # the one that is at work; any other that is running has given way to it
    text: str = "Working…"
    url: str = ""
    share: float | None = None


def progress(context: Context) -> Live:
    collection = context.collection
    listed, generation = jobs.list_jobs(collection), jobs.current_generation(collection)
    is_opening = bool(generation) and _lacks_index(context)
    states = [(job.id, job.state, job.started) for job in listed]
    live = Live(crc32(msgspec.json.encode([generation, is_opening, states])), is_opening)
    if not (running := [job for job in listed if job.is_pending and job.started]):
        return live
    job = max(running, key=lambda job: job.started)
    live.job, reached = job.id, jobs.progress(collection, job)
    if generation != job.before:
        live.text = "Visitors can search it now. Finishing…"
    elif reached and reached.waiting:
        live.text = f"{counted(reached.processed, 'address', 'addresses')} visited, {reached.waiting:,} to go"
        live.url, live.share = reached.url, reached.processed / (reached.processed + reached.waiting)
    elif reached:
        live.text = "Building the index…"
    return live


def _lacks_index(context: Context) -> bool:
    try:
        context.service.reloader.engine()
    except OrbwebError as error:
        return isinstance(error, NoIndexError)
    return False
