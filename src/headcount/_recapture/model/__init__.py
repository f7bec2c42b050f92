"""The likelihoods of capture histories."""
