"""How much it takes to give up the textbook numbering."""

from typing import NamedTuple


class Criteria(NamedTuple):
    """The bars that every departure from 1, 2, ..., N has to clear."""

    chance: float
    """Decisive: a random sample of the plain series looks like this less often than this."""
    share: float
    """Large: the unused numbers make up this much of the range. Real samples are uneven, and
    given enough serials they would clear any bar on chance alone."""
    roominess: float
    """Serials with less room between them than this look like a run bought together, not like a
    sample of a block. See `clumps.roominess`."""


# Four tests at one in a thousand leave over 99% of clean samples alone.
DECISIVE = Criteria(chance=1e-3, share=0.1, roominess=48)

# A reading that either of these would choose instead is still plausible, and is shown as a rival.
EAGER = Criteria(chance=1e-2, share=0.05, roominess=12)
RELUCTANT = Criteria(chance=1e-5, share=0.1, roominess=192)
