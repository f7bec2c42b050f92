"""Fit the priors of repeats, and score them on each census when it is left out of the fit.

The log prior of a model is linear in the parameters. So outcomes are drawn once under the present
priors, and weighted anew for any others. After changing the priors much, run this again.
"""

import math
from collections import Counter

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

import headcount as hc
from _censuses import FRACTIONS, census_samples, log, random_ids, stored_samples
from harness import DATA, show
from headcount._repeats.model.abundance import SPREADS
from headcount._repeats.model.priors import FAMILIES, PRIORS

OUTCOMES = 600
SIMULATED = {"random ids": 1.2, "logs": 1.4}
"""No census is as even as these. Each counts for so many censuses."""
LEAST_SPREAD = 0.01
"""Each score is divided by the root of its spread, lest vague answers drown the rest."""
BRIER = 4
"""The weight of Brier's score, which judges the median, beside the log score for the tails."""
RIDGE = 0.01
LEAST_LOG_WEIGHT = 0.0
"""Sixteen censuses cannot show that a family is never needed, so none may all but vanish."""
LOG_NORMAL = list(FAMILIES).index("log-normal")


def cases(rng):
    yield from stored_samples()
    yield from census_samples(rng, 5)
    for _ in range(80):
        kinds = round(10 ** rng.uniform(2.5, 5))
        yield random_ids(rng, kinds, round(kinds * 10 ** rng.uniform(-1, 0)))
        yield log(rng, kinds, 10 ** rng.uniform(0.5, 1.5), rng.choice(FRACTIONS[:2]))


