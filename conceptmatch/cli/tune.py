"""`conceptmatch tune`."""

from typing import Any

import click

from conceptmatch.cli import gold as gold_options
from conceptmatch.cli import options
from conceptmatch.cli.help import Command, Rare
from conceptmatch.settings import SYSTEMS

system = click.option(
    "--system",
    type=click.Choice([*SYSTEMS, "all"], case_sensitive=False),
    default="conceptmapper",
    show_default=True,
    help="The kind of lookup, or all three with a comparison.",
)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", cls=Rare, help="Run the sweep on this Dask cluster."
)


def _grid(
    _context: click.Context, _option: click.Parameter, given: tuple[str, ...]
) -> dict[str, list[str]] | None:
    grid: dict[str, list[str]] = {}
    for item in given:
        name, _, values = item.partition("=")
        if not values:
            raise click.BadParameter(f"{item!r} gives no values. Write it as in stemmer=none,porter.")
        grid.setdefault(name.strip().replace("-", "_"), []).extend(map(str.strip, values.split(",")))
    return grid or None


@click.command("tune", cls=Command)
@options.dictionary
@gold_options.gold
@click.option("-o", "--out", required=True, metavar="DIR", help="The folder for report.html and the tables.")
@click.option(
    "--grid",
    multiple=True,
    metavar="PARAMETER=VALUE,...",
    callback=_grid,
    help="Sweep these values in place of the paper's grid. Repeatable.",
)
@system
@options.preset
@options.jobs(-1)
@scheduler
@options.encoding
@options.parameters()
def command(
    dictionaries: tuple[str, ...],
    gold: tuple[str, ...],
    type: tuple[str, ...],
    keep_unknown_ids: bool,
    out: str,
    grid: dict[str, list[str]] | None,
    system: str,
    preset: str | None,
    jobs: int,
    scheduler: str | None,
    encoding: str,
    **flags: Any,
) -> None:
    """Find the best settings for your gold, and report on them.

    It tries the default and its options, the presets that fit, and a grid that starts from the preset
    conceptmapper. A parameter that a flag fixes holds for all of them.
    """
    from conceptmatch.tuning.study import plan, reporting, study, subject_of

    plans = plan(system, preset, grid, fixed := options.given(flags))
    subject = subject_of(dictionaries, gold, type, keep_unknown_ids, encoding, plans, fixed)
    with reporting(out, subject.corpus) as report:
        study(subject, plans, report, jobs=jobs, scheduler=scheduler, progress=True)
    click.echo(report)
