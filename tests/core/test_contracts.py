import numpy as np
import pytest
from scipy import stats

import headcount as hc
from contract import Contract

TRAINS = [30, 60, 90]
CASES = {
    "defaults": lambda: hc.estimate(TRAINS),
    "no mean": lambda: hc.estimate(hc.Serials([60], replace=True)),
    "no variance": lambda: hc.estimate([33, 125, 246], prior=hc.Uniform()),
    "bounded": lambda: hc.estimate([60], prior=hc.Uniform(upper=1000)),
    "rising": lambda: hc.estimate([60], prior=hc.PowerLaw(-3, upper=10**12)),
    "one value": lambda: hc.estimate([60], prior=hc.Uniform(upper=60)),
    "unknown start": lambda: hc.estimate(
        hc.Serials(range(10**9, 2 * 10**9, 10**8 + 7), first="unknown", detect=False)
    ),
    "dense": lambda: hc.estimate(hc.Serials.from_summary(10**6, 2 * 10**6)),
    "18 digits": lambda: hc.estimate(hc.Serials.from_summary(8, 987654321987654321)),
    "log-normal prior": lambda: hc.estimate(TRAINS, prior=hc.LogNormal.between(200, 5000)),
    "prior far below": lambda: hc.estimate([10**20], prior=hc.LogNormal(43, 0.001)),
    "SciPy prior": lambda: hc.estimate([203], prior=stats.geom(0.01)),
    "listed prior": lambda: hc.estimate([108], prior=hc.Discrete([100, 200, 500, 2000])),
    "own likelihood": lambda: hc.estimate(hc.Likelihood(lambda n: -4 * np.log(n), lower=90)),
    "Uniform": lambda: hc.Uniform(lower=5, upper=10**6),
    "PowerLaw": lambda: hc.PowerLaw(2.5),
    "LogNormal": lambda: hc.LogNormal.between(200, 5000),
    "narrow LogNormal": lambda: hc.LogNormal.between(1e12, 1.0001e12),
    "Discrete": lambda: hc.Discrete([0.1, 0.25, 0.5, 0.9], [1, 4, 2, 3]),
}


class TestCounts(Contract):
    @pytest.fixture(scope="class", params=CASES)
    @classmethod
    def distribution(cls, request):
        return CASES[request.param]()
