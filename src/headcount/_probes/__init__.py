"""Counting from random tries in a space of ids."""
