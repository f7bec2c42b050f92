"""Reading the layout of a series from its serials."""

import math
import operator

import numpy as np

from headcount._serials.model.numbering.clumps import independent_draws, roominess
from headcount._serials.model.numbering.criteria import Criteria
from headcount._serials.model.numbering.layout import Block, First, Layout, SerialArray
from headcount._serials.model.numbering.pieces import find_blocks
from headcount._serials.model.numbering.spacing import FEWEST_GAPS, is_irregular, is_too_wide
from headcount._serials.model.numbering.start import (
    first_on_step,
    round_first,
    round_unit,
    starts_late,
)
from headcount._serials.model.numbering.stated import check_fit, stated_layout
from headcount._serials.model.numbering.step import OFF_STEP_SHARE, find_step, may_have_step

# Up to this many serials, Python's own arithmetic is quicker than calls to NumPy.
_SHORT = 100


def detect_layout(
    serials: SerialArray, first: First | None, step: int | None, criteria: Criteria
) -> Layout:
    """Read the `serials`, finding strays, blocks, clumps, and `first` and `step` if not given."""
    if looks_as_stated(serials, first, step, criteria):
        return stated_layout(serials, 0 if first is None and serials[0] == 0 else first, step)
    rough_step = step or find_step(np.diff(serials), criteria)
    origin = None if first == "unknown" else _usual_first(first, int(serials[0]), rough_step)
    pieces = find_blocks(serials, origin, rough_step, criteria)
    if isinstance(first, int):  # Every number from there on was issued, so none is a stray.
        pieces[0] = serials[serials <= pieces[0][-1]]
    if step is None:
        step, pieces = _settle_step(pieces, first, criteria)
    lowest, *later = [_open_block(piece, step, criteria) for piece in pieces]
    lowest = _first_block(lowest, pieces[0], first, step, not later, criteria)
    strays = np.delete(serials, np.searchsorted(serials, np.concatenate(pieces)))
    return Layout((lowest, *_start_round(later, step)), step, tuple(strays.tolist()))


def looks_as_stated(
    serials: SerialArray, first: First | None, step: int | None, criteria: Criteria
) -> bool:
    """Pass nearly every clean sample, in a few microseconds if it is short."""
    gaps = len(serials) - 1
    if not gaps:
        return True
    values = serials[: _SHORT + 1].tolist()
    head = list(map(operator.sub, values[1:], values))
    lowest = values[0]
    if gaps <= _SHORT:
        span, widest, log_gaps = values[-1] - lowest, max(head), math.log(math.prod(head))
    else:
        every = np.diff(serials)
        span, widest = int(serials[-1]) - lowest, int(every.max())
        log_gaps = float(np.log(every.astype(np.float64)).sum())
    if first is None and starts_late(lowest, span, gaps + 1, widest, criteria):
        return False
    if gaps < FEWEST_GAPS or (step and step > span):
        return True
    if step is None and may_have_step(head, criteria) and find_step(np.diff(serials), criteria) > 1:
        return False
    # A far stray can hide a late start, which in turn hides the stray.
    if first is None and is_too_wide(gaps, span, widest, criteria):
        return False
    step = step or 1
    lead = 0
    if first != "unknown":
        lead = max(lowest - _usual_first(first, lowest, step), 0) // step + 1
    log_gaps -= gaps * math.log(step)
    return not is_irregular(gaps, span / step, widest / step, log_gaps, lead, criteria)


def _usual_first(first: int | None, lowest: int, step: int) -> int:
    """Return the stated first number, or else the least positive one on the step, or a seen 0."""
    return first_on_step(1 if lowest else 0, lowest, step) if first is None else first


def _settle_step(
    pieces: list[SerialArray], first: First | None, criteria: Criteria
) -> tuple[int, list[SerialArray]]:
    """Find the step within the pieces, each on its own offset, and drop serials off the step."""
    step = find_step(np.concatenate([np.diff(piece) for piece in pieces]), criteria)
    if step == 1:
        return 1, pieces
    on_step = []
    for piece in pieces:
        offsets, counts = np.unique(piece % step, return_counts=True)
        if counts.max() < (1 - OFF_STEP_SHARE) * len(piece):
            return 1, pieces
        on_step.append(piece[piece % step == offsets[counts.argmax()]])
    if isinstance(first, int) and (int(on_step[0][0]) - first) % step:
        return 1, pieces
    return step, on_step


def _open_block(piece: SerialArray, step: int, criteria: Criteria) -> Block:
    """Describe a piece as a block whose start is unknown."""
    check_fit(piece, None, step)
    draws = independent_draws((np.diff(piece) // step).astype(np.float64), criteria)
    return Block(None, int(piece[0]), int(piece[-1]), len(piece), draws)


def _start_round(blocks: list[Block], step: int) -> list[Block]:
    """Start all of the `blocks` at round numbers if that is evident, or else none of them.

    Block by block, those left unknown would be the ones with the most unseen below them.
    """
    spaced = [
        (block.lowest, (block.highest - block.lowest) / (block.draws - 1)) for block in blocks
    ]
    if not blocks or (unit := round_unit(*spaced)[0]) is None:
        return blocks
    return [
        block._replace(first=first_on_step(round_first(block.lowest, unit), block.lowest, step))
        for block in blocks
    ]


def _first_block(
    block: Block,
    piece: SerialArray,
    first: First | None,
    step: int,
    alone: bool,
    criteria: Criteria,
) -> Block:
    """Give the lowest block its start: the stated one, or 1 unless the serials rule that out."""
    if first == "unknown":
        return block
    usual = block._replace(first=_usual_first(first, block.lowest, step))
    check_fit(piece, usual.first, step)
    span, widest = block.highest - block.lowest, int(np.diff(piece).max())
    if first is not None or not starts_late(block.lowest, span, block.draws, widest, criteria):
        return usual
    (block,) = _start_round([block], step)
    # One run from no special number was bought together, not found to be the whole series.
    is_run = widest == step or roominess(block.seen, span / step) < criteria.roominess
    return usual._replace(draws=1) if is_run and alone and block.first is None else block
