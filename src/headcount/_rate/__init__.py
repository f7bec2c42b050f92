"""Production over time, from serial numbers with dates."""
