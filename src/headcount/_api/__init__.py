"""The public functions, which join input, inference and presentation."""
