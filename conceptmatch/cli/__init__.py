"""The `conceptmatch` command. Each subcommand is the `command` of the module of its name."""

from importlib import import_module

import click

from conceptmatch.cli.running import run
from conceptmatch.cli.shared import refuse_repeats, with_reading_flags
from conceptmatch.errors import unknown
from conceptmatch.version import __version__

_COMMANDS = (
    "annotate",
    "count",
    "audit",
    "map",
    "serve",
    "build",
    "explain",
    "export",
    "text",
    "advise",
    "evaluate",
    "tune",
    "fit",
    "train",
    "compile",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in _COMMANDS:
            raise unknown("command", cmd_name, _COMMANDS)
        found: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return with_reading_flags(found)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None:
            refuse_repeats(command, rest, ctx)
        return name, command, rest


@click.group("conceptmatch", cls=_Commands)
@click.version_option(__version__)
def commands() -> None:
    """Find ontology concepts in text, and learn which settings work.

    \b
      conceptmatch annotate -d obo:cl articles -o found.tsv
      conceptmatch COMMAND --help
    """


def main() -> None:
    run(commands)
