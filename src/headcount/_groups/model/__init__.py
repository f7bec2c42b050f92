"""Many series at once: what they share, a likelihood for each, and tables of answers."""

from headcount._groups.model.evidence import GroupEvidence
from headcount._groups.model.screening import Stated
from headcount._groups.model.spacings import Spacings, Tally
from headcount._groups.model.table import Groups, Trend
from headcount._groups.model.totals import Counters

__all__ = ["Counters", "GroupEvidence", "Groups", "Spacings", "Stated", "Tally", "Trend"]
