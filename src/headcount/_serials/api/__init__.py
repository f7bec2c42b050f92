"""The public functions and classes for serials."""
