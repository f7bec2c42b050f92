"""Mixtures of Poisson counts, their fit, and the numbers of kinds that they predict."""
