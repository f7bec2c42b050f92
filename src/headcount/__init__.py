"""How many are there? Bayesian estimates from a few observations.

>>> import headcount as hc
>>> hc.estimate([30, 60, 90])
<Posterior: median 113, 90% interval 91 to 242>
"""

import lazy_loader

from headcount._core import presentation
from headcount._core.version import VERSION
from headcount._features import EXPLANATIONS

presentation.modules.update(EXPLANATIONS, presenter="headcount._output.presenter")

# The public names are listed in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = VERSION
