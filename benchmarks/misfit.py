"""The check of fit: what it does for studies that break the models, and costs those that do not."""

import numpy as np
from scipy import special

import harness
import headcount as hc
from headcount._inference.average import Average
from recaptures import CATCHABILITY, STUDIES, histories

WAVES = [(5000, 8, 0.12), (1000, 8, 0.1), (1000, 6, 0.2), (5000, 12, 0.05), (2000, 5, 0.25)]
STREAMS = [(300, 3, 0.4), (500, 5, 0.3), (1000, 7, 0.15), (3000, 4, 0.4), (90_000, 8, 0.15)]
"""Population, occasions and typical chance of capture."""
RUNS = {False: 12, True: 40}
"""For each design, by default and with equal catchability, which is quicker."""


def schnabel(caught):
    again = caught & (caught.cumsum(axis=1) > 1)
    return hc.Recaptures.from_schnabel, (caught.sum(axis=0), again.sum(axis=0))


def two_waves(rng, study):
    """Let some of the fish arrive midway. In half of the studies the others then leave."""
    size, occasions, p = study
    time, change = np.arange(occasions), rng.integers(occasions // 2, occasions - 1)
    late, stay = rng.random((size, 1)) < rng.uniform(0.3, 0.7), rng.random() < 0.5
    there = np.where(late, time >= change - 1, (time <= change) | stay)
    return schnabel(there & (rng.random(there.shape) < p * rng.lognormal(0, 0.15, occasions)))


def removed(rng, study, pass_sd=0.0, boldness="equal"):
    size, passes, p = study
    hazards = -np.log1p(-special.expit(CATCHABILITY[boldness](rng, size, p)))
    exposure = np.cumsum(rng.lognormal(0, pass_sd, passes))
    first = np.searchsorted(exposure, rng.exponential(size=size) / hazards)
    return hc.Removals, (np.bincount(first, minlength=passes + 1)[:passes],)


def outcomes(simulate, studies, equal):
    """Return whether each interval held, whether no model fitted, and the widening on log scale."""
    rng, rows = np.random.default_rng(26), []
    for study in studies * RUNS[equal]:
        read, data = simulate(rng, study)
        evidence = read(*data, equal_catchability=equal)
        if bound := evidence.bound():
            rows.append((bound.low <= study[0], not evidence.fit_check.fits, 0, 0))
            continue
        low, high = plain = hc.estimate(evidence).interval()
        if evidence.fit_check.dispersion > 1:
            models = [(log, evidence.averaged[each.name]) for log, each in evidence.models()]
            plain = hc.estimate(Average(models)).interval()
        widths = np.log(high / low), np.log(plain.high / plain.low)
        rows.append((low <= study[0] <= high, not evidence.fit_check.fits, *widths))
    return np.array(rows, float).T


def main():
    wrong = {
        "Two waves of fish": (two_waves, WAVES),
        "Passes that vary by 20%": (lambda rng, s: removed(rng, s, 0.2), STREAMS),
        "Passes that vary by 50%": (lambda rng, s: removed(rng, s, 0.5), STREAMS),
    }
    for name, job in wrong.items():
        for equal in (False, True):
            held, refuted, *_ = outcomes(*job, equal)
            share = np.maximum(held, refuted).mean()
            figure = f"{share:.0%} of {held.size} ({refuted.mean():.0%} no fit)"
            label = f"{name}{', equal catchability' * equal}: held or no fit"
            harness.show(label, figure, "85%", share >= 0.85)

    def trapped(**options):
        return lambda rng, s: (hc.Recaptures, (histories(rng, s, **options),))

    right = [
        ("Equal removals", removed, STREAMS, True),
        ("Equal histories", trapped(), STUDIES, True),
        ("Equal Schnabel tables", lambda rng, s: schnabel(histories(rng, s)), WAVES, True),
        ("Unequal removals", lambda rng, s: removed(rng, s, 0.1, "beta(2, b)"), STREAMS, False),
        ("Unequal histories", trapped(boldness="logit-normal, sd 1"), STUDIES, False),
        ("Trap-shy histories", trapped(response=-1), STUDIES, False),
        ("Trap-happy tables", lambda rng, s: schnabel(histories(rng, s, response=1)), WAVES, False),
    ]
    for name, *job in right:
        _, refuted, width, plain = outcomes(*job)
        growth = width.sum() / plain.sum() - 1
        figure = f"{refuted.mean():.1%} of {refuted.size}; {growth:.1%}"
        met = refuted.mean() <= 0.02 and growth <= 0.1
        harness.show(f"{name}: no fit; growth of the interval", figure, "2%; 10%", met)
