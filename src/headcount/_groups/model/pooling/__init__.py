"""A hierarchical model of many groups' sizes, which gives each a prior learnt from the others.

    log N_i = x_i . beta + e_i,    beta_j ~ Normal(0, v_j)
    e_i ~ (1 - q) Normal(0, s^2) + q (outliers)

`design` has the features x and the candidates for v, and `residuals` the contaminated normal.
`propagation` integrates out beta, and `grid` the spread s and v. `hierarchy` turns the result
into priors, `posteriors` updates each with its group's serials, and `total` adds the groups.
"""

from headcount._groups.model.pooling.pool import Pool, PooledRows, PoolFit
from headcount._groups.model.pooling.summaries import Summaries

__all__ = ["Pool", "PoolFit", "PooledRows", "Summaries"]
