"""Serials that do not come from one rising counter.

Only the user can say which rows belong together, so these are refused and not averaged over. The
order of the serials in time is a permutation, and each account of it gives that a probability:

one counter     Some rows are mistyped and fall anywhere. The m others follow Mallows's model
                (Biometrika, 1957): d inversions have the chance q**d / prod(1 + q + ... + q**j)
                over j < m. Late dates make q large. All parts share it, and it is averaged over.
restart         The rows are cut by date, and the serials of the parts interleave at random.
two counters    The rows are cut by serial, and the dates of the parts interleave at random.
no counter      Every order is equally likely.
"""

import math

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._core.errors import InputError
from headcount._core.spelling import option
from headcount._rate.model.calendar import Dates, dated

# The time taken is quadratic in the rows.
_MOST_ROWS, _MOST_CUTS = 600, 3
# The prior weight of each account, in the order above, with exact dates and with late ones.
_PRIOR = np.array([[1, 1], [0.1, 0.01], [0.05, 0.01], [0.025, 0.025]])
# The grid of q for late dates, as the mean number of rows that overtake a row: from this number to
# this share of all the rows, at which they hardly rise.
_POINTS, _FEWEST_OVERTAKING, _MOST_OVERTAKING = 16, 0.05, 0.2
_LOG_PRIOR = np.log(_PRIOR / [1, _POINTS]).repeat([1, _POINTS], axis=1)
# The share of mistyped rows has the prior Beta(1, 19).
_SOUND = 19
# Rows that are mistyped alike rise together, so a second counter needs this share of the rows.
_LEAST_SHARE = 0.2


def check_one_counter(serials: Ints, dates: Dates, *, detect: bool, late: bool | None) -> None:
    """Refuse rows, sorted by date and serial, unless one counter is their most probable account.

    Without `detect`, cuts are not considered. Nor is "no counter", if the user has said whether
    the dates are late.
    """
    if (serials[1:] >= serials[:-1]).all():
        return
    rows = np.linspace(0, serials.size - 1, min(serials.size, _MOST_ROWS)).astype(int)
    by_serial = np.argsort(serials[rows], kind="stable")
    overtaking = np.geomspace(_FEWEST_OVERTAKING, _MOST_OVERTAKING * rows.size, _POINTS)
    q = np.append(1e-9, overtaking / (1 + overtaking))[:, None]
    restart, date_cut = _interleaved(np.argsort(by_serial), q, 2, _MOST_CUTS)
    two, serial_cut = _interleaved(by_serial, q, max(3, _LEAST_SHARE * rows.size), 1)
    # If the higher serials had all but ended before the lower began, they did not run at once.
    if np.quantile(by_serial[serial_cut:], 0.75) < np.quantile(by_serial[:serial_cut], 0.25):
        two[:] = -np.inf
    none = np.full(q.size, -math.lgamma(rows.size + 1))
    accounts = _LOG_PRIOR + np.array([_one_counter(by_serial, q), restart, two, none])

    def named(rows: Ints, cut: int) -> list[str]:
        return [dated(serials[row], dates[row]) for row in rows[cut - 1 : cut + 1]]

    log_posterior = np.logaddexp.reduce(accounts, axis=1)
    match np.where([True, detect, detect, late is None], log_posterior, -np.inf).argmax():
        case 1:
            raise InputError(
                f"The counter restarts: it falls from {' to '.join(named(rows, date_cut))}, and "
                f"rises again. Give each run its own label, with {option('by')} or a pattern's "
                f"group. If it is one run, use {option('detect', False)}."
            )
        case 2:
            raise InputError(
                "The serials seem to come from several counters at once: none lies between "
                f"{' and '.join(named(rows[by_serial], serial_cut))}, yet those on both sides "
                f"share the same dates. Name the column that tells them apart with {option('by')}. "
                f"If it is one counter, use {option('detect', False)}."
            )
        case 3:
            raise InputError(
                "The serials do not rise with their dates, so they are not from one counter. If it "
                f"restarts or there are several, separate them with {option('by')} or a pattern's "
                f"group. If the dates are much later than the issue, use {option('late', True)}."
            )


def _one_counter(values: Ints, q: Floats) -> Floats:
    """Return the log chance of an order at each q, summed over how many rows are mistyped."""
    from scipy.special import betaln, gammaln

    inverted = np.triu(values[:, None] > values)
    inverted |= inverted.T
    best_first = np.argsort(inverted.sum(axis=1), kind="stable")
    inversions = np.tril(inverted[best_first][:, best_first]).sum(axis=1).cumsum()
    size, sound = values.size, np.arange(1, values.size + 1)
    order = inversions * np.log(q) - np.log((1 - q**sound) / (1 - q)).cumsum(axis=1)
    which = betaln(1 + size - sound, _SOUND + sound) - betaln(1, _SOUND)
    places = gammaln(sound + 1) - gammaln(size + 1)
    return np.asarray(np.logaddexp.reduce(order + which + places, axis=1))


def _interleaved(ranks: Ints, q: Floats, fewest: float, cuts: int) -> tuple[Floats, int]:
    """Return the log chance at each q of an order as two parts that interleave, and its cut.

    The cut is the one that most inversions cross. They are the sum of rank less place, up to it.
    A part has at least the `fewest` rows, and may itself be cut until the `cuts` are used up.
    """
    size, cut = ranks.size, 1 + int(np.cumsum(ranks - np.arange(ranks.size)).argmax())
    early, later = np.split(ranks, [cut])
    # Late rows fall back too, but not through most of what came before.
    if min(cut, size - cut) < fewest or np.sort(later)[later.size // 10] > np.quantile(early, 0.4):
        return np.full(q.size, -np.inf), cut
    total = np.full(q.size, -math.log(math.comb(size, cut) * (size - 3)))
    for part in early, later:
        within = np.argsort(np.argsort(part))
        again = _interleaved(within, q, fewest, cuts - 1)[0] if cuts > 1 else -np.inf
        chance = np.logaddexp(_one_counter(within, q), again)
        # The latest rows may trail on after the others, but they do not rise better than by chance.
        total += np.where(chance > -math.lgamma(part.size + 1), chance, -np.inf)
    return total, cut
