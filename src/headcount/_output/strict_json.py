"""An answer as strict JSON."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.results import Table
from headcount._output.answer import Answer


def as_json(answer: Answer) -> str:
    """Return one object: the facts, the sentences and any rows. What is infinite becomes null."""
    notes = {section.title: section.sentences for section in answer.sections if section.sentences}
    words = {"answer": answer.first_sentence, "notes": notes} if answer.headline else {}
    if answer.title:
        words["title"] = answer.title
    content = _plain({**answer.facts, **words})
    if answer.table is not None:
        content["rows"] = _plain(answer.table)
    return json.dumps(content, allow_nan=False, default=str)


def _plain(value: Any) -> Any:
    if isinstance(value, Table):
        cells = zip(*map(_plain_column, value.columns.values()), strict=True)
        names = list(value.columns)
        return [dict(zip(names, row, strict=True)) for row in cells]
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _plain_column(column: NDArray[Any]) -> Any:
    return _plain(column) if column.dtype.kind in "fO" else column.tolist()
