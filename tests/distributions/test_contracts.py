import numpy as np
import pytest
from scipy.special import logit

import headcount as hc
from contract import Contract

TRAINS = [30, 60, 90]
CASES = {
    "coin": lambda: hc.proportion(140, 250),
    "0 of n": lambda: hc.proportion(0, 10),
    "n of n": lambda: hc.proportion(300, 300),
    "flat": lambda: hc.Beta(1, 1),
    "U": lambda: hc.Beta(0.5, 0.7),
    "rare": lambda: hc.Beta(1000, 1e9),
    "Pareto": lambda: hc.approximate([33, 125, 246], prior=hc.Uniform()),
    "Pareto with moments": lambda: hc.approximate(hc.Serials.from_summary(48, 1812)),
    "time since infection": lambda: hc.proportion(3, 10).transform(lambda p: -np.log(p) / 0.3),
    "no mean": lambda: hc.Beta(1, 11).transform(lambda p: 1 / p),
    "log odds": lambda: hc.Beta(3, 2).transform(logit),
    "a pole": lambda: hc.Beta(1, 1).transform(np.square),
    "twice": lambda: hc.Beta(7, 5).transform(lambda p: 1 / p).transform(np.sqrt),
    "log count": lambda: hc.estimate(TRAINS).transform(np.log),
    "share seen": lambda: hc.estimate(TRAINS).transform(lambda n: 3 / n),
    "full crates": lambda: hc.estimate([*TRAINS, 75, 12]).transform(lambda n: n // 25),
    "listed": lambda: hc.Discrete([1, 2, 5], [3, 1, 2]).transform(lambda n: 1 / n),
}


class TestWorkflow(Contract):
    @pytest.fixture(scope="class", params=CASES)
    @classmethod
    def distribution(cls, request):
        return CASES[request.param]()
