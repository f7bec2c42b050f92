"""What every layer shares: the error, argument checks, array types and the shape of a result."""
