"""Testing whether individuals left or arrived during a study.

In a closed population, the number of an individual's earlier captures says all that there is to
know about its chance of the next, however catchability varies between individuals and occasions.
In an open one, those last seen long ago are more often gone. The test is Mantel's (1963) for a
trend of recapture with the time of the last capture, in strata of occasion and earlier captures.
Run backwards in time, it finds arrivals.
"""

import math
from itertools import permutations
from typing import Literal, NamedTuple

import numpy as np

from headcount._recapture.model.captures import Histories
from headcount._recapture.model.loglinear import MOST_LISTS

_DOUBTFUL, _STRONG, _CONCLUSIVE = 2.6, 3.1, 3.7
"""Normal scores that a closed population exceeds once in 200 studies, in 1,000 and in 10,000."""
_NOTABLE, _SEVERE = math.log(1.5), math.log(3)
"""How far the odds of recapture must fall across the study. Large studies detect far less."""
_SHUFFLES = 120
_UNUSUAL, _RARE = 0.1, 0.025
"""The share of other orders that may show a stronger trend, for a doubt and for a refusal."""


class Trend(NamedTuple):
    """A normal score, and the change in the log odds of capture across the whole study."""

    score: float
    effect: float


Closure = Literal["closed", "departures", "arrivals", "open"]


def check_closure(histories: Histories, timed: bool) -> Closure:
    """Test closure. Unless the occasions are known to be `timed`, they may be dependent lists.

    Arrivals alone never refute closure, since trap-happy animals leave the same sign.
    """
    backwards = Histories(
        histories.counts.size - 1 - histories.history[::-1],
        histories.occasions - 1 - histories.occasion[::-1],
        histories.counts[::-1],
    )

    def rivals(trend: Trend, direction: Histories) -> float:
        if trend.score <= _DOUBTFUL or trend.effect <= _NOTABLE:
            return 1
        return 0 if timed or histories.occasions > MOST_LISTS else _rivals(direction)

    departures, arrivals = _trend(histories), _trend(backwards)
    if (share := rivals(departures, histories)) < _UNUSUAL:
        sure = departures.score > _CONCLUSIVE or min(departures.score, arrivals.score) > _STRONG
        return "open" if sure and departures.effect > _SEVERE and share < _RARE else "departures"
    return "arrivals" if rivals(arrivals, backwards) < _UNUSUAL else "closed"


def _trend(histories: Histories) -> Trend:
    time = histories.occasion.astype(float)
    at_risk, caught = np.maximum(histories.at_risk()[:, 1:], 1), histories.caught()[:, 1:]
    mean, square = (histories.at_risk(each)[:, 1:] / at_risk for each in (time, time**2))
    excess = (histories.caught(histories.previous(time))[:, 1:] - caught * mean).sum()
    shares = caught * (at_risk - caught) / np.maximum(at_risk - 1, 1)
    # With less information than a single comparison gives, there is nothing to test.
    variance = max((shares * (square - mean**2)).sum(), 0.25)
    return Trend(float(excess / variance**0.5), float(excess / variance * (time.max() - 1)))


def _rivals(histories: Histories) -> float:
    """Return the share of the occasions' orders in which the trend is as strong as in their own.

    Lists that depend on each other show a trend in many orders, and time in few.
    """
    table, occasions = histories.contingency_table, histories.occasions
    marks = np.arange(table.size)[:, None] >> np.arange(occasions) & 1 == 1
    orders = np.array(list(permutations(range(occasions))))
    if len(orders) > _SHUFFLES:
        orders[1:] = np.random.default_rng(0).permutation(orders[1:])
    scores = [_trend(Histories.from_marks(marks[:, at], table)).score for at in orders[:_SHUFFLES]]
    return float(np.mean(np.array(scores) > scores[0] - 1e-9))
