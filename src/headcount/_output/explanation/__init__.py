"""The words and pictures of the results that belong to no feature."""

from headcount._output.explanation import bound, distribution, posterior

__all__ = ["bound", "distribution", "posterior"]
