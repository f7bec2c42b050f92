"""The public names. Each is imported when first used, which keeps the start quick."""

from ._api.classical import approximate as approximate
from ._api.classical import classical as classical
from ._api.estimate import estimate as estimate
from ._api.fitting import fit_prior as fit_prior
from ._api.groups import estimate_groups as estimate_groups
from ._api.planning import plan as plan
from ._api.priors import plot_priors as plot_priors
from ._api.priors import sensitivity as sensitivity
from ._api.proportion import proportion as proportion
from ._api.proportion import proportion_groups as proportion_groups
from ._api.rate import rate as rate
from ._api.recaptures import Recaptures as Recaptures
from ._api.serials import Serials as Serials
from ._common.errors import InputError as InputError
from ._common.results import Result as Result
from ._common.results import Table as Table
from ._distributions.base import Distribution as Distribution
from ._distributions.base import Interval as Interval
from ._distributions.beta import Beta as Beta
from ._distributions.discrete import Discrete as Discrete
from ._distributions.priors import LogNormal as LogNormal
from ._distributions.priors import PowerLaw as PowerLaw
from ._distributions.priors import Uniform as Uniform
from ._evidence.base import Account as Account
from ._evidence.base import Evidence as Evidence
from ._evidence.bound import Bound as Bound
from ._evidence.likelihood import Likelihood as Likelihood
from ._evidence.probes import Probes as Probes
from ._inference.approximation import Approximation as Approximation
from ._inference.classical import Classical as Classical
from ._inference.conflict import conflict as conflict
from ._inference.groups import Groups as Groups
from ._inference.numbering import Numbering as Numbering
from ._inference.planning import Plan as Plan
from ._inference.posterior import Posterior as Posterior
from ._inference.rate.production import Rate as Rate
from ._inference.rate.production import Rates as Rates
from ._inference.sensitivity import Sensitivity as Sensitivity

__version__: str
