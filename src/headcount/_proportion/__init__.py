"""Proportions, from successes in trials."""
