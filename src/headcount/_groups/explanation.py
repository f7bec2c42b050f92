"""A table of groups in words."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from math import exp

import numpy as np

from headcount._core.errors import InputError
from headcount._core.results import Columns, Table
from headcount._core.spelling import option
from headcount._core.wording import counted, listed, number, percent
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._groups.model import Groups
from headcount._groups.model.subtotals import Subtotals
from headcount._groups.pictures import draw_groups, draw_subtotals
from headcount._inference.sensitivity import sensitivity_of
from headcount._numerics.special import normal_reach
from headcount._output.answer import Answer, Picture, Section, explain
from headcount._output.explanation.distribution import summary_facts
from headcount._output.headline import headline
from headcount._serials.api.serials import not_counted, repeat_rule
from headcount._serials.explanation.numbering import ISSUED

# Smaller changes along a trend are not worth a sentence.
_NOTABLE_GROWTH = 1.1
_USUAL, _WORTH_NAMING = 0.7, 0.15
_MOST_NESTED, _MOST_COUNTERS = 200, 5


@explain.register
def explain_groups(groups: Groups, prob: float) -> Answer:
    """Give the rows, their total, and what was seen, assumed and learnt, at the table's `prob`."""
    total, evidence = _explain_total(groups), groups.evidence
    subtotals = _subtotals(groups)
    pictures = [Picture("Each group's estimate and interval.", partial(draw_groups, groups))]
    if subtotals and not groups.trend:
        caption = f"The sum for each {listed(list(subtotals.labels))}."
        pictures.insert(0, Picture(caption, partial(draw_subtotals, subtotals)))
    within = f"{percent(groups.prob)} likely between low and high"
    return Answer(
        total.headline,
        [
            Section("Rows", [f"Each count is about the median, and {within}."]),
            *total.sections,
            Section("Seen", list(_seen(groups))),
            Section("Numbering", list(_numbering(groups))),
            Section("Counters", list(_counters(groups))),
            Section("Notes", list(_notes(groups))),
            Section("Assumed", list(_assumed(groups))),
            Section("Learnt", list(_learnt(groups))),
            Section("Checked", [_checked(groups)]),
            _sensitivity(groups),
            Section("Classical", list(_classical(groups)), detail=True),
            ISSUED,
        ],
        {
            "prob": groups.prob,
            "groups": len(groups),
            "total": total.facts or None,
            "subtotals": subtotals,
            "numbering": {"first": groups.numbering.first, "step": groups.numbering.step},
            "missing_months": groups.missing_months.astype(str),
            "prior": groups.prior.describe(),
            "pooling": asdict(groups.pool.fit) if groups.pooled else None,
            "repeats": evidence.repeats,
            "blanks": evidence.tally.blanks,
            "skipped": evidence.tally.skipped,
        },
        groups,
        pictures,
        shown=_nested(groups, subtotals) if subtotals else None,
    )


def _explain_total(groups: Groups) -> Answer:
    """Return the headline, the total's figures, and what else there is to say about it."""
    where = counted(len(groups), "group")
    try:
        total = groups.total
    except InputError as error:
        return Answer(f"There is no total for {where}.", [Section("Total", [str(error)])])
    interval, count = total.interval(groups.prob), groups.groups_in_total
    if count < len(groups):
        where = f"{count:,} of {where}"
    remarks = ["It comes from pooling the groups, so it need not equal the sum of the rows."]
    remarks *= count > 1 and not groups.pooled
    if missing := len(groups.missing_months):
        remarks.append(f"No serial comes from {counted(missing, 'month')} between the groups.")
        if groups.trend and groups.trend.dated:
            remarks.append("The total counts those too, from the trend.")
        else:
            remarks.append(f"The total leaves those out, unless you give {option('trend')}.")
    return Answer(
        headline(interval, "numbers were issued", after=f"in {where}"),
        [Section("Total", remarks, detail=not len(groups.missing_months))],
        summary_facts(total, interval),
    )


def _subtotals(groups: Groups) -> Subtotals | None:
    """Add up the values of the last labelling column, if the others make a readable list."""
    names = list(groups.labels)[:-1]
    if not names or len(groups) > _MOST_NESTED or not groups.groups_in_total:
        return None
    return groups.subtotals(names)


def _nested(groups: Groups, subtotals: Subtotals) -> Table:
    """Return each subtotal, with its groups beneath it."""
    rows, last, shown = list(groups), list(groups.labels)[-1], []
    least: list[int] = []
    for subtotal, members in zip(subtotals, subtotals.members, strict=True):
        own = [groups.least_count(member) for member in members]
        least += own if len(members) == 1 else [sum(own), *own]
        if len(members) == 1:
            shown.append(rows[members[0]])
            continue
        shown.append(subtotal | {last: "(all)"})
        shown += [rows[member] | dict.fromkeys(subtotals.labels, "") for member in members]
    return Columns(
        {name: np.array([row.get(name) for row in shown], dtype=object) for name in groups.columns},
        least,
    )


