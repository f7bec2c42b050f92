"""One moment of a lesson: its curves, its figures, and what the class can do next."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from headcount._core.errors import InputError, real_number, whole_number
from headcount._core.questions import Choice
from headcount._core.wording import counted, number
from headcount._lesson.problems import PROB, PROBLEMS

_POINTS, _REPEATS, _MOST_SEEN = 500, 400, 100
_RIVALS = 0, 1, 2
"""The exponents of the priors to compare."""
_INTERVALS = "90% credible, equal tails", "90% credible, shortest", "90% confidence"


class Lesson:
    """A problem, the observations so far, the prior, and perhaps a truth that is kept hidden."""

    def __init__(self, controls: Mapping[str, Sequence[str]], seed: int | None = None) -> None:
        texts = {name: " ".join(each) for name, each in controls.items()}
        self.problem, self._rng = PROBLEMS[texts["problem"]], np.random.default_rng(seed)
        words = re.findall(r"\d{1,3}(?:,\d{3})+\b|[^\s,]+", texts.get("seen", ""))
        read = partial(whole_number, name="An observation", least=int(self.problem.counts))
        self.seen = [read(word.replace(",", "")) for word in words]
        self.exponent, self.upper = real_number(texts["exponent"], "exponent"), int(texts["upper"])
        self.end = int(texts["axis"]) if self.problem.counts else 1
        self.hidden, self.shown = float(texts.get("hidden", 0)), texts.get("shown")
        rivals = _RIVALS if "compare" in texts else ()
        self.priors = {f"Exponent {each:g}": each for each in [self.exponent, *rivals]}
        if len(self.seen) > _MOST_SEEN:
            raise InputError(f"A lesson takes up to {_MOST_SEEN} observations. Remove some.")
        if self.problem.counts and (highest := max(self.seen, default=0)) > self.upper:
            raise InputError(f"The prior rules out {highest:,}. Raise the axis and the bound.")

    def curves(self) -> dict[str, list[Any]]:
        """Return each panel's curves, as points in a unit square. The axis runs from 0 to `end`."""
        x: Any = np.linspace(0, self.end, _POINTS + 1)
        if self.problem.counts:
            edge = max(self.seen, default=1)
            x = np.union1d(x.round(), [edge - 1, edge, self.upper, self.upper + 1]).astype(int)
        panels = {
            "Prior": [self._after([], each) for each in self.priors.values()],
            "Likelihood": [self.problem.posterior(self.seen, self.problem.prior(0, self.end))],
            "Posterior": [self._after(self.seen, each) for each in self.priors.values()],
        }
        for title, panel in panels.items():
            heights = [each.pmf(x) if self.problem.counts else each.pdf(x) for each in panel]
            # A power law's first few values would flatten the rest, so they run off the top.
            start = min(self.end, self.upper) / 50 if title == "Prior" else 0
            top = max(y[x >= start].max() for y in heights)
            panels[title] = [np.c_[x / self.end, np.minimum(y / top, 2)] for y in heights]
        return panels

    def estimates(self) -> dict[str, float]:
        """Return the single figures. Before the first observation there is no best guess."""
        posterior = self._after(self.seen, self.exponent)
        found = {"Median": posterior.median(), "Mean": posterior.mean()}
        if self.seen:
            found |= {"Mode": posterior.mode(), "Classical": self.problem.classical(self.seen)[0]}
        return found

    def intervals(self, seen: list[int]) -> dict[str, tuple[float, float]]:
        """Return each kind of interval that these observations give."""
        posterior = self._after(seen, self.exponent)
        credible = (tuple(posterior.interval(PROB, kind)) for kind in ("equal-tailed", "hdi"))
        return dict(zip(_INTERVALS, [*credible, self.problem.classical(seen)[1:]], strict=True))

    def comparison(self) -> Iterator[list[str]]:
        """Yield a caption, a header, and each prior's median and interval as the data arrive."""
        yield ["The median and 90% interval under each prior, as the observations arrive."]
        yield ["Seen", *self.priors]
        for size in sorted({min(size, len(self.seen)) for size in (0, 1, 3, 10, _MOST_SEEN)}):
            found = [self._after(self.seen[:size], each) for each in self.priors.values()]
            figures = (map(number, [each.median(), *each.interval(PROB)]) for each in found)
            yield [str(size), *("{} ({} to {})".format(*each) for each in figures)]

    def coverage(self) -> Iterator[list[str]]:
        """Yield a caption, a header, and how often each interval holds in repeated samples."""
        size, name = max(len(self.seen), 1), self.problem.unknown
        yield [
            f"How often each interval held the truth, in {_REPEATS} samples of "
            f"{counted(size, 'observation')}. A confidence interval keeps its promise for every "
            f"{name}, and a credible interval on average over its prior."
        ]
        yield ["Interval", f"This {name}", f"A new {name} from the prior each time"]
        drawn = self.problem.prior(self.exponent, self.upper, size).sample(_REPEATS, rng=self._rng)
        held, known = np.zeros((len(_INTERVALS), 2)), dict[int, Any]()
        for column, truths in enumerate([[self.hidden] * _REPEATS, drawn]):
            for truth in truths:
                sample = self.problem.draw(truth, size, self._rng)
                if (statistic := max(sample) if self.problem.counts else sum(sample)) not in known:
                    known[statistic] = self.intervals(sample).values()
                held[:, column] += [low <= truth <= high for low, high in known[statistic]]
        for kind, counts in zip(_INTERVALS, held, strict=True):
            yield [kind, *(f"{count / _REPEATS:.0%}" for count in counts)]

    def game(self) -> Iterator[Choice]:
        """Yield the next moves in the game with a hidden truth."""
        name, share = self.problem.unknown, self._rng.uniform(0.1, 0.9)
        truth = round(share * self.upper) if self.problem.counts else round(share, 2)
        yield Choice(f"Hide a new {name}", {"hidden": [str(truth)], "seen": [], "shown": []})
        if not self.hidden:
            return
        # Where nothing is seen twice, one more than was seen must hold something new.
        spent = [] if self.problem.replace else self.seen
        drawn = self.problem.draw(
            self.hidden, min(len(spent) + 1, int(self.hidden) or 1), self._rng
        )
        if new := [each for each in drawn if each not in spent]:
            yield Choice("Draw one", {"seen": [" ".join(map(str, [*self.seen, new[0]]))]})
        yield Choice(f"Reveal {name}", {"shown": ["truth"]})
        yield Choice(f"Repeat {_REPEATS} times", {"shown": ["coverage"]})

    def _after(self, seen: list[int], exponent: float) -> Any:
        return self.problem.posterior(seen, self.problem.prior(exponent, self.upper))
