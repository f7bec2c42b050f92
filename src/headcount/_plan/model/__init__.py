"""The studies that can be planned, and the search for their size."""
