"""An answer to hand over: a page, a fragment for a notebook, or Markdown for a forum."""

from __future__ import annotations

import base64
import html
import re
from functools import cache, partial
from typing import TYPE_CHECKING

from headcount._core.version import VERSION
from headcount._core.wording import printable
from headcount._output.answer import Answer
from headcount._output.cells import Excerpt, excerpt
from headcount._output.figures import picture_bytes

if TYPE_CHECKING:
    from jinja2 import Environment

_MARKUP = re.compile(r"[][\\`*|#~$^]|(?<![^\W_])_|_(?![^\W_])")
"""What some dialect of Markdown acts on. An underscore within a word is harmless."""


def as_fragment(answer: Answer) -> str:
    """Return the headline, the first rows and the sections, in the host page's style."""
    return _templates().get_template("fragment.html").render(answer=answer)


def as_page(answer: Answer, command: str = "") -> str:
    """Return one page that needs no script, no network and no other file."""
    template = _templates().get_template("report.html")
    return template.render(answer=answer, command=command, version=VERSION)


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


def _data_address(answer: Answer, index: int) -> str:
    # PNG rather than SVG, whose size would grow with the number of groups. A phone can show it.
    picture = picture_bytes(partial(answer.draw, index=index), narrow=True)
    return "data:image/png;base64," + base64.b64encode(picture).decode()


@cache
def _templates() -> Environment:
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
