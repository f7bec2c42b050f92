"""Fit the priors of the model of serials, and score them on each domain left out of the fit.

Run ``python benchmarks/_fit_priors.py``, which takes about five minutes, and copy the values that
it prints into ``_serials/model/priors.py``.

This is empirical Bayes: the parameters maximise the mean log probability that the posterior gives
to the true count, within 1%, with each domain weighted alike. A weak normal penalty on their
logarithms keeps those that the data hardly determine near the round values in `START`. Skips
differ between domains far more than within one, so their penalty is worth about one domain.
"""

from dataclasses import replace

import numpy as np

import _numberings as data
from headcount._serials.model.priors import PRIORS, Beliefs
from headcount._serials.model.weighing import weigh

START = {"late": 2, "blocks": 5, "clumps": 0.1, "strays": 1, "steps": 0.5, "late_blocks": 10}
START |= {"start_size": 10, "stray_spread": 5, "skips": 0.4, "skip_size": 0.25, "round_lead": 30}
START |= {"hole_size": 3, "hole_spread": 1.5, "hole_error": 0.5, "block_count": 300}
START |= {"clump_gap": 30, "clumps_apart": 200, "uneven": 3, "unlisted": 3}
PENALTY = np.array([0.05 if name.startswith("skip") else 0.002 for name in START])
FLOOR, NUDGE = 1e-5, 0.03
DRAWS, SCORED = 30, 150
"""The samples of each size from a domain, for the fit and for its scores."""
BOTH = ("bus models", "whole fleets", "arXiv months")
"""The domains on which both figures are fitted. The simulated oddities skip no numbers, so they
fit the first figure alone. All others fit the count in use."""


def domains(real):
    """Return each domain's cases, and the weight that the first figure has in its score."""
    found = {name: data.by_size(series, DRAWS) for name, series in real.items()}
    found["whole fleets"] += data.draws(real["whole fleets"], 100, DRAWS)
    found["arXiv months"] = data.months("arxiv_citations.csv")
    found["clean"] = [data.clean(seen) for seen in data.SIZES for _ in range(DRAWS)]
    weighted = {name: (cases, 0.5 * (name in BOTH)) for name, cases in found.items()}
    for name, scenarios in data.SCENARIOS.items():
        times = 4 * DRAWS // len(scenarios)
        weighted[name] = [each() for each in scenarios.values() for _ in range(times)], 1
    return weighted


def priors_at(logs, **others):
    return replace(PRIORS, **dict(zip(START, np.exp(logs).tolist(), strict=True)), **others)


class Objective:
    def __init__(self, weighted):
        counts = [len(cases) for cases, _ in weighted.values()]
        self.domain = np.repeat(list(weighted), counts)
        self.weight = np.repeat(1 / np.array(counts), counts) / len(counts)
        self.first = np.repeat([first for _, first in weighted.values()], counts)
        *self.samples, truth = data.pack([case for each, _ in weighted.values() for case in each])
        self.window = np.stack([np.ceil(0.99 * truth) - 1, np.floor(1.01 * truth)], axis=1)

    def scores(self, logs, **others):
        weighed = weigh(*self.samples, Beliefs(priors=priors_at(logs, **others)))
        issued, in_use = (
            np.log(np.diff(each.cdf(self.window))[:, 0] + FLOOR)
            for each in (weighed.issued(), weighed.in_use())
        )
        return self.first * issued + (1 - self.first) * in_use

    def fit(self, logs, rounds, without=None):
        """Climb by the method of Berndt, Hall, Hall and Hausman (1974)."""
        weight, start = self.weight * (self.domain != without), np.log(list(START.values()))

        def height(at):
            return weight @ self.scores(at) - PENALTY @ (at - start) ** 2 / 2

        for _ in range(rounds):
            unit, here = np.eye(len(logs)), self.scores(logs)
            slopes = np.array([self.scores(logs + NUDGE * each) - here for each in unit]) / NUDGE
            curvature = slopes * weight @ slopes.T + PENALTY * unit
            move = np.linalg.solve(curvature, slopes @ weight - PENALTY * (logs - start))
            logs = max((logs + size * move.clip(-1, 1) for size in (0.4, 1, 2)), key=height)
        return logs


def main():
    data.reseed(5)
    real = data.real_numberings()
    objective = Objective(domains(real))
    logs = objective.fit(np.log(list(START.values())), rounds=6)
    fitted = {name: float(f"{x:.2g}") for name, x in zip(START, np.exp(logs), strict=True)}
    window = max(range(2, 9), key=lambda w: objective.weight @ objective.scores(logs, window=w))
    print(fitted | {"window": window}, flush=True)
    print(f"The count in use, left out of the fit: holds and score, and holds at {data.SIZES}")
    table = {}
    for name, series in real.items():
        priors = priors_at(objective.fit(logs, rounds=2, without=name))
        table[name] = data.score_in_use(data.by_size(series, SCORED), priors)
        print(data.row(name, table[name]), flush=True)
    ten = [each for name, each in table.items() if name not in BOTH]
    print(data.row("The ten numberings", np.mean(ten, axis=0)))


if __name__ == "__main__":
    main()
