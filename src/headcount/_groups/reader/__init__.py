"""From the rows of a table to one labelled summary for each group."""

from headcount._groups.reader.grouped import GroupedTable
from headcount._groups.reader.trend import read_trend

__all__ = ["GroupedTable", "read_trend"]
