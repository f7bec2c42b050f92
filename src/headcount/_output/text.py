"""An answer for people: plain lines, Markdown for a forum, or HTML."""

import base64
import html
import re
import textwrap
from functools import cache, partial
from typing import TYPE_CHECKING

from headcount._core.questions import Question
from headcount._core.version import VERSION
from headcount._core.wording import printable
from headcount._output.answer import Answer
from headcount._output.cells import Excerpt, excerpt
from headcount._output.figures import picture_bytes

if TYPE_CHECKING:
    from jinja2 import Environment

_WIDTH = 100
_MARKUP = re.compile(r"[][\\`*|#~$^]|(?<![^\W_])_|_(?![^\W_])")
"""What some dialect of Markdown acts on. An underscore within a word is harmless."""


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


def as_markdown(answer: Answer) -> str:
    """Return what the command prints, as Markdown in which users' text stays text."""
    table = answer.printed
    parts = [
        answer.title and f"### {_literal(answer.title)}",
        " ".join([f"**{_literal(answer.first_sentence)}**", *map(_literal, answer.opening[1:])]),
        "" if table is None else markdown_table(excerpt(table, len(table))),
        *(
            f"**{_literal(each.title)}.** {_literal(' '.join(each.sentences))}"
            for each in answer.sections
            if each.sentences and not each.detail
        ),
        f"Made with headcount {VERSION}.\n",
    ]
    return "\n\n".join(filter(None, parts))


def markdown_table(table: Excerpt) -> str:
    """Return a table in GitHub's dialect, with its figures to the right."""
    header, *rows = (map(_literal, row) for row in (table.names, *table.rows))
    rule = ("--:" if numeric else "---" for numeric in table.numeric)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def _literal(text: str) -> str:
    return html.escape(_MARKUP.sub(r"\\\g<0>", printable(text)), quote=False)


def as_html(answer: Answer, template: str = "report", command: str = "") -> str:
    """Return a "report" that needs no script or other file, or a "fragment" for a notebook."""
    page = _templates().get_template(f"{template}.html")
    return page.render(answer=answer, command=command, version=VERSION)


def _data_address(answer: Answer, index: int) -> str:
    # PNG rather than SVG, whose size would grow with the number of groups. A phone can show it.
    picture = picture_bytes(partial(answer.draw, index=index), narrow=True)
    return "data:image/png;base64," + base64.b64encode(picture).decode()


@cache
def _templates() -> "Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("headcount._output"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(excerpt=excerpt, data_address=_data_address)
    return environment
