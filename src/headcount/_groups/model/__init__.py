"""Many series at once: what they share, a likelihood for each, and tables of answers."""
