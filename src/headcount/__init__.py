"""How many are there? Exact Bayesian estimates from a few observations.

>>> import headcount as hc
>>> hc.estimate([30, 60, 90])
<Posterior: median 113, 90% interval 91 to 242>
"""

from headcount._api.classical import approximate, classical
from headcount._api.estimate import estimate
from headcount._api.fitting import fit_prior
from headcount._api.groups import estimate_groups
from headcount._api.planning import plan
from headcount._api.priors import plot_priors, sensitivity
from headcount._api.proportion import proportion, proportion_groups
from headcount._api.rate import rate
from headcount._api.recaptures import Recaptures
from headcount._api.serials import Serials
from headcount._common.errors import InputError
from headcount._common.results import Result, Table
from headcount._common.version import VERSION as __version__  # noqa: N811
from headcount._distributions.base import Distribution, Interval
from headcount._distributions.beta import Beta
from headcount._distributions.discrete import Discrete
from headcount._distributions.priors import LogNormal, PowerLaw, Uniform
from headcount._evidence.base import Account, Evidence
from headcount._evidence.bound import Bound
from headcount._evidence.likelihood import Likelihood
from headcount._evidence.probes import Probes
from headcount._inference.approximation import Approximation
from headcount._inference.classical import Classical
from headcount._inference.conflict import conflict
from headcount._inference.groups import Groups
from headcount._inference.numbering import Numbering
from headcount._inference.planning import Plan
from headcount._inference.posterior import Posterior
from headcount._inference.rate.production import Rate, Rates
from headcount._inference.sensitivity import Sensitivity
from headcount._presentation import presenter

Result._presenter = presenter

__all__ = [
    "Account",
    "Approximation",
    "Beta",
    "Bound",
    "Classical",
    "Discrete",
    "Distribution",
    "Evidence",
    "Groups",
    "InputError",
    "Interval",
    "Likelihood",
    "LogNormal",
    "Numbering",
    "Plan",
    "Posterior",
    "PowerLaw",
    "Probes",
    "Rate",
    "Rates",
    "Recaptures",
    "Result",
    "Sensitivity",
    "Serials",
    "Table",
    "Uniform",
    "__version__",
    "approximate",
    "classical",
    "conflict",
    "estimate",
    "estimate_groups",
    "fit_prior",
    "plan",
    "plot_priors",
    "proportion",
    "proportion_groups",
    "rate",
    "sensitivity",
]
