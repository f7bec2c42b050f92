"""How many are there? Exact Bayesian estimates from a few observations."""
