"""Recaptures as evidence, read from histories, patterns or lists."""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Never, Self

from headcount._core.errors import InputError
from headcount._recapture.model.sample import CaptureSample, CaptureTally
from headcount._recapture.reader.tables import tally_files, tally_table
from headcount._recapture.reader.values import is_table, tally_identifiers, tally_values
from headcount._tables.sources import open_source


class Recaptures(CaptureSample):
    """Individuals caught on two or more occasions, as evidence of how many there are.

    With equal catchability, the number of marked individuals in each catch is hypergeometric.
    Real individuals differ, which makes that model's answer too low. So from three occasions on,
    the likelihood is by default the mean of three: equal catchability, and odds of capture that
    vary between individuals as a log-normal or as a gamma distribution. Occasions may always
    differ. The population is taken to be closed, and marks to be neither lost nor misread.

    Parameters
    ----------
    histories
        One of these:

        - a row of 0s and 1s for each individual, as an array, a list or texts such as ``"0101"``;
        - a dict from such patterns to how many individuals share each;
        - a list or a set of identifiers for each occasion, in a list or a dict;
        - a path or a table: histories, patterns with counts, or a row for each capture;
        - a list of paths, each a file of the identifiers from one occasion.
    equal_catchability
        Whether to assume that every individual is equally easy to catch.
    occasions
        In a table, the columns of 0s and 1s or of identifiers; or the one column that holds the
        patterns or names the occasion of each row.
    identifier, count
        The column that names the individual, and that of how many share a history.
    exact_ids
        Whether identifiers that differ only in case, punctuation or leading zeros are different
        individuals. By default they are one, unless an occasion that has both casts doubt on it.

    Examples
    --------
    >>> from headcount import estimate
    >>> estimate(Recaptures({"10": 19, "01": 15, "11": 4}))
    <Posterior: median 122, 90% interval 69 to 293>
    >>> Recaptures([{"leak", "race", "typo"}, {"race", "typo", "overflow"}])
    Recaptures.from_counts(3, 3, 2)
    """

    def __init__(
        self,
        histories: Any,
        *misplaced: Never,
        equal_catchability: bool = False,
        occasions: str | Sequence[str] = (),
        identifier: str | None = None,
        count: str | None = None,
        exact_ids: bool | None = None,
    ) -> None:
        if misplaced:
            raise InputError(
                f"Recaptures takes all the captures as one argument, not {1 + len(misplaced)}. Use "
                "Recaptures.from_counts(marked, caught, recaptured) for three counts, or "
                "Recaptures.from_lists(first, second, ...) for lists of identifiers."
            )
        names = [occasions] if isinstance(occasions, str) else list(occasions)
        tally = _tally(histories, names, identifier, count, exact_ids)
        super().__init__(tally, equal_catchability=equal_catchability)

    @classmethod
    def from_lists(
        cls,
        *lists: Iterable[Hashable],
        equal_catchability: bool = False,
        exact_ids: bool | None = None,
    ) -> Self:
        """Take one list of identifiers for each occasion, even if they look like 0s and 1s.

        Examples
        --------
        >>> Recaptures.from_lists([0, 1], [1, 2, 3]).seen
        4
        """
        tally = tally_identifiers(lists, exact_ids)
        return cls._from_tally(tally, equal_catchability=equal_catchability)


def _tally(
    data: Any, occasions: list[str], identifier: str | None, count: str | None, exact: bool | None
) -> CaptureTally:
    if isinstance(data, list | tuple) and data and all(map(_is_path, data)):
        if len(data) > 1:
            return tally_files(list(map(open_source, data)), identifier, exact)
        data = data[0]
    if isinstance(data, Mapping) and all(isinstance(each, Iterable) for each in data.values()):
        if not (occasions or identifier or is_table(data)):
            return tally_identifiers(data.values(), exact)
    elif not (isinstance(data, str | os.PathLike) or hasattr(type(data), "columns")):
        return tally_values(data, exact)
    return tally_table(open_source(data), occasions, identifier, count, exact)


def _is_path(value: object) -> bool:
    return isinstance(value, os.PathLike) or (isinstance(value, str) and not value.isdecimal())
