"""The ``headcount`` command."""

from typing import Annotated

import typer

from headcount._cli.output import with_output
from headcount._cli.planning import plan
from headcount._cli.proportion import proportion
from headcount._cli.rate import rate
from headcount._cli.recaptures import probes, recapture
from headcount._cli.serials import serials
from headcount._common.version import VERSION

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"headcount {VERSION}")
        raise typer.Exit


@app.callback()
def _headcount(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """How many are there? Exact Bayesian estimates from a few observations.

    Example: headcount serials 30 60 90
    """


for _command in (serials, rate, recapture, probes, proportion, plan):
    app.command(no_args_is_help=True)(with_output(_command))


def main() -> None:
    """Run the command line."""
    app(prog_name="headcount")
