"""Sums, differences, products and ratios: their errors, and their speed against random draws."""

import math
from operator import add, mul, sub, truediv

import numpy as np
from scipy import stats

import headcount as hc
from harness import seconds, show, show_speedup
from headcount._distributions.priors import as_prior

LEVELS = np.array([0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99])
SIGNS = {add: "+", sub: "-", mul: "*", truediv: "/"}
rng = np.random.default_rng(0)


def serials(seen, highest):
    return hc.estimate(hc.Serials.from_summary(seen, highest))


def show_errors(name, errors):
    middle, worst = np.median(errors), np.max(errors)
    show(name, f"median {middle:.3%}, worst {worst:.3%}", "0.1%", worst < 1e-3)


def show_log_normals():
    errors = []
    for sigmas in np.exp(rng.uniform(math.log(0.01), math.log(2), (20, 2))):
        first, second = (stats.lognorm(sigma) for sigma in sigmas)
        exact = stats.lognorm(math.hypot(*sigmas)).ppf(LEVELS)
        for operation in mul, truediv:
            found = operation(hc.Discrete([1]) * first, second).ppf(LEVELS)
            errors.append(np.abs(found / exact - 1).max())
    show_errors("40 products and ratios of log-normals: error of quantiles", errors)


def show_enumeration():
    """List every pair of counts, up to where a millionth of each is left."""
    errors = []
    for _ in range(20):
        a, b = (serials(rng.integers(5, 13), rng.integers(15, 150)) for _ in range(2))
        x, y = (np.arange(each.ppf(0), each.ppf(1 - 1e-6) + 1) for each in (a, b))
        masses = np.outer(a.pmf(x), b.pmf(y)).ravel()
        for operation in mul, truediv, sub:
            values = operation(x[:, None], y).ravel()
            exact = np.quantile(values, LEVELS, method="inverted_cdf", weights=masses)
            miss = np.abs(operation(a, b).ppf(LEVELS) - exact)
            errors.append((miss / np.where(exact, np.abs(exact), 1)).max())
    show_errors("60 results of two posteriors, against enumeration", errors)


def show_sums():
    """Add geometric counts, whose sum is negative binomial."""
    levels, term = np.linspace(0.001, 0.999, 99), as_prior(stats.nbinom(1, 1e-4))
    for count in (2, 100):
        exact = stats.nbinom(count, 1e-4)
        x = exact.ppf(levels)
        miss = np.abs(sum([term] * count).cdf(x) - exact.cdf(x)).max()
        show(f"Sum of {count} counts: error of the CDF", f"{miss:.0e}", "1e-4", miss < 1e-4)


PAIRS = {
    "Small posteriors": lambda: (serials(3, 90), serials(2, 45)),
    "Large posteriors": lambda: (serials(23, 12_955), serials(8, 9000)),
    "A posterior and a price": lambda: (serials(23, 12_955), hc.LogNormal.between(45, 65)),
    "Proportions": lambda: (hc.proportion(140, 250), hc.proportion(30, 70)),
}


def show_speed(name, pair, operation):
    def drawn():
        draws = operation(*(each.sample(10**6, rng=rng) for each in pair()))
        return np.quantile(draws, [0.05, 0.95])

    times = seconds(lambda: operation(*pair()).interval(), drawn, rounds=3)
    show_speedup(f"{name}, a {SIGNS[operation]} b, against a million draws", *times, 10)


def main():
    show_log_normals()
    show_enumeration()
    show_sums()
    show_speed("Small posteriors", PAIRS["Small posteriors"], add)
    for name, pair in PAIRS.items():
        for operation in (mul,) if "price" in name else (sub, mul, truediv):
            show_speed(name, pair, operation)
