"""Kinds of evidence: each supplies the bounds it puts on the count and a log likelihood."""
