"""What serials say about the count, and how they were numbered."""
