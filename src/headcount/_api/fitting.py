"""Learning a prior from populations whose sizes are known."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from headcount._common.arrays import numbers
from headcount._common.errors import LARGEST, InputError, check_choice, whole_number
from headcount._distributions.priors import LogNormal, PowerLaw
from headcount._inference.fitting import FAMILIES, fit_sizes


def fit_prior(
    sizes: ArrayLike, family: Literal["power", "lognormal"] | None = None, *, lower: int = 1
) -> PowerLaw | LogNormal:
    """Fit a prior to the known sizes of populations like the one to be estimated.

    The fit maximises the likelihood of the sizes as whole numbers, with the weights summed exactly,
    so it is right for small sizes too. The result is taken as known, which is too confident if
    there are fewer than about twenty sizes.

    Parameters
    ----------
    sizes
        Whole numbers, at least three of them different.
    family
        By default, whichever of the two has the better Bayesian information criterion.
    lower
        The least count that the prior allows. Smaller sizes are left out, and counted in the
        prior's ``left_out``. By default those are the zeros: an empty population shows no serial.

    Examples
    --------
    >>> prior = fit_prior([0, 120, 340, 95, 610, 280, 150, 1200, 430])
    >>> prior.median(), prior.left_out
    (291, 1)
    """
    if family is not None:
        check_choice(family, "family", FAMILIES)
    values = numbers(sizes, "sizes").ravel()
    if (bad := (values < 0) | (values > LARGEST) | (values != np.floor(values))).any():
        raise InputError(
            f"One of the sizes is {values[bad][0]:g}, which is no count. "
            f"Give whole numbers from 0 to {LARGEST:g}."
        )
    return fit_sizes(values, family, whole_number(lower, "lower", least=1))
