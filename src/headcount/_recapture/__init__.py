"""Counting from individuals that were caught more than once."""
