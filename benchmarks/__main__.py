"""Finds the benchmarks and runs those that are asked for."""

import compileall
import inspect
import os
import pkgutil
import platform
from importlib import import_module

import click

from benchmarks.harness.chart import draw_chart, saved_ratios
from benchmarks.harness.report import note
from benchmarks.harness.work import PROJECT, WORK, UnavailableError

NAMES = [
    module.name
    for module in pkgutil.iter_modules([str(PROJECT / "benchmarks")])
    if not module.ispkg and not module.name.startswith("_")
]
ONLY_BY_NAME = {"scale"}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option(
    "--size", type=click.IntRange(1), help="The largest input, in pages or entries, for a short run."
)
def main(names: tuple[str, ...], size: int | None) -> None:
    """Run the named benchmarks, or all but `scale`, and draw the latest ratios as a chart."""
    for package in ("scrapy_project", "index_builder", "frontend", "benchmarks/peers"):
        compileall.compile_dir(PROJECT / package, quiet=1)  # as an installer would have
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    for name in names or [name for name in NAMES if name not in ONLY_BY_NAME]:
        run = import_module(f"benchmarks.{name}").run
        try:
            run(**({"size": size} if size and "size" in inspect.signature(run).parameters else {}))
        except UnavailableError as error:
            print(f"Skipped `{name}`: {error}\n")
    if ratios := saved_ratios():
        (WORK / "chart.svg").write_text(draw_chart(ratios), encoding="utf-8")
        note(f"The chart is in {WORK / 'chart.svg'}")


if __name__ == "__main__":
    main()
