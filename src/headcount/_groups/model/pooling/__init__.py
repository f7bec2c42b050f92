"""Estimating many groups together, with a prior that is learnt from them."""

from headcount._groups.model.pooling.pool import Lesson, Pool, PooledRows
from headcount._groups.model.pooling.summaries import Summaries

__all__ = ["Lesson", "Pool", "PooledRows", "Summaries"]
