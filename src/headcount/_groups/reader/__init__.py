"""From the rows of a table to one labelled summary for each group."""

from headcount._groups.reader.opening import group_labels, read_groups, read_trend

__all__ = ["group_labels", "read_groups", "read_trend"]
