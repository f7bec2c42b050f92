"""Serial numbers as evidence."""

from headcount._evidence.serials import SerialSample


class Serials(SerialSample):
    """One independent sample of serial numbers."""
