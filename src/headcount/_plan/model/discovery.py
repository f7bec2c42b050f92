"""How much more sampling it takes to have seen a number of kinds, or to see few new ones."""

from dataclasses import dataclass

from headcount._core.spelling import option
from headcount._core.wording import counted, number, percent
from headcount._plan.model.plan import Plan
from headcount._repeats.api.repeats import Repeats


@dataclass(frozen=True, repr=False)
class DiscoveryPlan(Plan):
    """The further items that reach a goal in `kinds` or in `novelty`, with the planned chance."""

    repeats: Repeats
    kinds: int | None
    novelty: float | None

    def times(self, size: int) -> float:
        """Return the whole sample after `size` more items, as a multiple of the present one."""
        return 1 + size / self.repeats.draws

    def kinds_after(self, size: int) -> int:
        """Return the kinds that will have been seen after `size` more items, or be exceeded."""
        return self.repeats.extrapolate(self.times(size)).ppf(1 - self.chance)

    def novelty_after(self, size: int) -> float:
        """Return the most that the chance of a new kind will then be."""
        if not size:
            return self.repeats.novelty.ppf(self.chance)
        # Even where no kind is seen once, the next item may be new.
        singletons = self.repeats.fit.singletons(self.times(size)).ppf(self.chance)
        return (singletons + 1) / (self.repeats.draws + size + 1)

    def _is_enough(self, size: int) -> bool:
        if self.kinds and self.kinds_after(size) < self.kinds:
            return False
        return not self.novelty or self.novelty_after(size) <= self.novelty

    def _out_of_reach(self, largest: int) -> str:
        return (
            f"The goal is out of reach: even {counted(largest, 'more item')} are "
            f"{percent(self.chance)} sure to give only {number(self.kinds_after(largest))} "
            f"kinds, and a novelty of {percent(self.novelty_after(largest))}. "
            f"Ask for less, or accept a lower {option('chance')}."
        )

    def _row(self, size: int) -> dict[str, float]:
        novelty = 100 * self.novelty_after(size)
        return {"size": size, "kinds": self.kinds_after(size), "novelty_percent": novelty}
