"""Estimating many groups together, with a prior that is learnt from them."""

from headcount._inference.pooling.pool import Lesson, Pool, PooledRows
from headcount._inference.pooling.summaries import Summaries

__all__ = ["Lesson", "Pool", "PooledRows", "Summaries"]
