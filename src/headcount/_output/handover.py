"""An answer as files to hand over: a table, a picture or a report. All are written, or none."""

import os
import shutil
import stat
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from headcount._core.errors import InputError
from headcount._core.results import Columns, FilePath, Table
from headcount._output import figures, report, tables
from headcount._output.answer import Answer

ENDINGS = {
    "output": tables.TABLE_ENDINGS,
    "plot": (".png", ".svg", ".pdf"),
    "report": (".html", ".htm"),
}
"""The endings that each kind of file may have."""


def write_files(answer: Answer, paths: Mapping[str, FilePath], command: str = "") -> None:
    """Write a file of each kind that `paths` names."""
    named = {kind: destination(path, ENDINGS[kind]) for kind, path in paths.items()}
    contents = [file_bytes(answer, kind, at.suffix.lower(), command) for kind, at in named.items()]
    with ExitStack() as drafts:
        for path, content in zip(named.values(), contents, strict=True):
            drafts.enter_context(_replacing(path)).write_bytes(content)


def file_bytes(answer: Answer, kind: str, ending: str, command: str = "") -> bytes:
    """Return the content of a file of one kind, with one of its `ENDINGS`."""
    if kind == "report":
        return report.as_page(answer, command).encode(errors="replace")
    if kind == "plot":
        if not answer.pictures:
            raise InputError("This answer has no picture. Ask for none.")
        return figures.picture_bytes(partial(answer.draw, titled=True), ending)
    if ending == ".md" and answer.headline:
        return report.as_markdown(answer).encode()
    return tables.table_bytes(figures_of(answer), ending)


def figures_of(answer: Answer) -> Table:
    """Return the answer's table or, if it has none, its single figures as one row."""
    if answer.table is not None:
        return answer.table
    facts = {**answer.facts}
    if isinstance(worth := facts.get("value"), Mapping):
        facts |= {"value": worth["median"], "value_low": worth["low"], "value_high": worth["high"]}
    return Columns({name: [at] for name, at in facts.items() if isinstance(at, int | float | str)})


def destination(path: FilePath, endings: Collection[str]) -> Path:
    """Return `path`, having checked what can be known before any work is done."""
    target = Path(os.path.expanduser(path))  # noqa: PTH111 (Path raises for an unknown user)
    if target.suffix.lower() not in endings:
        raise InputError(
            f"Cannot tell what format {target} should have. End its name in: {', '.join(endings)}."
        )
    if not os.path.isdir(target.parent):  # noqa: PTH112 (Path raises for a name too long)
        raise InputError(f"Cannot write {target}: there is no folder {target.parent}. Create it.")
    try:
        with suppress(FileNotFoundError):
            if stat.S_ISDIR(target.stat().st_mode):
                raise InputError(f"Cannot write {target}: it is a folder. Choose another name.")
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}. Choose another name.") from None
    return target


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which then takes the place of `path`."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{os.urandom(8).hex()}")
    try:
        draft.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"Cannot write {path}: {cause}. Choose another place.") from None
    finally:
        with suppress(OSError):
            draft.unlink()
