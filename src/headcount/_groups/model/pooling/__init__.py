"""A hierarchical model of many groups' sizes, which gives each a prior learnt from the others.

    log N_i = x_i . beta + e_i,    beta_j ~ Normal(0, v_j)
    e_i ~ (1 - q) Normal(0, s^2) + q (outliers)

`propagation` integrates out beta, and `hierarchy` the spread s and v, which leaves priors.
`posteriors` updates each with its group's serials, and `total` adds the groups.
"""

from headcount._groups.model.pooling.pool import Pool
from headcount._groups.model.pooling.summaries import Summaries, Tabulated

__all__ = ["Pool", "Summaries", "Tabulated"]
