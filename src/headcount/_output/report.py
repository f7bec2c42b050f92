"""An answer as HTML: a page to hand over, or a fragment for a notebook."""

from __future__ import annotations

import base64
import io
from functools import cache, partial
from typing import TYPE_CHECKING

from headcount._core.results import FilePath
from headcount._core.version import VERSION
from headcount._output.answer import Answer
from headcount._output.cells import excerpt
from headcount._output.figures import save
from headcount._output.files import replacing

if TYPE_CHECKING:
    from jinja2 import Environment

REPORT_ENDINGS = (".html", ".htm")


def as_fragment(answer: Answer) -> str:
    """Return the headline, the first rows and the sections, in the host page's style."""
    return _templates().get_template("fragment.html").render(answer=answer)


def write_report(answer: Answer, path: FilePath, command: str = "") -> None:
    """Write one page that needs no script, no network and no other file."""
    with replacing(path, REPORT_ENDINGS) as draft:
        template = _templates().get_template("report.html")
        page = template.render(answer=answer, command=command, version=VERSION)
        draft.write_text(page, encoding="utf-8", errors="replace")


def _data_address(answer: Answer, index: int, narrow: bool = False) -> str:
    # PNG rather than SVG, whose size would grow with the number of groups.
    file = io.BytesIO()
    save(partial(answer.draw, index=index), file, narrow=narrow)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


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
