"""An answer as plain lines."""

import textwrap

from headcount._core.questions import Question
from headcount._core.wording import printable
from headcount._output.answer import Answer
from headcount._output.cells import Excerpt, excerpt

_WIDTH = 100


def as_text(answer: Answer, most_rows: int, *, verbose: bool = False) -> str:
    """Lay out the first sentences, the table, the labelled sections and the questions."""
    parts = [_wrap(answer.title, ""), "\n".join(_wrap(each, "") for each in answer.opening)]
    if answer.printed is not None:
        parts.append(_table(excerpt(answer.printed, most_rows)))
    sections = [each for each in answer.sections if each.sentences and (verbose or not each.detail)]
    indent = max((len(section.title) for section in sections), default=0) + 2
    lines = (_wrap(" ".join(each.sentences), each.title.ljust(indent)) for each in sections)
    parts.append("\n".join(lines))
    if verbose and answer.models is not None and len(answer.models) > 1:
        parts.append(_table(excerpt(answer.models, most_rows)))
    return "\n\n".join(filter(None, [*parts, *map(question_text, answer.questions)]))


def question_text(question: Question, label: str = "") -> str:
    """Lay out a question, with a line for each choice and what it adds to the call."""
    choices = (f"  {printable(str(choice))}" for choice in question.choices)
    return "\n".join([_wrap(label + question.text, ""), *choices])


def _wrap(text: str, label: str) -> str:
    return textwrap.fill(
        printable(text),
        _WIDTH,
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_on_hyphens=False,
        break_long_words=False,
    )


def _table(table: Excerpt) -> str:
    rows = [list(map(printable, row)) for row in (table.names, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell.rjust(width) if numeric else cell.ljust(width)
            for cell, width, numeric in zip(row, widths, table.numeric, strict=True)
        ).rstrip()
        for row in rows
    ]
    return "\n".join(filter(None, [*lines, table.note]))
