"""Reading items, counts or frequencies from a table."""
