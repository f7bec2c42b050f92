"""A count less a constant."""

from collections.abc import Sequence

from headcount._core.arrays import Floats
from headcount._distributions.counts import CountDistribution


class Shifted(CountDistribution):
    """The distribution of N - `amount`, where N follows `base`."""

    _base: CountDistribution
    _amount: int

    def __init__(self, base: CountDistribution, amount: int) -> None:
        upper = None if base.upper is None else base.upper - amount
        vars(self).update(
            lower=base.lower - amount, upper=upper, smooth=base.smooth, _base=base, _amount=amount
        )

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        return self._base.log_shape(origin + self._amount, offset)

    def landmarks(self) -> Sequence[float]:
        return [count - self._amount for count in self._base.landmarks()]
