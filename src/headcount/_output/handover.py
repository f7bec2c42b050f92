"""An answer as files to hand over: a table, a picture or a report."""

from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from headcount._core.errors import InputError
from headcount._core.results import Columns, Table
from headcount._output import figures, report, tables
from headcount._output.answer import Answer
from headcount._output.files import replacing

ENDINGS = {
    "output": tables.TABLE_ENDINGS,
    "plot": figures.PICTURE_ENDINGS,
    "report": report.REPORT_ENDINGS,
}
"""The endings that each kind of file may have."""


def write_files(answer: Answer, paths: Mapping[str, Path], command: str) -> None:
    """Write a file of each kind that `paths` names. All are replaced, or none."""
    if "plot" in paths and not answer.pictures:
        raise InputError("This answer has no picture. Ask for none.")
    with ExitStack() as drafts:
        for kind, path in paths.items():
            draft = drafts.enter_context(replacing(path, ENDINGS[kind]))
            if kind == "output":
                tables.write(figures_of(answer), draft)
            elif kind == "plot":
                figures.save(partial(answer.draw, titled=True), draft)
            else:
                report.write_report(answer, draft, command)


def figures_of(answer: Answer) -> Table:
    """Return the answer's table or, if it has none, its single figures as one row."""
    if answer.table is not None:
        return answer.table
    facts = answer.facts.items()
    return Columns({name: [fact] for name, fact in facts if isinstance(fact, int | float | str)})
