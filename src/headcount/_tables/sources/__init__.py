"""Files, standard input and tables, behind one interface."""

from headcount._tables.sources.base import Rows, Source
from headcount._tables.sources.opening import open_source

__all__ = ["Rows", "Source", "open_source"]
