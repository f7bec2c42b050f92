"""An answer as strict JSON."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.questions import Question
from headcount._core.results import Table
from headcount._core.spelling import flags
from headcount._output.answer import Answer
from headcount._output.headline import Headline

SCHEMA = 1
"""The version of `schema.json`. It rises when a key is removed or changes its meaning."""


def as_dict(answer: Answer) -> dict[str, Any]:
    """Return the facts, the sentences and any rows. What is infinite becomes None."""
    first = answer.headline if isinstance(answer.headline, Headline) else Headline("")
    content = {
        "schema": SCHEMA,
        "headline": {name: getattr(first, name) for name in ("quantity", "median", "low", "high")},
        **dict.fromkeys(("above", "value")),
        **answer.facts,
        "answer": answer.first_sentence,
        "lead": answer.opening[1:],
        "notes": {each.title: each.sentences for each in answer.sections if each.sentences},
        "title": answer.title or None,
        "questions": [{"text": each.text, "choices": choices(each)} for each in answer.questions],
        "models": [] if answer.models is None else answer.models,
        "methods": answer.paragraph,
    }
    plain: dict[str, Any] = _plain(content)
    return plain if answer.table is None else plain | {"rows": _plain(answer.table)}


def choices(question: Question) -> list[dict[str, Any]]:
    """Return each choice's label, with its flags under the command and its options in Python."""
    return [
        {"label": choice.label}
        | ({"flags": words} if (words := flags(choice.options)) else {"options": choice.options})
        for choice in question.choices
    ]


def as_json(answer: Answer) -> str:
    """Return the answer as one object or, if it has no words, just its rows."""
    content = as_dict(answer) if answer.headline else {"rows": _plain(answer.table)}
    return json.dumps(content, allow_nan=False)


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
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, int | str | None) else str(value)


def _plain_column(column: NDArray[Any]) -> Any:
    return _plain(column) if column.dtype.kind not in "iubU" else column.tolist()
