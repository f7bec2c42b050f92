"""What serials say about the count, once their layout is known."""

from collections.abc import Sequence

import numpy as np

from headcount._serials.model.likelihood import SerialLikelihood
from headcount._serials.model.numbering.layout import Layout
from headcount._serials.model.sample import Draws


def likelihood_of(samples: Sequence[Draws], layout: Layout) -> SerialLikelihood:
    """Return the likelihood of all `samples` under their common `layout`."""
    blocks = layout.blocks
    covered = open_ends = 0
    clumped = False
    for block in blocks:
        covered += block.covered(layout.step)
        open_ends += block.open_ends
        clumped |= block.draws < block.seen
    if len(blocks) > 1 and (matched := _match_unequal_blocks(layout, covered, open_ends)):
        return matched
    draws, redraws = [], 0
    if clumped:
        draws.append(layout.draws)  # Repeats of a clump are no fresh sightings either.
    else:
        for sample in samples:
            count = _count_draws(sample, layout, open_ends)
            if sample.replace:
                redraws += count
            elif count:
                draws.append(count)
    return SerialLikelihood(
        tuple(sorted(draws)), covered, redraws=redraws, open_ends=open_ends, blocks=len(blocks)
    )


def _count_draws(sample: Draws, layout: Layout, open_ends: int) -> int:
    """Count a sample's draws, less its strays."""
    # A summary's other serials could lie beyond any open end that it does not show.
    shown = len(sample.values)
    seen = (
        sample.seen
        if sample.complete or (len(layout.blocks) == 1 and shown >= open_ends)
        else shown
    )
    if not layout.strays:
        return seen
    stray = layout.is_stray(sample.values)
    return seen - int(sample.counts[stray].sum() if sample.replace else stray.sum())


def _match_unequal_blocks(layout: Layout, covered: int, open_ends: int) -> SerialLikelihood | None:
    """Return a likelihood for blocks that were sampled at unequal rates, or None if they were not.

    Beyond each open end lies an exponential count of unseen numbers, whose mean is that between the
    block's serials. The exact formula takes all those means to be equal. When they are not, the
    sparsest blocks dominate the sum, and it varies more. Satterthwaite's approximation replaces it
    by a sum over fewer, equal ends with the same mean and variance.
    """
    ends = np.array([block.open_ends for block in layout.blocks])
    unseen = np.array([float(block.covered(layout.step) - block.draws) for block in layout.blocks])
    between = unseen / (np.array([block.draws for block in layout.blocks]) - ends + 1)
    slack = float(ends @ between)
    equal_ends = round(slack**2 / float(ends @ between**2)) if slack else open_ends
    if equal_ends == open_ends:
        return None
    gaps = round(covered / (1 + slack / equal_ends))
    return SerialLikelihood((min(gaps + equal_ends - 1, covered),), covered, open_ends=equal_ends)
