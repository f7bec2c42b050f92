"""Moved."""

from headcount._distributions.counts import Shifted

__all__ = ["Shifted"]
