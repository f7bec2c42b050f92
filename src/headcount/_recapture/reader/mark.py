"""The .inp files of Program MARK."""

import os
import re
from pathlib import Path

import numpy as np

from headcount._core.errors import InputError
from headcount._tables.messages import shown
from headcount._tables.sources.inputs import check_not_output

_COMMENT = re.compile(r"/\*.*?(\*/|$)|//[^\n]*", re.DOTALL)
_RECORD = re.compile(r"[01]+(\s+-?\d*\.?\d+(e[-+]?\d+)?)+", re.IGNORECASE)
_MOSTLY = 0.75


def is_inp(data: object) -> bool:
    """Tell whether `data` names such a file."""
    return isinstance(data, str | os.PathLike) and os.fspath(data).lower().endswith(".inp")


def read_inp(path: str | os.PathLike[str]) -> dict[str, list[object]]:
    """Return the columns ch, group and freq.

    A record is a history, its count in each group, any covariates, and a semicolon. The file does
    not say how many groups there are, but covariates go with records of mostly one individual.
    """
    try:
        with Path(path).expanduser().open(encoding="utf-8-sig", errors="replace") as file:
            check_not_output(file)
            text = file.read()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the name.") from None
    text = _COMMENT.sub(" ", text).strip().rstrip(";")
    lines = filter(None, map(str.strip, text.split(";" if ";" in text else "\n")))
    records: list[list[str]] = []
    for line in lines:
        records.append(line.split())
        if not _RECORD.fullmatch(line) or len(records[-1]) != len(records[0]):
            raise InputError(
                f"Record {len(records)} of {path} is {shown(line)}. Write a history of 0s and 1s, "
                "a count for each group, and a semicolon."
            )
    if not records:
        raise InputError(f"There are no captures in {path}. Check the data.")
    counts = np.array([record[1:] for record in records], dtype=float)
    sizes = np.abs(counts).cumsum(axis=1)
    single = np.flatnonzero(sizes.all(axis=0) & ((sizes == 1).mean(axis=0) >= _MOSTLY))
    counts = counts[:, : single[0] + 1] if single.size else counts
    if (bad := np.flatnonzero(((counts < 0) | (counts % 1 != 0)).any(axis=1))).size:
        raise InputError(
            f"Record {bad[0] + 1} of {path} has a count that is negative or a fraction. Give "
            "losses on capture in a Schnabel table, and covariates only to single individuals."
        )
    rows, groups = np.nonzero(counts)
    return {
        "ch": [records[row][0] for row in rows],
        "group": (groups + 1).tolist(),
        "freq": counts[rows, groups].tolist(),
    }
