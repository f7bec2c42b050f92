"""One moment of a lesson: its curves, its figures, and what the class can do next."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from headcount._core.errors import InputError, real_number, whole_number
from headcount._core.questions import Choice
from headcount._core.wording import counted, number
from headcount._lesson.problems import PROB, PROBLEMS, Counting, Problem

_POINTS, _REPEATS, _MOST_SEEN = 500, 400, 100
_RIVALS = 0, 1, 2
"""The exponents of the priors to compare."""
INTERVALS = "90% credible, equal tails", "90% credible, shortest", "90% confidence"


@dataclass
class Lesson:
    """A problem, the observations so far, the prior, and perhaps a truth that is kept hidden."""

    problem: Problem
    seen: list[int]
    exponent: float
    upper: int
    axis: int
    hidden: float | None
    compare: bool

    @classmethod
    def read(cls, texts: Mapping[str, str]) -> "Lesson":
        """Read the controls."""
        problem, words = PROBLEMS[texts["problem"]], texts.get("seen", "").replace(",", " ").split()
        seen = [whole_number(word, "An observation") for word in words]
        upper, axis = (whole_number(texts[name], name, least=1) for name in ("upper", "axis"))
        if len(seen) > _MOST_SEEN:
            raise InputError(f"A lesson takes up to {_MOST_SEEN} observations. Remove some.")
        if max(seen, default=0) > upper:
            raise InputError(f"The prior rules out {max(seen):,}. Raise its upper bound.")
        hidden = real_number(texts["hidden"], "hidden") if texts.get("hidden") else None
        exponent = real_number(texts["exponent"], "The exponent")
        return cls(problem, seen, exponent, upper, axis, hidden, "compare" in texts)

    @cached_property
    def posterior(self) -> Any:
        return self._after(self.seen, self.exponent)

    @property
    def end(self) -> int:
        """Where the axis ends. It starts at 0, and moves with neither the data nor the prior."""
        return self.axis if isinstance(self.problem, Counting) else 1

    def curves(self) -> dict[str, dict[str, Any]]:
        """Return the points of the curves in each panel, with heights from 0 to 1."""
        x: Any = np.linspace(0, self.end, _POINTS + 1)
        if isinstance(self.problem, Counting):
            edge = max(self.seen, default=1)
            x = np.union1d(x.round(), [edge - 1, edge, self.upper, self.upper + 1]).astype(int)
        flat = self.problem.posterior(self.seen, self.problem.prior(0, max(self.axis, self.upper)))
        panels = {
            "Prior": {name: self._after([], each) for name, each in self._priors.items()},
            "Likelihood": {"": flat},
            "Posterior": {name: self._after(self.seen, at) for name, at in self._priors.items()},
        }
        return {title: dict(_traced(panel, x, self.end)) for title, panel in panels.items()}

    def estimates(self) -> dict[str, float]:
        """Return the single figures. Before the first observation there is no best guess."""
        found = {"Median": self.posterior.median(), "Mean": self.posterior.mean()}
        if not self.seen:
            return found
        classical = self.problem.classical(self.seen)[0]
        return {**found, "Mode": self.posterior.mode(), "Classical": classical}

    def intervals(self, seen: list[int]) -> dict[str, tuple[float, float]]:
        """Return each kind of interval that these observations give."""
        if not seen:
            return {}
        posterior = self._after(seen, self.exponent)
        credible = (tuple(posterior.interval(PROB, kind)) for kind in ("equal-tailed", "hdi"))
        return dict(zip(INTERVALS, [*credible, self.problem.classical(seen)[1:]], strict=True))

    def comparison(self) -> Iterator[list[str]]:
        """Yield a header, and then each prior's median and interval as the data arrive."""
        yield ["Seen", *self._priors]
        for size in sorted({*(n for n in (0, 1, 2, 3, 10) if n < len(self.seen)), len(self.seen)}):
            found = [self._after(self.seen[:size], each) for each in self._priors.values()]
            figures = (map(number, [each.median(), *each.interval(PROB)]) for each in found)
            yield [str(size), *("{} ({} to {})".format(*each) for each in figures)]

    def coverage(self, rng: np.random.Generator) -> tuple[str, dict[str, dict[str, float]]]:
        """Repeat the sample, and return how often each kind of interval holds the truth."""
        size, name = max(len(self.seen), 1), self.problem.unknown
        drawn = self.problem.prior(self.exponent, self.upper, size).sample(_REPEATS, rng=rng)
        plans = {f"This {name}": [self.hidden] * _REPEATS, f"A new {name} from the prior": drawn}
        shares: dict[str, dict[str, float]] = {kind: dict.fromkeys(plans, 0) for kind in INTERVALS}
        for plan, truths in plans.items():
            for truth in truths:
                sample = self.problem.draw(truth, size, rng)
                for kind, (low, high) in self.intervals(sample).items():
                    shares[kind][plan] += (low <= truth <= high) / _REPEATS
        return (
            f"How often each interval held the truth, in {_REPEATS} samples of "
            f"{counted(size, 'observation')}. A confidence interval keeps its promise for every "
            f"{name}, and a credible interval on average over its prior."
        ), shares

    def game(self, rng: np.random.Generator) -> Iterator[Choice]:
        """Yield the next moves in the game with a hidden truth."""
        name, counting = self.problem.unknown, isinstance(self.problem, Counting)
        # A class should have enough to draw from, so the truth is never among the smallest.
        share = rng.uniform(0.1, 0.9)
        truth = max(round(share * self.upper), 1) if counting else round(share, 2)
        yield Choice(f"Hide a new {name}", {"hidden": [str(truth)], "seen": [], "shown": []})
        if self.hidden is None:
            return
        # Where nothing is seen twice, one more than was seen must hold something new.
        distinct = isinstance(self.problem, Counting) and not self.problem.replace
        size = min(len(self.seen) + 1, int(self.hidden)) if distinct else 1
        drawn = self.problem.draw(self.hidden, size, rng)
        if new := [each for each in drawn if not (distinct and each in self.seen)]:
            yield Choice("Draw one", {"seen": [" ".join(map(str, [*self.seen, new[0]]))]})
        yield Choice(f"Reveal {name}", {"shown": ["truth"]})
        yield Choice(f"Repeat {_REPEATS} times", {"shown": ["coverage"]})

    @property
    def _priors(self) -> dict[str, float]:
        rivals = [each for each in _RIVALS if self.compare and each != self.exponent]
        return {f"Exponent {each:g}": each for each in [self.exponent, *rivals]}

    def _after(self, seen: list[int], exponent: float) -> Any:
        return self.problem.posterior(seen, self.problem.prior(exponent, self.upper))


def _traced(panel: Mapping[str, Any], x: Any, end: int) -> Iterator[tuple[str, Any]]:
    heights = [each.pmf(x) if x.dtype.kind == "i" else each.pdf(x) for each in panel.values()]
    # A power law's first few values would flatten all the rest, so they may run off the top.
    top = max(each[x >= end / 50].max() for each in heights) or 1
    for name, y in zip(panel, heights, strict=True):
        yield name, np.column_stack([x / end, np.minimum(y / top, 2)])
