"""What every command shares: the output options, and the way a result or an error comes out."""

import inspect
import shlex
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from headcount._cli.progress import showing_progress
from headcount._core.errors import InputError, probability
from headcount._core.results import Columns, Result, Table
from headcount._core.wording import printable
from headcount._output import figures, presenter, report, tables
from headcount._output.answer import Answer
from headcount._output.files import destination, replacing
from headcount._output.strict_json import as_json
from headcount._output.text import as_text
from headcount._tables.sources.inputs import about_to_write

_MOST_ROWS = 1000


def _shared_options(
    *,
    prob: Annotated[str, typer.Option(metavar="P", help="Probability of the interval.")] = "0.9",
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    output: Annotated[
        Path | None, typer.Option(help="Write the figures: .csv, .tsv, .parquet or .json.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(help="Write a picture: .png, .svg or .pdf.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write a self-contained .html page.")] = None,
    unit: Annotated[str | None, typer.Option(help="What is counted, such as tanks.")] = None,
    title: Annotated[str | None, typer.Option(help="A title for the answer or picture.")] = None,
) -> None:
    """Lend this signature to every command."""


def with_output(command: Callable[..., Result | Answer]) -> Callable[..., None]:
    """Give the shared options to a function that returns a result, and print what it returns.

    The function receives `prob` if it has a parameter of that name.
    """
    own = inspect.signature(command, eval_str=True).parameters
    shared = inspect.signature(_shared_options).parameters

    def run(**arguments: Any) -> None:
        prob, json, output, plot, page, unit, title = (arguments.pop(name) for name in shared)
        try:
            prob = probability(prob, "--prob")
            with about_to_write(_destinations(output, plot, page)), showing_progress():
                result = command(**arguments, **({"prob": prob} if "prob" in own else {}))
                answer = presenter.answer(result, prob, unit, title)
                _write_files(answer, output, plot, page)
        except InputError as error:
            typer.echo(f"Error: {printable(str(error))}", err=True)
            raise typer.Exit(2) from None
        typer.echo(as_json(answer) if json else as_text(answer, _MOST_ROWS))

    parameters = [*(each for name, each in own.items() if name not in shared), *shared.values()]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _destinations(output: Path | None, plot: Path | None, page: Path | None) -> list[Path]:
    """Return the files to write, refusing before any work one that cannot be written."""
    endings = tables.TABLE_ENDINGS, figures.PICTURE_ENDINGS, report.REPORT_ENDINGS
    pairs = zip((output, plot, page), endings, strict=True)
    return [destination(path, allowed) for path, allowed in pairs if path]


def _write_files(answer: Answer, output: Path | None, plot: Path | None, page: Path | None) -> None:
    if plot and not answer.pictures:
        raise InputError("This answer has no picture. Leave out --plot.")
    if output:
        tables.write(_figures_of(answer), output)
    if plot:
        with replacing(plot, figures.PICTURE_ENDINGS) as draft:
            figures.save(partial(answer.draw, titled=True), draft)
    if page:
        report.write_report(answer, page, shlex.join(["headcount", *sys.argv[1:]]))


def _figures_of(answer: Answer) -> Table:
    """Return the answer's table or, if it has none, its single figures as one row."""
    if answer.table is not None:
        return answer.table
    facts = answer.facts.items()
    return Columns({name: [fact] for name, fact in facts if isinstance(fact, int | float | str)})
