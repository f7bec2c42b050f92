"""Text, plots and the report: one result, rendered several ways."""
