"""A command: `--force` if it has an output, and `--help` with the common options first."""

import textwrap
from typing import Any

import click

from conceptmatch.io.guard import forcing


class Rare(click.Option):
    """Described after the common options."""


class Setting(click.Option):
    """A system's parameter. There are dozens, so `--help` only names them."""


def _help_all(context: click.Context, _option: click.Parameter, given: bool) -> None:
    if given and not context.resilient_parsing:
        context.meta["help_all"] = True
        click.echo(context.get_help())
        context.exit()


class Command(click.Command):
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        if any(option.name in ("output", "out") for option in self.params):
            help = "Replace an output even if it is not ours, or somebody has worked in it."
            self.params.append(Rare(["--force"], is_flag=True, help=help))
        if any(isinstance(option, Setting) for option in self.params):
            eager: dict[str, Any] = {"is_flag": True, "is_eager": True, "expose_value": False}
            self.params.append(
                click.Option(["--help-all"], callback=_help_all, help="Describe the parameters too.", **eager)
            )

    def invoke(self, ctx: click.Context) -> Any:
        with forcing(ctx.params.pop("force", False)):
            return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for kind, title in (click.Option, "Options"), (Rare, "Further options"), (Setting, "Parameters"):
            if not (options := [option for option in self.get_params(ctx) if type(option) is kind]):
                continue
            with formatter.section(title):
                if kind is Setting and not ctx.meta.get("help_all"):
                    formatter.write_text("Each overrides the preset. --help-all says what they do.")
                    names = " ".join(option.opts[0] for option in options)
                    for line in textwrap.wrap(names, formatter.width - 2, break_on_hyphens=False):
                        formatter.write(f"  {line}\n")
                else:
                    records = [record for option in options if (record := option.get_help_record(ctx))]
                    formatter.write_dl(records, col_max=26)
