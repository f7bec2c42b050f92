"""From the rows of a table to one labelled summary for each group."""

from headcount._input.groups.grouped import GroupedTable
from headcount._input.groups.trend import read_trend

__all__ = ["GroupedTable", "read_trend"]
