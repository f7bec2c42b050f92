"""The words for serials and for their classical answers."""

from headcount._serials.explanation import classical, numbering

__all__ = ["classical", "numbering"]
