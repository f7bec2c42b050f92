"""The numbers that shape the model of serials. benchmarks/_fit_priors.py fits most of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._core.parameters import parameter

MODELS = ("plain", "late start", "blocks", "clumps", "strays", "steps")
"""Each numbering belongs to the last of these that describes it."""
PLAIN, LATE, BLOCKS, CLUMPS, STRAYS, STEPS = range(len(MODELS))

FITTED = "fitted"
_SMOOTH = "for continuity"


@dataclass(frozen=True)
class Priors:
    """The parameters of the model in docs/models/serials.md. A model's odds are against plain."""

    late: float = parameter(2.2, "odds on a late start", FITTED)
    blocks: float = parameter(5.8, "odds on blocks", FITTED)
    clumps: float = parameter(0.085, "odds on clumps", FITTED)
    strays: float = parameter(2.8, "odds on strays", FITTED)
    steps: float = parameter(0.65, "odds on a step", FITTED)
    late_blocks: float = parameter(17.0, "factor on a late start's odds in blocks", FITTED)
    start_size: float = parameter(17.0, "median log of a late start", FITTED)
    roundest: float = parameter(1000.0, "most gaps in a round unit", "judged, for long ids")
    early: float = parameter(2.0, "mean shortfall of an early round start", _SMOOTH)
    hole_size: float = parameter(3.7, "typical hole over a block", FITTED)
    hole_spread: float = parameter(1.7, "spread of log holes", FITTED)
    round_lead: float = parameter(83.0, "mean place of a round block's first serial", FITTED)
    hole_error: float = parameter(0.74, "error in log count if all gaps are holes", FITTED)
    block_count: float = parameter(750.0, "typical count in blocks", FITTED)
    count_spread: float = parameter(2.3, "spread of its log", "judged: a factor of 10")
    clump_gap: float = parameter(30.0, "greatest usual gap in a clump", FITTED)
    clumps_apart: float = parameter(230.0, "least usual ratio of loose to tight gaps", FITTED)
    uneven: float = parameter(1.8, "odds on uneven sampling, against clumps", FITTED)
    window: int = parameter(3, "gaps that predict the next under it", FITTED)
    unlisted: float = parameter(2.7, "power that favours holes over unlisted stretches", FITTED)
    stray_spread: float = parameter(4.9, "spread of a stray's log", FITTED)
    skips: float = parameter(0.35, "odds that numbers were skipped", FITTED)
    skip_size: float = parameter(0.23, "mean of minus the log share in use", FITTED)
    rounding: float = parameter(0.1, "odds that all k serials are rounded, times k²", "judged")
    scattered: float = parameter(0.01, "odds on scattered ids", "judged")
    last: float = parameter(0.08, "odds that the last number was sought", "exceeds a 5% tail")
    large: int = parameter(32, "fewest serials for that", "worked examples have fewer")
    level: float = parameter(0.13, "level of the pretest", "over nine clean samples in ten pass")
    ramp: float = parameter(0.4, "length of its ramp", _SMOOTH)

    @property
    def weights(self) -> Floats:
        """The prior probability of each of `MODELS`."""
        odds = np.array([1.0, self.late, self.blocks, self.clumps, self.strays, self.steps])
        return np.asarray(odds / odds.sum())


PRIORS = Priors()


class Beliefs(NamedTuple):
    """What is believed of a numbering beforehand. Groups learn it from each other."""

    weights: tuple[float, ...] | None = None
    """The probability of each of `MODELS`, in place of the fitted ones."""
    origin: int | Ints = 1
    """The first number of a plain series, or one for each sample."""
    last: bool = True
    """Whether the very last number may have been sought out."""
    pretest: bool = True
    """Whether the textbook answer stands while the serials give no reason to doubt it."""
    priors: Priors = PRIORS
