"""How a series is numbered, and so what its serials say about the count."""

from headcount._serials.model.numbering.reading import Numbering, read_numbering

__all__ = ["Numbering", "read_numbering"]
