"""A count for each group of serials, with pooling, trends and totals."""
