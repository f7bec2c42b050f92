"""The locomotive, taxi and proportion problems, on their textbook models."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

import headcount as hc

PROB = 0.9


@dataclass(frozen=True)
class Counting:
    """Serials drawn at random from 1 to N, under a prior proportional to N**-exponent."""

    story: str
    seen: str
    replace: bool
    unknown, counts = "N", True

    def prior(self, exponent: float, upper: int, least: int = 1) -> Any:
        return hc.PowerLaw(exponent, lower=1 if self.replace else least, upper=upper)

    def posterior(self, seen: list[int], prior: Any) -> Any:
        return hc.estimate(self._serials(seen), prior=prior) if seen else prior

    def classical(self, seen: list[int]) -> tuple[float, float, float]:
        """Return the unbiased estimate, and the ends of the exact confidence interval."""
        result = hc.classical(self._serials(seen), PROB)
        return result.unbiased, result.low, result.high

    def draw(self, truth: float, size: int, rng: np.random.Generator) -> list[int]:
        return [int(each) + 1 for each in rng.choice(int(truth), size, self.replace)]

    def _serials(self, seen: list[int]) -> Any:
        return hc.Serials(seen, replace=self.replace, detect=False, first=1)


@dataclass(frozen=True)
class Share:
    """Trials that succeed with chance p, under a prior proportional to (p (1 - p))**exponent."""

    story: str
    seen: str
    unknown, counts, replace = "p", False, True

    def prior(self, exponent: float, upper: int, least: int = 1) -> Any:
        return hc.Beta(1 + exponent, 1 + exponent)

    def posterior(self, seen: list[int], prior: Any) -> Any:
        if max(seen, default=0) > 1:
            raise hc.InputError(
                f"{max(seen)} is neither 1, for a live cell, nor 0, for a dead one."
            )
        return hc.proportion(sum(seen), len(seen), prior=prior) if seen else prior

    def classical(self, seen: list[int]) -> tuple[float, float, float]:
        """Return the share seen, and the ends of Clopper and Pearson's confidence interval."""
        alive, dead = sum(seen), len(seen) - sum(seen)
        low = hc.Beta(alive, dead + 1).interval(PROB).low if alive else 0.0
        high = hc.Beta(alive + 1, dead).interval(PROB).high if dead else 1.0
        return alive / len(seen), low, high

    def draw(self, truth: float, size: int, rng: np.random.Generator) -> list[int]:
        return [int(each < truth) for each in rng.random(size)]


PROBLEMS: Mapping[str, Counting | Share] = {
    "Locomotives": Counting(
        "A railway numbers its locomotives from 1 to N. You watch them go by, and one may pass "
        "twice. How many does it own?",
        "60",
        replace=True,
    ),
    "Taxis": Counting(
        "A town numbers its taxis from 1 to N. Some stand outside the station. How many are there?",
        "33 125 246",
        replace=False,
    ),
    "Cells": Share(
        "You examine cells from a culture, and write 1 for a live one and 0 for a dead one. What "
        "share p of the culture is alive?",
        "0 1 0 0 1 0 0 0 1 0",
    ),
}
