"""Many series at once: one numbering, a likelihood for each group, and a table of answers."""

from headcount._groups.model.evidence import GroupEvidence, Tally
from headcount._groups.model.table import Groups, Trend

__all__ = ["GroupEvidence", "Groups", "Tally", "Trend"]
