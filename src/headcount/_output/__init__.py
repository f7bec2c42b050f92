"""One answer as text, JSON, a table, a figure and a report."""
