"""Capture histories, patterns and lists of identifiers, reduced to a tally."""
