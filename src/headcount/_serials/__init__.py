"""Counting from serial numbers."""
