"""Distributions, priors among them."""
