"""How a quantile treats an exact tie, which rounding would otherwise break either way."""

from headcount._numerics.elementwise import Real

TIE = 1e-13
"""Probabilities closer than this, relative to their size, are equal."""


def head_needed(p: Real) -> Real:
    """Return the least P(X <= x) that counts as reaching p."""
    return p * (1 - TIE)


def tail_allowed(p: Real) -> Real:
    """Return the greatest P(X > x) that counts as reaching p, which is itself rounded.

    For a small p the allowance shrinks with p, down to the rounding error of a tail near 1.
    """
    return (1 - p) * (1 + TIE * p + 4e-15) + 2.0**-53
