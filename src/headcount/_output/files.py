"""Writing a file all or nothing."""

import os
import shutil
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from headcount._core.errors import InputError
from headcount._core.results import FilePath
from headcount._tables.sources.scratch import remove_at_exit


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
def replacing(path: FilePath, endings: Collection[str]) -> Iterator[Path]:
    """Yield a draft to write, with the same ending, which then takes the place of `path`."""
    named = destination(path, endings)
    target = Path(os.path.realpath(named))
    draft = remove_at_exit(target.with_name(f".{os.urandom(8).hex()}{named.suffix.lower()}"))
    try:
        draft.touch(exist_ok=False)
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"Cannot write {path}: {cause}. Choose another place.") from None
    finally:
        with suppress(OSError):
            draft.unlink()
