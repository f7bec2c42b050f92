"""The ``headcount`` command."""

import re
import sys
from collections.abc import Iterable
from importlib import import_module
from itertools import pairwise
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from headcount._cli.output import with_output
from headcount._cli.process import ending_cleanly
from headcount._core.spelling import as_command
from headcount._core.version import VERSION

COMMANDS = ("serials", "rate", "recapture", "removal", "repeats", "probes", "proportion", "plan")
"""Each is a function in the module `command` of the feature with the same name, or of this one:"""
_FEATURES = {"removal": "recapture"}


class _Command(TyperCommand):
    """A command whose messages name its flags, and that takes -60 for a number, not an option."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for before, word in pairwise(["", *args]):
            if re.match(r"-\d", word) and not before.startswith("--"):
                raise typer.BadParameter(f"{word!r} is negative. Give 0 or more.", ctx)
        return super().parse_args(ctx, args)

    @property
    def flags(self) -> dict[str, list[str]]:
        """The flag of each option, and then any that negates it."""
        options = (each for each in self.params if each.param_type_name == "option")
        return {str(each.name): [each.opts[0], *each.secondary_opts] for each in options}

    def invoke(self, ctx: Any) -> Any:
        with as_command(self.flags):
            return super().invoke(ctx)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"headcount {VERSION}")
        raise typer.Exit


def _headcount(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """How many are there? Exact Bayesian estimates from a few observations.

    Example: headcount serials 30 60 90
    """


def build_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    """Return the command line with the named commands."""
    app = typer.Typer(
        callback=_headcount,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in names:
        command = getattr(import_module(f"headcount._{_FEATURES.get(name, name)}.command"), name)
        summary = command.__doc__.partition("\n")[0]
        app.command(cls=_Command, no_args_is_help=True, short_help=summary)(with_output(command))
    return app


def main() -> None:
    """Run the command line, loading only the command that is asked for."""
    with ending_cleanly():
        build_app({*COMMANDS} & {*sys.argv[1:2]} or COMMANDS)(prog_name="headcount")
