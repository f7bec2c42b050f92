"""A regression for the chance of capture on each occasion, with its coefficients integrated out."""

import math
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.parameters import parameter
from headcount._recapture.model.base import CONVERGED, JUDGED, MOST_STEPS, Normal, OneOf

_LONGEST_STEP = 2.0
"""The most that a step of Newton's method may change a log hazard. Longer ones can overshoot."""
_CERTAIN = 50.0
"""A hazard above this leaves no chance of escape that a float could hold beside 1."""
_NO_SD = 1e-7


@dataclass(frozen=True)
class HazardPriors:
    """The priors of a model of hazards. What is None is left out of the model."""

    response: Normal | None = parameter(None, "the change in log hazard after a capture", JUDGED)
    variation: Normal | None = parameter(None, "the squared CV of catchability", JUDGED)
    strength: OneOf | None = parameter(None, "a factor for that CV squared", JUDGED)
    shape: OneOf | None = parameter(None, "the shape of the fall in catchability", JUDGED)
    effort: OneOf | None = parameter(None, "the sd of the occasions' log hazards", JUDGED)

    def components(self, unseen: Floats) -> Floats:
        """Return the strength, shape, sd, weight and number unseen of each problem to fit."""
        strengths, shapes = (each.values if each else [1] for each in (self.strength, self.shape))
        problems = product(strengths, shapes, (self.effort or OneOf((_NO_SD,))).items(), unseen)
        return np.array([(c, s, sd, p / len(shapes), n) for c, s, (sd, p), n in problems]).T

    def mix(self, logs: Floats, counts: int) -> Floats:
        """Add up those problems' weighted likelihoods, for each strength and number unseen."""
        strengths = len(self.strength.values) if self.strength else 1
        total: Floats = np.logaddexp.reduce(logs.reshape(strengths, -1, counts), axis=1)
        return total


class HazardFit(NamedTuple):
    """The log marginal likelihood of each problem, the chances in its cells, and its u."""

    log_marginal: Floats
    chances: Floats
    occasions: Floats


def fit_hazards(
    at_risk: Floats, caught: Floats, offset: Floats, terms: Floats, occasion_sd: Floats, shape: int
) -> HazardFit:
    """Integrate many complementary log-log regressions at once, by Laplace's method.

    Each individual at risk in class k on occasion j is caught with the chance 1 - exp(-h), where

        log h = a + u_j + offset_jk + terms_jk . b.

    The b are standard normal, the u are normal with the deviation `occasion_sd`, and exp(a) has a
    gamma prior of this `shape`: at 1 the chance of capture is uniform, and at 0 it has no scale.
    The log posterior is concave. The u are eliminated from each Newton step by a Schur complement,
    so that time grows in proportion to the occasions.

    The axes of the arrays are the problem, the occasion, the class and the term. Binomial
    coefficients are left out.
    """
    design = np.concatenate([np.ones((*at_risk.shape, 1)), terms], axis=-1)
    rows = design.reshape(len(design), -1, design.shape[-1])
    precision = np.diag(1.0 * (np.arange(design.shape[-1]) > 0))
    occasion_precision, escaped = occasion_sd[:, None] ** -2.0, at_risk - caught

    def predict(effects: Floats, occasions: Floats) -> Floats:
        return (rows @ effects[..., None]).reshape(at_risk.shape) + occasions[..., None]

    exposure = (at_risk * np.exp(offset)).sum(axis=2)
    effects, occasions = np.zeros((len(rows), rows.shape[-1])), np.zeros(exposure.shape)
    effects[:, 0] = np.log(caught.sum() / exposure.sum(axis=1))
    for _ in range(MOST_STEPS):
        hazard = np.minimum(np.exp(predict(effects, occasions) + offset), _CERTAIN)
        chance, base = -np.expm1(-hazard), np.exp(effects[:, 0])
        hits, misses = caught * hazard * (1 - chance) / chance, escaped * hazard
        score, weight = hits - misses, misses + hits * (hazard / chance - 1)

        slope = (score.reshape(len(rows), 1, -1) @ rows)[:, 0] - effects @ precision
        slope[:, 0] += shape - base
        own_slope = score.sum(axis=2) - occasion_precision * occasions
        own = weight.sum(axis=2) + occasion_precision
        cross = (weight[:, :, None] @ design)[:, :, 0]
        shared = (rows * weight.reshape(len(rows), -1, 1)).mT @ rows + precision
        shared -= (cross / own[..., None]).mT @ cross
        shared[:, 0, 0] += base
        reduced = slope[..., None] - cross.mT @ (own_slope / own)[..., None]
        step = np.linalg.solve(shared, reduced)[..., 0]
        own_step = (own_slope - np.vecdot(cross, step[:, None])) / own
        if (np.vecdot(step, slope) + np.vecdot(own_step, own_slope)).max() < CONVERGED:
            break
        longest = np.abs(predict(step, own_step)).max(axis=(1, 2))
        damping = np.maximum(longest / _LONGEST_STEP, 1)[:, None]
        effects += step / damping
        occasions += own_step / damping

    peak = (caught * np.log(chance) - misses).sum(axis=(1, 2)) + shape * effects[:, 0] - base
    penalty = np.vecdot(effects @ precision, effects)
    penalty += np.vecdot(occasion_precision * occasions, occasions)
    log_determinant = np.linalg.slogdet(shared)[1] + np.log(own / occasion_precision).sum(axis=1)
    log_marginal = peak - (penalty + log_determinant - math.log(2 * math.pi)) / 2
    return HazardFit(log_marginal, chance, occasions)
