"""The textbook problems, worked live for a class."""
