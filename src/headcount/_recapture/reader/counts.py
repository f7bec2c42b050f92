"""Studies given as counts: two samples, a Schnabel table, or three counts for each site."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from headcount._core.errors import InputError, whole_number
from headcount._core.wording import listed, number
from headcount._recapture.model.tally import Tally
from headcount._recapture.reader.identifiers import typed
from headcount._recapture.reader.layout import Layout, only_named, series_layout, site_columns
from headcount._recapture.reader.roles import holds_marks
from headcount._tables.cells import read_count, whole_numbers
from headcount._tables.messages import shown
from headcount._tables.sources import Rows, Source
from headcount._tables.sources.base import name_key

_NAME = r"(n|no|num|number|total)?(of)?(%s)"
_ROLES = {
    "caught": re.compile(_NAME % "caught|catch|captured|captures|examined" + "|ct?|n2"),
    "recaptured": re.compile(_NAME % r"recap\w*|resight\w*" + "|rt?|m2"),
    "marked": re.compile(_NAME % "(new|newly)?(marked|marks|tagged)(atlarge)?|atlarge" + "|mt?|n1"),
    "unmarked": re.compile(_NAME % "unmarked|untagged|new"),
    "released": re.compile(_NAME % r"(released|returned)\w*|retmarks"),
    "lost": re.compile(_NAME % "deaths|dead|died|losses|lost|killed|removed|mortalit(y|ies)"),
}


def tally_pair(marked: int, caught: int, recaptured: int) -> Tally:
    """Tally two samples."""
    marked = whole_number(marked, "marked", least=1)
    caught = whole_number(caught, "caught", least=1)
    recaptured = whole_number(recaptured, "recaptured")
    if recaptured > min(marked, caught):
        raise InputError(
            f"recaptured is {number(recaptured)}, more than a sample of "
            f"{number(min(marked, caught))} can hold. Give the counts in this order: marked, "
            "caught, recaptured."
        )
    return Tally([marked, caught], [0, recaptured], [marked, caught])


def whole_series(values: Iterable[int], name: str) -> list[int]:
    """Return a count for each occasion."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"{name} is {values!r}. Give a list, with a count for each occasion.")
    return [whole_number(value, f"{name} on occasion {at}") for at, value in enumerate(values, 1)]


def tally_schnabel(
    caught: Iterable[int], recaptured: Iterable[int], released: Iterable[int] | None
) -> Tally:
    """Tally a series of samples, refusing counts that no study could give."""
    catches, recaptures = whole_series(caught, "caught"), whole_series(recaptured, "recaptured")
    releases = catches if released is None else whole_series(released, "released")
    if not len(catches) == len(recaptures) == len(releases):
        raise InputError("The lists differ in length. Give each a count for every occasion.")
    tally = Tally(catches, recaptures, releases)
    rows = zip(catches, recaptures, releases, tally.marked, strict=True)
    for at, (size, again, out, marked) in enumerate(rows, 1):
        if max(again, out) > size or again > marked:
            raise InputError(
                f"On occasion {at}, {number(size)} were caught, {number(again)} recaptured and "
                f"{number(out)} released, with {number(marked)} marked before. That cannot be. "
                "Check the counts, and start with the sample that gave the first marks."
            )
    return tally


def counts_layout(source: Source, by: Sequence[str]) -> Layout[Tally] | None:
    """Return the layout if the columns are named for counts of the caught and the recaptured."""
    free = [name for name in source.columns if name not in by]
    found = {role: name for role, names in _ROLES.items() if (name := only_named(free, names))}
    symbols = {name_key(name): name for name in free}
    if {"n1", "m"} <= symbols.keys():  # Beside n1 and n2, m stands for the recaptured.
        found |= {"marked": symbols["n1"], "recaptured": symbols["m"]}
    size = found.get("caught") or found.get("unmarked")
    if not size or "recaptured" not in found or holds_marks(source, size):
        return None
    columns = list(found.values())
    notes = [f"Counts: {listed([shown(name) for name in columns])}."]
    if not {"marked", "caught"} <= found.keys() or _is_series(source, found):
        return replace(
            series_layout(source, columns, by, partial(_read_series, found)), notes=notes
        )
    pair = [found[role] for role in ("marked", "caught", "recaptured")]
    sites = site_columns(source, columns)
    return Layout(pair, partial(_read_pair, pair), notes, sites, row_is_site=True)


def _is_series(source: Source, found: dict[str, str]) -> bool:
    """Tell marks at large, or newly made, from the first samples of separate sites."""
    marked, caught, again = (
        np.array([read_count(cell) or 0 for cell in source.sample[found[role]]])
        for role in ("marked", "caught", "recaptured")
    )
    if marked.size < 2:
        return False
    if again[0] and (np.diff(marked) == (caught - again)[:-1]).all():
        raise InputError(
            f"The marks in {source.name} build up from row to row, as in a Schnabel table. Start "
            f"it with the sample that gave the first marks: {marked[0]} caught, and 0 recaptured."
        )
    newly = "new" in found["marked"].lower() or np.median(caught - again - marked) == 0
    return bool(not again[0] and (newly or not marked[0]))


def _read_pair(columns: Sequence[str], rows: Rows) -> Tally:
    marked, caught, recaptured = (whole_numbers(rows, name).item() for name in columns)
    if recaptured > min(marked, caught):
        raise InputError(f"More are recaptured in {rows.place(0)} than marked or caught. Check it.")
    return Tally([marked, caught], [0, recaptured], [marked, caught])


def _read_series(found: dict[str, str], rows: Rows) -> Tally:
    for name in filter(None, map(found.get, ["recaptured", "marked"])):
        if not typed(rows[name][0]):  # Nothing can be recaptured in the first sample.
            rows[name][0] = 0
    counts = {role: whole_numbers(rows, name) for role, name in found.items()}
    recaptured = counts["recaptured"]
    caught = counts["caught"] if "caught" in counts else counts["unmarked"] + recaptured
    released = counts.get("released", caught - counts.get("lost", 0))
    if "marked" in counts and "released" not in counts:
        marked = counts["marked"]
        added = [b - a for a, b in pairwise(marked)] + [caught[-1] - recaptured[-1]]
        released = recaptured + (marked if marked[0] else added)
    return tally_schnabel(caught.tolist(), recaptured.tolist(), released.tolist())
