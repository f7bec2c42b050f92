"""Estimates written with no more digits than their interval warrants."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext
from numbers import Integral

from headcount._core.wording import number

_SHORT = 1000
"""Counts below this are as easy to read in full."""
_SKEW = 5
"""An interval counts as no wider than this many times its shorter arm."""
_NAMES = {2: "million", 3: "billion", 4: "trillion"}
_MOST_NAMED_DIGITS = 4
_ALL_DIGITS = 400


@dataclass(frozen=True)
class Rounding:
    """Writes figures to the second digit of an interval's width, and to at least two digits.

    This is the rule for a measurement and its uncertainty (JCGM 100:2008, section 7.2.6). A figure
    gets more digits where rounding would carry it past one of the `limits`.

    Attributes
    ----------
    median, low, high
        The estimate and its interval.
    limits
        Known bounds, such as the number seen. A count may be rounded onto one, but no fraction.

    Examples
    --------
    >>> write = Rounding(433_242_154, 349_794_112, 933_386_004)
    >>> write(433_242_154), write.in_digits(349_794_112)
    ('430 million', '350,000,000')
    >>> Rounding(1517, 1225, 3268, limits=[1204])(1225)
    '1,230'
    """

    median: float
    low: float
    high: float
    limits: Sequence[float] = ()

    def __call__(self, value: float) -> str:
        """Write `value` for a sentence, with a word or a power of ten for a long row of zeros."""
        rounded = self._rounded(value)
        if rounded is not None and len(rounded.as_tuple().digits) <= _MOST_NAMED_DIGITS:
            thousands = rounded.adjusted() // 3
            if thousands in _NAMES:
                return f"{rounded.scaleb(-3 * thousands):f} {_NAMES[thousands]}"
            if thousands > max(_NAMES):
                return f"{rounded:e}"
        return self.in_digits(value)

    def in_digits(self, value: float) -> str:
        """Write `value` for a column of figures."""
        rounded = self._rounded(value)
        if rounded is None:
            return number(value)
        return f"{rounded:,f}" if -6 <= rounded.adjusted() < 21 else f"{rounded:e}"

    def _rounded(self, value: float) -> Decimal | None:
        """Return None for a value that is to be written as any other number is."""
        arms = [arm for arm in (self.median - self.low, self.high - self.median) if arm > 0]
        whole = isinstance(self.median, Integral)
        if not arms or not math.isfinite(value) or value == 0 or (whole and abs(value) < _SHORT):
            return None
        width = min(self.high - self.low, _SKEW * min(arms))
        # A figure far from the median, such as the end of a long tail, is that much less certain.
        width = min(max(width, abs(value - self.median)), abs(value))
        exact, limits = _decimal(value), list(map(_decimal, self.limits))
        place = _decimal(width).adjusted() - 1
        with localcontext(prec=_ALL_DIGITS):
            while True:
                step = Decimal(1).scaleb(max(place, 0) if isinstance(value, Integral) else place)
                rounded = exact.quantize(step, "ROUND_HALF_UP")
                first, last = sorted([exact, rounded])
                if rounded == exact or not any(
                    first <= limit <= last and not (whole and limit == rounded) for limit in limits
                ):
                    return rounded
                place -= 1


def _decimal(value: float) -> Decimal:
    return Decimal(int(value) if isinstance(value, Integral) else repr(float(value)))
