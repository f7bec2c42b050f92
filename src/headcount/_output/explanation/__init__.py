"""The words and pictures of the results that belong to no feature."""

from headcount._output.explanation import bound, decisions, distribution, posterior, sensitivity

__all__ = ["bound", "decisions", "distribution", "posterior", "sensitivity"]
