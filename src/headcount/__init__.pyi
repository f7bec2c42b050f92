"""The public names. Each is imported when first used, which keeps the start quick."""

from ._core.bound import Bound as Bound
from ._core.conflict import conflict as conflict
from ._core.errors import InputError as InputError
from ._core.evidence import Account as Account
from ._core.evidence import Evidence as Evidence
from ._core.likelihood import Likelihood as Likelihood
from ._core.posterior import Posterior as Posterior
from ._core.posterior import Reading as Reading
from ._core.results import Result as Result
from ._core.results import Table as Table
from ._core.sensitivity import Sensitivity as Sensitivity
from ._distributions.base import Distribution as Distribution
from ._distributions.base import Interval as Interval
from ._distributions.discrete import Discrete as Discrete
from ._distributions.fitting import fit_prior as fit_prior
from ._distributions.priors import LogNormal as LogNormal
from ._distributions.priors import PowerLaw as PowerLaw
from ._distributions.priors import Uniform as Uniform
from ._groups.api import estimate_groups as estimate_groups
from ._groups.model import Groups as Groups
from ._plan.api import plan as plan
from ._plan.model.plan import Plan as Plan
from ._probes.model import Probes as Probes
from ._proportion.api import proportion as proportion
from ._proportion.api import proportion_groups as proportion_groups
from ._proportion.model.beta import Beta as Beta
from ._rate.api import rate as rate
from ._rate.model.production import Rate as Rate
from ._rate.model.production import Rates as Rates
from ._recapture.api import Recaptures as Recaptures
from ._serials.api.classical import approximate as approximate
from ._serials.api.classical import classical as classical
from ._serials.api.estimate import estimate as estimate
from ._serials.api.priors import plot_priors as plot_priors
from ._serials.api.priors import sensitivity as sensitivity
from ._serials.api.serials import Serials as Serials
from ._serials.model.approximation import Approximation as Approximation
from ._serials.model.classical import Classical as Classical
from ._serials.model.numbering import Numbering as Numbering

__version__: str
