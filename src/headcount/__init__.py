"""How many are there? Exact Bayesian estimates from a few observations.

>>> import headcount as hc
>>> hc.estimate([30, 60, 90])
<Posterior: median 113, 90% interval 91 to 242>
"""

from headcount._api.estimate import estimate
from headcount._api.serials import Serials
from headcount._common.errors import InputError
from headcount._distributions.base import Distribution, Interval
from headcount._distributions.discrete import Discrete
from headcount._distributions.priors import LogNormal, PowerLaw, Uniform
from headcount._evidence.base import Evidence
from headcount._evidence.likelihood import Likelihood
from headcount._inference.posterior import Posterior

__version__ = "0.1.0"

__all__ = [
    "Discrete",
    "Distribution",
    "Evidence",
    "InputError",
    "Interval",
    "Likelihood",
    "LogNormal",
    "Posterior",
    "PowerLaw",
    "Serials",
    "Uniform",
    "estimate",
]
