"""Sums of smooth weights and stable special functions. Arrays in, arrays out."""
