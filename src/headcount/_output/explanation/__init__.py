"""The words and pictures of the results that belong to no feature."""
