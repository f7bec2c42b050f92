"""Production over time: the path of a counter, from serial numbers with dates."""