def _numbering(groups: Groups) -> Iterator[str]:
    """Say how the groups are taken to be numbered."""
    shared = groups.numbering
    names = {"unknown": "an unknown first number", "power of ten": "the power of ten below"}
    starts = [
        f"{names.get(str(first)) or number(int(first))}{f' ({chance:.0%})' * (chance < _USUAL)}"
        for first, chance in sorted(shared.starts.items(), key=lambda each: -each[1])
        if first == shared.first
        or (chance >= _WORTH_NAMING and shared.starts[shared.first] < _USUAL)
    ]
    step = f", in steps of {number(shared.step)}" * (shared.step > 1)
    yield f"Each group is taken to be numbered from {' or '.join(starts)}{step}."
    if groups.evidence.firsts:
        yield f"The start is as stated for {counted(len(groups.evidence.firsts), 'group')}."


def _counters(groups: Groups) -> Iterator[str]:
    """Name the rows that probably share a counter, or else those that may."""
    sentences, shared_flag = [], option("shared_counter", True)
    for readings in groups.totals.sharings if groups.groups_in_total else ():
        shared = [each for each in readings if any(counter[1:] for counter in each.counters)]
        rows = max(shared[0].counters, key=len)
        chance = sum(p for p, counters in shared if any({*rows} <= {*each} for each in counters))
        *outer, inner = (cells[rows].tolist() for cells in groups.labels.values())
        where = "".join(f"{cells[0]}: " for cells in outer)
        names = listed([str(name or "no prefix") for name in inner], 4)
        verb = "share" if chance > 0.5 else "may share"
        sentences.append(f"{where}{names} {verb} one counter ({min(chance, 0.99):.0%} likely).")
    if groups.counters.shared:
        yield "Rows that share a counter are counted once in the sums."
        yield "Such a row tells how far the counter ran, and not how many bear its label."
    elif sentences:
        yield from sentences[:_MOST_COUNTERS]
        flags = f"{shared_flag} or {option('shared_counter', False)}"
        yield f"The sums allow for that. To settle it, give {flags}."
    elif groups.counters.shared is None and groups.may_be_variants:
        yield f"Each group is taken to have its own. If they share one, give {shared_flag}."


def _seen(groups: Groups) -> Iterator[str]:
    evidence = groups.evidence
    yield f"{counted(int(evidence.seen.sum()), 'serial')}."
    repeats = 0 if evidence.stated.replace else evidence.repeats
    yield from not_counted(repeats, evidence.tally.blanks, evidence.tally.skipped)
    yield from groups.remarks
    for name, cells in groups.labels.items():
        if np.ma.is_masked(cells):
            yield f"Rows with a blank {name} are taken as a group of their own."


def _notes(groups: Groups) -> Iterator[str]:
    missing = len(groups) - int(groups.estimated.sum())
    if missing:
        yield f"There is no estimate for {counted(missing, 'group')}, which the total leaves out."
    if departing := len(groups.notes) - missing:
        yield f"Something stands out in {counted(departing, 'group')}."
    if groups.notes:
        yield "See the last column of the table."


def _assumed(groups: Groups) -> Iterator[str]:
    drawn = repeat_rule(groups.evidence.stated.replace)
    yield f"Within a group every number was equally likely to be seen, and {drawn}."
    if groups.pooled:
        yield "Each group's prior is learnt from the others. A prior that is given sets its bounds."
    else:
        if groups.prior != DEFAULT_PRIOR:
            yield f"Each group's prior is {groups.prior.describe()}."
        if groups.groups_in_total > 1:
            yield f"If the groups are alike, {option('pool', True)} narrows the intervals."


def _checked(groups: Groups) -> str:
    if not groups.evidence.stated.detect:
        return "Neither the numbering nor randomness."
    return "Each group's numbering. The answer depends on what is unchecked: randomness."


def _sensitivity(groups: Groups) -> Section:
    """Compare priors where they matter most: in the group with the fewest serials."""
    rows = np.flatnonzero(groups.estimated)
    if not rows.size:
        return Section("Sensitivity", [])
    index = int(rows[groups["seen"][rows].argmin()])
    table = sensitivity_of(groups.posterior_of_row(index), groups.prob)
    which = f"This is for row {index + 1:,}, which has the fewest serials."
    return Section("Sensitivity", [which, table.verdict], table, detail=True)


def _classical(groups: Groups) -> Iterator[str]:
    summaries = groups.evidence.summaries[np.flatnonzero(groups.estimated)]
    if len(summaries) and (summaries.gaps > 0).all():
        total = (summaries.covered + summaries.unbiased_slack()[0]).sum()
        yield f"The groups' unbiased estimates add up to {number(round(total))}."


def _learnt(groups: Groups) -> Iterator[str]:
    if not groups.pooled:
        return
    fit = groups.pool.fit
    factor = exp(normal_reach(0.9) * fit.spread)
    where, centre = (" midway along the trend", "the trend") if groups.trend else ("", "that")
    yield (
        f"A typical group{where} has about {number(round(fit.typical))}, and nine in ten "
        f"ordinary groups lie within a factor of {number(round(factor, 2))} of {centre}."
    )
    change = max(fit.growth, 1 / fit.growth)
    if groups.trend and change >= _NOTABLE_GROWTH:
        yield (
            f"From the first {groups.trend.name} to the last, sizes "
            f"{'rise' if fit.growth > 1 else 'fall'} by a factor of {number(round(change, 1))}."
        )
    if fit.follows_seen:
        yield "Size goes with the number of serials seen, and the estimates allow for that."
    if fit.odd:
        yield (
            f"Unlike the rest, and so left to their own serials: {fit.odd:,} of the "
            f"{fit.learnt_from:,} groups learnt from."
        )
