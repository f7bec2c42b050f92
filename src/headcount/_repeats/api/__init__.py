"""Repeats in one sample, and in each group of a table."""
