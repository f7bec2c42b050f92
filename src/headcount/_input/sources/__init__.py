"""Files, standard input and tables, behind one interface."""

from headcount._input.sources.base import Rows, Source
from headcount._input.sources.opening import open_source

__all__ = ["Rows", "Source", "open_source"]
