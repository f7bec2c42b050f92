"""Recaptures and removals as evidence, and tables of estimates from them."""