def traits(fit):
    """Return what the parameters multiply in each model's log prior, with a row for each."""
    models, which = fit.kept[0]
    log_normal, spread = fit.family == LOG_NORMAL, np.zeros(fit.family.size)
    first = np.argmax(models.family == LOG_NORMAL)
    scales = np.count_nonzero(models.family == LOG_NORMAL) // SPREADS.size
    spread[log_normal] = SPREADS[(which[models.family[which] == LOG_NORMAL] - first) // scales] - 2
    singletons = fit.chances[:, 0] / fit.chances.sum(axis=1)
    usual = fit.usual_collection() if fit.sample.fraction else 0 * spread
    families = np.eye(len(FAMILIES))[fit.family]
    return np.column_stack([families, spread, -(spread**2) / 2, singletons, usual])


def log_normal_level(slope, curvature):
    """Return the log of the mean factor that the two terms for the spread give their family."""
    return np.log(np.exp(slope * (SPREADS - 2) - curvature * (SPREADS - 2) ** 2 / 2).mean())


def present_parameters():
    curvature = PRIORS.spread_doubt**-2
    slope, logs = (PRIORS.spread - 2) * curvature, np.log(list(FAMILIES.values()))
    logs[LOG_NORMAL] -= log_normal_level(slope, curvature)
    return np.array(
        [*logs, slope, curvature, PRIORS.singleton_slope, math.log(PRIORS.collection_odds)]
    )


def draw(rng, fit, means, most, truth):
    """Return outcomes as sorted log errors, and their models' traits."""
    weights = np.tile(fit.weights, len(means)).cumsum() / len(means)
    at = weights.searchsorted((np.arange(OUTCOMES) + 0.5) / OUTCOMES)
    mean = means.ravel()[at]
    from_top = most is not None and mean.mean() > most / 2
    mean = np.maximum(most - mean if from_top else mean, 1e-9)
    new = rng.poisson(rng.gamma(fit.shape, mean / fit.shape))
    errors = np.log((fit.seen + np.clip(most - new if from_top else new, 0, most)) / truth)
    order = errors.argsort()
    return errors[order], traits(fit)[at[order] % fit.weights.size]


def questions(rng, case):
    """Yield each question's name, with its outcomes."""
    repeats = hc.Repeats.from_frequencies(case.frequencies, divide_by=1)
    fit = repeats.fit
    for times, truth in case.later.items():
        yield f"{times} times", *draw(rng, fit, fit.new(times), fit.further(times), truth)
    if not repeats.bound():
        yield "open", *draw(rng, fit, fit.missed, None, case.total)
    if case.fraction:
        fit = hc.Repeats.from_frequencies(case.frequencies, fraction=case.fraction, divide_by=1).fit
        yield "fraction", *draw(rng, fit, fit.missed, fit.further(1 / case.fraction), case.total)


def best_parameters(errors, features, weights, start):
    """Minimise two scores of the chance of each threshold, integrated over the thresholds."""
    above, below = (np.diff(limit(errors, 0)) for limit in (np.maximum, np.minimum))
    flat, present = features.reshape(-1, features.shape[-1]), present_parameters()

    def loss(theta):
        shares = softmax((flat @ (theta - present)).reshape(errors.shape), axis=1)
        under = shares.cumsum(axis=1)[:, :-1] + 1 / OUTCOMES
        over = 1 + 2 / OUTCOMES - under
        scores = above * (BRIER * over**2 - np.log(under)) + below * (
            BRIER * under**2 - np.log(over)
        )
        slopes = below * (2 * BRIER * under + 1 / over) - above * (2 * BRIER * over + 1 / under)
        value, slopes = (
            weights @ scores.sum(axis=1),
            np.pad(weights[:, None] * slopes, ((0, 0), (0, 1))),
        )
        slopes = slopes[:, ::-1].cumsum(axis=1)[:, ::-1]
        slopes = shares * (slopes - (shares * slopes).sum(axis=1, keepdims=True))
        return value + RIDGE * theta @ theta, slopes.ravel() @ flat + 2 * RIDGE * theta

    bounds = [(LEAST_LOG_WEIGHT, None)] * len(FAMILIES) + [(None, None)] * 4
    return minimize(loss, start, jac=True, bounds=bounds, tol=1e-7).x


def quantiles(errors, features, theta):
    shares = softmax(features @ (theta - present_parameters()), axis=1).cumsum(axis=1)
    at = (shares[:, :, None] < [0.025, 0.05, 0.5, 0.95, 0.975]).sum(axis=1)
    return np.take_along_axis(errors, at, axis=1)


def show_parameters(theta):
    *logs, slope, curvature, power, odds = theta
    logs[LOG_NORMAL] += log_normal_level(slope, curvature)
    for name, weight in zip(FAMILIES, softmax(logs), strict=True):
        show(f"Weight: {name}", f"{weight:.3f}")
    show("spread, spread_doubt", f"{2 + slope / curvature:.2f}, {curvature**-0.5:.2f}")
    show("singleton_slope, collection_odds", f"{power:.2f}, {math.exp(odds):.2f}")


def main():
    if not (DATA / "censuses.csv").exists():
        return
    rng = np.random.default_rng(0)
    rows = [(case.population, *each) for case in cases(rng) for each in questions(rng, case)]
    population, question, errors, features = map(np.array, zip(*rows, strict=True))
    sizes = Counter(population)
    weights = np.array([SIMULATED.get(name, 1) / sizes[name] for name in population])
    weights /= np.sqrt(errors.std(axis=1) + LEAST_SPREAD)
    theta = best_parameters(errors, features, weights, present_parameters())
    show_parameters(theta)

    ends = quantiles(errors, features, theta)
    censuses = [name for name in sizes if name not in SIMULATED]
    for name in censuses:
        out = population == name
        others = best_parameters(errors, features, weights * ~out, theta)
        ends[out] = quantiles(errors[out], features[out], others)
    stored = np.isin(population, [case.population for case in stored_samples()])
    parts = {f"ten censuses, {name}": stored & (question == name) for name in sorted(set(question))}
    for name in censuses[-6:]:
        parts[f"{name}, fraction"] = (population == name) & (question == "fraction")
    for name, part in parts.items():
        least, low, median, high, most = ends[part].T
        outside = np.maximum(least, 0) + np.maximum(-most, 0)
        show(
            f"Left out: {name}",
            f"error {abs(median).mean():.3f}, 90% holds {np.mean((low <= 0) & (high >= 0)):.0%}, "
            f"95% holds {np.mean(outside == 0):.0%}, width {np.exp(np.median(most - least)):.2f}, "
            f"score {np.mean(most - least + 40 * outside):.2f}",
        )
